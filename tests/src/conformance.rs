//! What the core relies on from every host.

use scenekeep::job::FailureKind::{Exists, NotFound, WrongKind};
use scenekeep::job::{
    AccessRule, Answer, Entry, EntryKind, FailureKind, Host, Metadata, Part, Request, Summary,
};
use scenekeep::{Bytes, HostPath};

struct Subject<'a> {
    host: &'a mut dyn Host,
    folder: HostPath,
}

impl Subject<'_> {
    fn at(&self, path: &str) -> HostPath {
        self.folder.join(path)
    }

    fn ask(&mut self, request: Request) -> Result<Answer, FailureKind> {
        let mut replies = self.host.perform(&[request]);
        assert_eq!(replies.len(), 1);
        replies.remove(0).map_err(|failure| failure.kind)
    }

    fn on(&mut self, request: fn(HostPath) -> Request, path: &str) -> Result<Answer, FailureKind> {
        self.ask(request(self.at(path)))
    }

    fn write(&mut self, path: &str, bytes: impl Into<Bytes>) -> Result<Answer, FailureKind> {
        self.ask(Request::write(self.at(path), Part::Bytes(bytes.into())))
    }

    fn read(&mut self, path: &str) -> Result<Bytes, FailureKind> {
        self.on(read_whole, path)
            .map(|answer| if let Answer::Bytes { bytes, .. } = answer { bytes } else { panic!("{answer:?}") })
    }

    fn inspect(&mut self, path: &str) -> Result<Metadata, FailureKind> {
        self.on(Request::Inspect, path)
            .map(|answer| if let Answer::Metadata(found) = answer { found } else { panic!("{answer:?}") })
    }

    fn rename(&mut self, from: &str, to: &str, replace: bool) -> Result<Answer, FailureKind> {
        self.ask(Request::Rename { from: self.at(from), to: self.at(to), replace })
    }

    fn list(&mut self, path: &str) -> Vec<(String, EntryKind)> {
        let Ok(Answer::Entries(mut entries)) = self.on(Request::List, path) else {
            panic!("can't list {path}")
        };
        entries.sort();
        entries.into_iter().map(|Entry { name, kind, .. }| (name, kind)).collect()
    }
}

/// Puts `host` through every request, in the empty folder `folder`. It panics at the first that is served wrongly.
pub fn run(host: &mut dyn Host, folder: &HostPath) {
    for (number, case) in [content, appends, absence, folders, renames, abilities, access, locks, batches]
        .into_iter()
        .enumerate()
    {
        let mut subject = Subject { host, folder: folder.join(&number.to_string()) };
        subject.on(Request::MakeFolder, "").unwrap();
        case(&mut subject);
        host.release();
    }
}

fn content(it: &mut Subject<'_>) {
    let large: Vec<_> = (0..700_001u32).map(|n| (n % 251) as u8).collect();
    assert_eq!(it.write("large", large.clone()), Ok(Answer::Summary(Summary::of(&large))));
    assert_eq!(it.on(Request::Digest, "large"), Ok(Answer::Summary(Summary::of(&large))));
    assert_eq!(
        it.inspect("large").map(|found| (found.kind, found.size, found.read_only)),
        Ok((EntryKind::File, 700_001, false))
    );
    for (range, expected) in
        [(5..9, &large[5..9]), (699_990..800_000, &large[699_990..]), (900_000..900_001, &[])]
    {
        let answer = Answer::Bytes { bytes: expected.to_vec().into(), size: 700_001 };
        assert_eq!(it.ask(Request::Read { path: it.at("large"), range }), Ok(answer));
    }

    let parts = vec![
        Part::Bytes("a".into()),
        Part::File { path: it.at("large"), range: 3..600_000 },
        Part::file(it.at("large")),
    ];
    let joined = [b"a", &large[3..600_000], &large].concat();
    let written = it.ask(Request::Write { path: it.at("joined"), parts, like: Some(it.at("large")) });
    assert_eq!(written, Ok(Answer::Summary(Summary::of(&joined))));
    assert_eq!(it.read("joined").unwrap(), joined);

    assert_eq!(it.write("empty", ""), Ok(Answer::Summary(Summary::of(b""))));
    assert_eq!(it.write("empty", "again"), Err(Exists));
    assert_eq!(it.read("empty").unwrap(), "");
    assert_eq!(it.on(Request::SyncFile, "large"), Ok(Answer::Done));

    let time = scenekeep::Time(1_700_000_000_000);
    if it.ask(Request::SetModified { path: it.at("large"), time }).is_ok() {
        assert!([time, Default::default()].contains(&it.inspect("large").unwrap().modified));
    }
}

fn appends(it: &mut Subject<'_>) {
    let append = |it: &mut Subject<'_>, path, pieces: &[Bytes]| {
        it.ask(Request::Append { path: it.at(path), pieces: pieces.into() })
    };
    assert_eq!(append(it, "log", &["a".into()]), Err(NotFound));
    it.write("log", "a").unwrap();
    let before = it.read("log").unwrap();
    // More pieces than one system call takes, some of them empty.
    let many: Vec<Bytes> = (0..3000).map(|n| vec![n as u8; n % 7].into()).collect();
    for pieces in [&[Bytes::from("b"), Bytes::from("c")][..], &[], &[Bytes::new()], &many] {
        assert_eq!(append(it, "log", pieces), Ok(Answer::Done));
    }
    assert_eq!(it.read("log").unwrap(), [b"abc", &many.concat()[..]].concat());
    assert_eq!(before, "a");
    assert!(append(it, "", &["a".into()]).is_err());
}

fn absence(it: &mut Subject<'_>) {
    use Request::{Digest, Inspect, List, Locate, Remove, RemoveFolder, SyncFile};
    it.write("file", "x").unwrap();
    for request in [List, Inspect, Locate, read_whole, Digest, Remove, RemoveFolder, SyncFile] {
        for path in ["nothing", "nothing/below"] {
            assert_eq!(it.on(request, path), Err(NotFound), "{:?}", request(it.at(path)));
        }
    }
    assert_eq!(it.inspect("file/below"), Err(NotFound));
    assert_eq!(it.write("nothing/below", "x"), Err(NotFound));
    assert_eq!(it.on(Request::MakeFolder, "nothing/below"), Err(NotFound));
    assert_eq!(it.rename("nothing", "other", true), Err(NotFound));
    assert_eq!(it.ask(Request::write(it.at("copy"), Part::file(it.at("nothing")))), Err(NotFound));
}

fn folders(it: &mut Subject<'_>) {
    it.on(Request::MakeFolder, "Sub").unwrap();
    it.write("Sub/inner", "x").unwrap();
    it.write("höhe 10%#.png", "x").unwrap();
    assert_eq!(it.list(""), [("Sub".into(), EntryKind::Folder), ("höhe 10%#.png".into(), EntryKind::File)]);
    assert_eq!(it.inspect("Sub").unwrap().kind, EntryKind::Folder);
    assert!(
        matches!(it.on(Request::Locate, "Sub/inner"), Ok(Answer::Path(path)) if path.as_str().ends_with("/Sub/inner"))
    );
    assert_eq!(it.on(Request::MakeFolder, "Sub"), Err(Exists));
    assert_eq!(it.read("Sub"), Err(WrongKind));
    assert_eq!(it.on(Request::Digest, "Sub"), Err(WrongKind));
    assert_eq!(it.on(Request::List, "Sub/inner"), Err(WrongKind));
    assert_eq!(it.on(Request::RemoveFolder, "Sub"), Err(Exists));
    it.on(Request::Remove, "Sub/inner").unwrap();
    it.on(Request::RemoveFolder, "Sub").unwrap();
    assert_eq!(it.list("").len(), 1);
}

fn renames(it: &mut Subject<'_>) {
    it.write("a", "first").unwrap();
    it.write("b", "second").unwrap();
    assert_eq!(it.rename("a", "b", false), Err(Exists));
    assert_eq!(it.read("b").unwrap(), "second");
    it.rename("a", "b", true).unwrap();
    assert_eq!((it.read("a"), it.read("b")), (Err(NotFound), Ok("first".into())));
    it.rename("b", "c", false).unwrap();
    it.rename("c", "C", true).unwrap();
    // A host that folds case may keep the old spelling, but it must keep the file.
    assert!(matches!(&it.list("")[..], [(name, EntryKind::File)] if name.eq_ignore_ascii_case("c")));
    assert_eq!(it.read("C").unwrap(), "first");
}

fn abilities(it: &mut Subject<'_>) {
    let Ok(Answer::Abilities(can)) = it.ask(Request::Abilities) else { panic!("no abilities") };
    it.on(Request::MakeFolder, "from").unwrap();
    it.on(Request::MakeFolder, "empty").unwrap();
    it.write("from/file", "old").unwrap();
    if can.links {
        let link = Request::Link { from: it.at("from/file"), to: it.at("link") };
        assert_eq!((it.ask(link.clone()), it.ask(link)), (Ok(Answer::Done), Err(Exists)));
        it.write("new", "new").unwrap();
        it.rename("new", "from/file", true).unwrap();
        assert_eq!(it.read("link").unwrap(), "old");
    }
    if can.rename_folders {
        assert_eq!(it.rename("from", "empty", false), Err(Exists));
        it.rename("from", "to", false).unwrap();
        assert_eq!((it.read("to/file").is_ok(), it.inspect("from")), (true, Err(NotFound)));
    }
    assert_eq!(it.on(Request::SyncFolder, "").is_ok(), can.sync_folders);
    assert_eq!(it.on(Request::SyncVolume, "").is_ok(), can.sync_volume);
}

fn access(subject: &mut Subject<'_>) {
    if !matches!(subject.ask(Request::Abilities), Ok(Answer::Abilities(can)) if can.access) {
        return;
    }
    let is_executable = |subject: &mut Subject<'_>, path: &str| {
        let answer = subject.on(Request::InspectAccess, path);
        answer.map(|answer| matches!(answer, Answer::Access(access) if access.executable))
    };
    subject.write("script", "").unwrap();
    subject.write("copy", "").unwrap();
    assert_eq!(is_executable(subject, "script"), Ok(false));
    assert_eq!(is_executable(subject, "nothing"), Err(NotFound));
    for (path, rule, expected) in [
        ("script", AccessRule::Executable, true),
        ("copy", AccessRule::Like(subject.at("script")), true),
        ("copy", AccessRule::Like(subject.at("")), false),
    ] {
        subject.ask(Request::SetAccess { path: subject.at(path), rule }).unwrap();
        assert_eq!(is_executable(subject, path), Ok(expected));
    }
}

fn locks(it: &mut Subject<'_>) {
    let lock = |it: &mut Subject<'_>, exclusive| it.ask(Request::Lock { path: it.at("lock"), exclusive });
    assert_eq!(lock(it, false), Err(NotFound));
    assert_eq!(it.list(""), []);
    lock(it, true).unwrap();
    it.on(Request::Unlock, "lock").unwrap();
    lock(it, false).unwrap();
    it.host.release();
    lock(it, true).unwrap();
}

fn batches(it: &mut Subject<'_>) {
    let write = |n: usize| {
        let path = if n % 7 == 3 { format!("nothing/{n}") } else { n.to_string() };
        Request::write(it.at(&path), Part::Bytes(vec![1; n].into()))
    };
    let requests: Vec<_> = (0..300).map(write).collect();
    let replies: Vec<_> =
        it.host.perform(&requests).into_iter().map(|reply| reply.map_err(|failure| failure.kind)).collect();
    let expected =
        |n: usize| if n % 7 == 3 { Err(NotFound) } else { Ok(Answer::Summary(Summary::of(&vec![1; n]))) };
    assert_eq!(replies, (0..300).map(expected).collect::<Vec<_>>());
}

fn read_whole(path: HostPath) -> Request {
    Request::Read { path, range: 0..u64::MAX }
}
