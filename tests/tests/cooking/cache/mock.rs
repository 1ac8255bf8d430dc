//! A server of Bazel's HTTP cache protocol, on loopback, that can misbehave. It checks uploads as the real ones do.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use scenekeep::Digest;
use scenekeep_core::task::action_result;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Manner {
    #[default]
    Honest,
    HangsUp,
    Silent,
    /// It sends a byte of each body now and then.
    Drips,
    Refuses,
    RefusesUploads,
}

#[derive(Default)]
pub struct State {
    pub manner: Manner,
    pub files: BTreeMap<String, Vec<u8>>,
    /// Each request's method and credentials.
    pub log: Vec<(String, String)>,
}

pub struct Mock {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Mock {
    pub fn start() -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<State>>::default());
        let mock = Self {
            url: format!("http://ann:secret@{}/team", listener.local_addr().unwrap()),
            state: state.clone(),
        };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = state.clone();
                std::thread::spawn(move || answer(&stream, &state));
            }
        });
        mock
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

fn answer(mut stream: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut input = BufReader::new(stream);
    let head =
        Vec::from_iter(input.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()));
    let header = |name| {
        head.iter().filter_map(|line| line.split_once(": ")).find(|(key, _)| key.eq_ignore_ascii_case(name))
    };
    let mut body = vec![0; header("Content-Length").map_or(0, |(_, length)| length.parse().unwrap())];
    input.read_exact(&mut body)?;
    let [method, path, _] = Vec::from_iter(head.iter().take(1).flat_map(|line| line.split(' ')))[..] else {
        return Ok(());
    };

    let mut state = state.lock().unwrap();
    state.log.push((method.into(), header("Authorization").map_or("", |(_, value)| value).into()));
    let is_valid = path == format!("/team/cas/{}", Digest::of(&body))
        || path.starts_with("/team/ac/")
            && action_result::read(&body)
                .is_some_and(|entry| state.files.contains_key(&format!("/team/cas/{}", entry.digest)));
    let manner = state.manner;
    let (status, reply) = match (manner, method) {
        (Manner::Refuses, _) | (Manner::RefusesUploads, "PUT") => (403, Vec::new()),
        (_, "PUT") if !is_valid => (400, Vec::new()),
        (_, "PUT") => {
            state.files.insert(path.into(), body);
            (200, Vec::new())
        }
        _ => state.files.get(path).map_or((404, Vec::new()), |file| (200, file.clone())),
    };
    drop(state);
    match manner {
        Manner::HangsUp => return Ok(()),
        Manner::Silent => return input.read(&mut [0]).map(drop),
        _ => write!(
            stream,
            "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
            reply.len()
        )?,
    }
    for piece in
        reply.chunks(if manner == Manner::Drips { 1 } else { usize::MAX }).filter(|_| method != "HEAD")
    {
        stream.write_all(piece)?;
        std::thread::sleep(Duration::from_millis(if manner == Manner::Drips { 500 } else { 0 }));
    }
    Ok(())
}
