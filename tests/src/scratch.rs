//! Temporary copies of projects, and the program run in them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use scenekeep::job::MemoryHost;
use serde_json::Value;

/// Files by their path from some folder.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The program, as this package builds it.
pub fn program() -> PathBuf {
    let own = std::env::current_exe().unwrap();
    let folder = own.ancestors().skip(1).find(|folder| !folder.ends_with("deps")).unwrap();
    folder.join(format!("scenekeep-under-test{}", std::env::consts::EXE_SUFFIX))
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// A path in the corpus. Only `#[ignore]`d tests may ask.
pub fn corpus(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SCENEKEEP_CORPUS").expect("SCENEKEEP_CORPUS names the corpus")).join(path)
}

/// Every file below `folder`, but for Scenekeep's own state. Links are passed over.
pub fn files_of(folder: &Path) -> Files {
    let mut files = Files::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (name, kind) = (entry.file_name().into_string().unwrap(), entry.file_type().unwrap());
        if kind.is_file() {
            files.insert(name, fs::read(entry.path()).unwrap());
        } else if kind.is_dir() && name != ".scenekeep" {
            files.extend(
                files_of(&entry.path()).into_iter().map(|(path, bytes)| (format!("{name}/{path}"), bytes)),
            );
        }
    }
    files
}

/// A memory host with `files` in the folder `/project`.
pub fn in_memory(files: Files) -> MemoryHost {
    files.into_iter().map(|(path, bytes)| (format!("/project/{path}"), bytes)).collect()
}

/// The text of one of our documents. Its id is made from `number`, and `fields` are JSON members.
pub fn document(kind: &str, number: u32, fields: &str) -> String {
    let comma = if fields.is_empty() { "" } else { ",\n  " };
    format!(
        "{{\n  \"format\": \"scenekeep.{kind}\", \"version\": 1, \"id\": \"{}\"{comma}{fields}\n}}\n",
        id(number)
    )
}

/// The id that [`document`] makes from `number`.
pub fn id(number: u32) -> String {
    format!("00000000-0000-4000-8000-{number:012}")
}

/// A temporary folder, which is the program's working directory.
pub struct Scratch {
    _owner: tempfile::TempDir,
    folder: PathBuf,
    /// Stands in for the user's cache folder.
    cache: tempfile::TempDir,
}

impl Scratch {
    /// A folder that holds `files`.
    pub fn with(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Self {
        let scratch = Self::empty();
        files.into_iter().for_each(|(path, bytes)| scratch.write(path.as_ref(), bytes));
        scratch
    }

    /// An empty folder.
    pub fn empty() -> Self {
        let owner = tempfile::tempdir().unwrap();
        let folder = if cfg!(unix) { owner.path().canonicalize().unwrap() } else { owner.path().into() };
        Self { _owner: owner, folder, cache: tempfile::tempdir().unwrap() }
    }

    /// A folder with a copy of the courtyard in `courtyard`.
    pub fn courtyard() -> Self {
        Self::copy_of(&repository("testdata/courtyard"), "courtyard")
    }

    /// A folder with a copy of the corpus's town in `town`.
    pub fn town() -> Self {
        Self::copy_of(&corpus("town"), "town")
    }

    fn copy_of(project: &Path, name: &str) -> Self {
        Self::with(files_of(project).into_iter().map(|(path, bytes)| (format!("{name}/{path}"), bytes)))
    }

    /// A path in the folder.
    pub fn path(&self, path: &str) -> PathBuf {
        if path.is_empty() { self.folder.clone() } else { self.folder.join(path) }
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    /// A file's text.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Replaces the first `old` in a file, which must have one.
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Every file in the folder, but for Scenekeep's own state.
    pub fn files(&self) -> Files {
        files_of(&self.folder)
    }

    /// The names in a folder, sorted.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Any program, ready to run here. Whatever Scenekeep it runs has a cache of its own, which starts empty.
    pub fn launch(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for setting in ["SIZE", "TOKEN", "UPLOAD"] {
            command.env_remove(format!("SCENEKEEP_CACHE_{setting}"));
        }
        command.env("SCENEKEEP_CACHE", self.cache.path()).current_dir(&self.folder);
        command
    }

    /// The program, ready to run here. `line` is its arguments, split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.launch(program());
        command.args(line.split_whitespace());
        command
    }

    /// A script, ready to run here.
    pub fn shell(&self, script: &str) -> Command {
        let mut command = self.launch("sh");
        command.args(["-c", script]);
        command
    }

    /// As [`Self::command`], with 256 MiB of memory and ten seconds of the processor, where the system can say so.
    pub fn capped(&self, line: &str) -> Command {
        self.capped_at(256, 10, line)
    }

    /// As [`Self::capped`], with other caps.
    pub fn capped_at(&self, mebibytes: u32, seconds: u32, line: &str) -> Command {
        if !cfg!(target_os = "linux") {
            return self.command(line);
        }
        let mut command = self.launch("sh");
        let script = format!(r#"ulimit -d {} && ulimit -t {seconds} && exec "$@""#, mebibytes << 10);
        command.args(["-c", &script, "sh"]).arg(program()).args(line.split_whitespace());
        // Each thread's stack counts against the cap, and so does what the allocator reserves and never touches.
        command.envs([("RAYON_NUM_THREADS", "2"), ("MIMALLOC_ARENA_RESERVE", "32MiB")]);
        command
    }

    /// Runs the program, and gives a transcript: the command, standard error, standard output and the exit status.
    pub fn run(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let printed = String::from_utf8([stderr, stdout].concat()).unwrap();
        let printed = printed.replace(scenekeep::host_path(&self.folder).unwrap().as_str(), "$SCRATCH");
        format!("$ scenekeep {line}\n{printed}[exit {}]\n", status.code().unwrap())
    }

    /// Runs the program with `--json`, and gives the object. Its `ok` must agree with the exit status.
    pub fn json(&self, line: &str) -> Value {
        let output = self.command(line).arg("--json").output().unwrap();
        let object: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        assert_eq!(output.status.code(), Some(if object["ok"] == true { 0 } else { 1 }), "{object}");
        object
    }

    /// Runs the program, and gives each problem as `severity code path pointer`.
    pub fn problems(&self, line: &str) -> Vec<String> {
        let brief = |problem: &Value| {
            assert_ne!(problem["hint"], "", "{problem}");
            ["severity", "code", "path", "pointer"]
                .map(|key| problem[key].as_str().unwrap())
                .join(" ")
                .trim_end()
                .to_owned()
        };
        let root = scenekeep::host_path(&self.folder).unwrap();
        self.json(line)["problems"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| brief(it).replace(root.as_str(), "$SCRATCH"))
            .collect()
    }
}

/// A GLB that names one image.
pub fn glb(uri: &str) -> Vec<u8> {
    let mut text = serde_json::json!({"asset": {"version": "2.0"}, "images": [{"uri": uri}]}).to_string();
    text += &" ".repeat(text.len().next_multiple_of(4) - text.len());
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + 64), word(text.len()), *b"JSON"];
    [header.as_flattened(), text.as_bytes(), &word(64), b"BIN\0", &[7; 64]].concat()
}
