//! Making, importing, placing, removing and restoring files.

mod day;
mod entities;
mod guidance;
mod importing;
mod relinking;
mod removing;
mod restoring;

use std::path::PathBuf;

use scenekeep_tests::scratch::Scratch;
use serde_json::Value;

/// A scratch folder with a project in `game`, where the program runs.
struct Game {
    scratch: Scratch,
    /// The program's working folder, from the project's.
    folder: &'static str,
}

impl Game {
    /// `files` start from the project's folder, so a download is `../kit/…`.
    fn with<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let game = Self { scratch: Scratch::empty(), folder: "" };
        assert_eq!(game.scratch.json("new game")["ok"], true);
        files.into_iter().for_each(|(path, text)| game.write(path, text));
        game
    }

    fn path(&self, path: &str) -> PathBuf {
        self.scratch.path("game").join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        self.scratch.write(&format!("game/{path}"), bytes);
    }

    fn read(&self, path: &str) -> String {
        self.scratch.read(&format!("game/{path}"))
    }

    fn document(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    fn answer(&self, line: &str) -> Value {
        let output =
            self.scratch.command(line).arg("--json").current_dir(self.path(self.folder)).output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{line}: {output:?}"))
    }

    /// The answer to a command that must succeed.
    #[track_caller]
    fn run(&self, line: &str) -> Value {
        let answer = self.answer(line);
        assert_eq!(answer["ok"], true, "{line}: {answer:#}");
        answer
    }

    /// The code and the file's name of each error of a command, which must change nothing.
    #[track_caller]
    fn refusal(&self, line: &str) -> Vec<String> {
        let (before, answer) = (self.scratch.files(), self.answer(line));
        assert!(answer["ok"] == false && self.scratch.files() == before, "{line}: {answer:#}");
        let errors =
            answer["problems"].as_array().unwrap().iter().filter(|problem| problem["severity"] == "error");
        let brief = |problem: &Value| {
            let [code, path] = ["code", "path"].map(|key| problem[key].as_str().unwrap());
            format!("{code} {}", path.rsplit('/').next().unwrap())
        };
        errors.map(brief).collect()
    }

    #[track_caller]
    fn assert_sound(&self) {
        assert_eq!(self.run("check")["problems"], Value::Array(Vec::new()));
    }
}

/// A glTF that names one image.
fn model(image: &str) -> String {
    serde_json::json!({"asset": {"version": "2.0"}, "images": [{"uri": image}]}).to_string()
}

/// One member of each object in a list.
fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}
