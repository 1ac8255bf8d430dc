use std::fs::File;
use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel, sync_channel};
use std::thread;
use std::time::Duration;

use scenekeep::Server;
use scenekeep_core::live::{Message, Transport};

use super::Context;
use super::cache::CacheFlags;
use crate::outcome::Outcome;
use crate::progress::Watch;

/// Room for the largest document as an escaped string. Of a longer line only this much is kept, which can't parse.
const LONGEST_LINE: u64 = 1 << 30;

#[derive(clap::Args)]
pub struct Serve {
    /// The document to open, or a project's folder to begin with none [default: the current project]
    #[arg(default_value = super::source::OMITTED, hide_default_value = true, value_parser = super::source::parser())]
    pub(super) document: PathBuf,
    /// Save only when a client asks
    #[arg(long)]
    no_autosave: bool,
    /// Where to keep work that is unsaved at the end [default: Scenekeep's data folder]
    #[arg(long, value_name = "DIR")]
    rescue: Option<PathBuf>,
    #[command(flatten)]
    cache: CacheFlags,
}

fn next_line() -> Option<Vec<u8>> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    let length = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).ok()?;
    if length as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
    }
    (length > 0).then_some(line)
}

/// Standard output without its lock, which a write that nobody reads would hold for ever.
fn own_output() -> io::Result<File> {
    #[cfg(unix)]
    let own = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let own = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    own.map(File::from)
}

impl Serve {
    pub fn run(&self, Context { options, .. }: Context, watch: &Watch) -> Outcome {
        let cache = match self.cache.cache() {
            Ok(cache) => cache,
            Err(problem) => return Outcome::misuse(problem),
        };
        Server::open(&self.document, options).map_or_else(Outcome::from, |server| {
            cache.into_iter().for_each(|cache| server.set_cache(cache));
            self.serve(server, watch)
        })
    }

    fn serve(&self, server: Server, watch: &Watch) -> Outcome {
        server.session().set_autosave(!self.no_autosave);
        if let Some(folder) = &self.rescue {
            server.rescue_to(folder);
        }

        // Each end of the pipe has a thread, so a client that stops reading or writing never holds a save up.
        let (outgoing, messages) = channel::<Message>();
        let writer = thread::spawn(move || {
            let mut output = own_output()?;
            messages.iter().try_for_each(|message| output.write_all((message.text + "\n").as_bytes()))
        });
        let (incoming, lines) = sync_channel(0);
        thread::spawn(move || std::iter::from_fn(next_line).try_for_each(|line| incoming.send(line)));

        let connection = server.connect(Transport::Text, move |message| _ = outgoing.send(message));
        while !watch.is_interrupted() {
            match lines.recv_timeout(Duration::from_millis(100)) {
                Ok(line) => connection.send(&line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        // Whoever asks again must not have to wait for an export, and may send SIGKILL next.
        let session = server.session().clone();
        watch.on_next_signal(move || session.cancel_unclaimed());
        let problems = server.finish();
        // A client that has stopped reading must not keep a program that was told to end.
        let mut waits = 0..100;
        while !writer.is_finished() && (!watch.is_interrupted() || waits.next().is_some()) {
            thread::sleep(Duration::from_millis(10));
        }
        Outcome::new(problems, "")
    }
}
