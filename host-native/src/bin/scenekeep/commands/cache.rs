//! The flags and variables that choose a cache. No file of a project can.

use std::env;
use std::ffi::OsString;

use scenekeep::cache::{Cache, Counts};
use scenekeep::{Code, Disk, Problem};

#[derive(clap::Args)]
#[command(next_help_heading = "Cache")]
pub struct CacheFlags {
    /// The cache's folder, or a server behind it. Give it twice for both [default: SCENEKEEP_CACHE, else the user's cache folder]
    #[arg(long, value_name = "DIR|URL")]
    cache: Vec<OsString>,
    /// Give the cache's server what it lacks [default: SCENEKEEP_CACHE_UPLOAD]
    #[arg(long)]
    cache_upload: bool,
    /// Neither read nor write a cache
    #[arg(long, conflicts_with_all = ["cache", "cache_upload"])]
    no_cache: bool,
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn text_variable(name: &str) -> Option<String> {
    variable(name).map(|value| value.to_string_lossy().trim().into())
}

/// Reads a size such as `500M` or `10 GiB`. Each unit is 1,024 of the one before.
fn parse_size(text: &str) -> Option<u64> {
    let text = text.to_ascii_uppercase();
    let (number, unit) =
        text.split_at(text.find(|letter: char| letter.is_alphabetic()).unwrap_or(text.len()));
    let unit = unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|known| *known == unit)?;
    let number = number.trim().parse::<f64>().ok().filter(|number| *number >= 0.0)?;
    Some((number * (1u64 << (10 * power)) as f64) as u64)
}

/// Whether a place has a scheme, a port or a password. Taken for a folder, a mistyped URL would put that in a file name.
fn is_url(place: &str) -> bool {
    let Some((before, after)) = place.split_once(':') else { return false };
    let is_drive = before.trim_start_matches(['\\', '/', '?']).len() == 1 && after.starts_with(['/', '\\']);
    let has_port = !before.contains(['/', '\\']) && after.starts_with(|next: char| next.is_ascii_digit());
    let is_plainly_folder = is_drive || before.starts_with('.');
    place.contains("://") || !is_plainly_folder && (has_port || after.contains('@'))
}

impl CacheFlags {
    /// The cache that the flags and the environment choose, if they choose one.
    pub fn cache(&self) -> Result<Option<Cache>, Problem> {
        let from_environment = variable("SCENEKEEP_CACHE");
        let is_off = from_environment.as_ref().is_some_and(|value| value == "off");
        let is_refused = self.no_cache || self.cache.iter().any(|place| place == "off");
        if is_refused || is_off && self.cache.is_empty() && !self.cache_upload {
            return Ok(None);
        }
        let (mut cache, mut has_server) = (Cache::new(), false);
        for place in from_environment.iter().filter(|_| !is_off).chain(&self.cache) {
            let text = place.to_string_lossy();
            let is_server = is_url(&text);
            has_server |= is_server;
            cache = if is_server { cache.server(&text)? } else { cache.folder(place) };
        }
        let misuse = |message, hint| Problem::error(Code::Malformed, message, hint);
        if self.cache_upload && !has_server {
            return Err(misuse("`--cache-upload` needs a server", "Add `--cache URL`."));
        }
        if let Some(size) = text_variable("SCENEKEEP_CACHE_SIZE") {
            let wrong = || misuse("SCENEKEEP_CACHE_SIZE is not a size", "Write one such as 500M or 10G.");
            cache = cache.max_size(parse_size(&size).ok_or_else(wrong)?);
        }
        if let Some(token) = text_variable("SCENEKEEP_CACHE_TOKEN") {
            cache = cache.token(token);
        }
        let uploads =
            match text_variable("SCENEKEEP_CACHE_UPLOAD").map(|value| value.to_lowercase()).as_deref() {
                Some("1" | "true") => true,
                Some("0" | "false") | None => false,
                _ => return Err(misuse("SCENEKEEP_CACHE_UPLOAD is neither on nor off", "Set it to 1 or 0.")),
            };
        Ok(Some(cache.upload(self.cache_upload || uploads)))
    }

    /// Returns `disk` with that cache.
    pub fn apply(&self, disk: Disk) -> Result<Disk, Problem> {
        Ok(self.cache()?.into_iter().fold(disk, Disk::cache))
    }
}

/// A line that says how much work was saved, or nothing if there was none to do.
pub fn summary(counts: Counts) -> String {
    match (counts.cached, counts.encoded) {
        (0, 0) => String::new(),
        (cached, encoded) => format!("Results: {cached} cached, {encoded} encoded.\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::is_url;

    #[test]
    fn a_mistyped_url_is_no_folder() {
        for url in ["https://cache", "cache:8080/team", "a:secret@cache", "http//ann:secret@cache"] {
            assert!(is_url(url), "{url}");
        }
        for folder in ["cache", "ann@work/cache", r"C:\ann@work", r"\\?\C:\ann@work", "/run/06:00", "./06:00"]
        {
            assert!(!is_url(folder), "{folder}");
        }
    }
}
