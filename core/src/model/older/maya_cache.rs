//! The XML that describes a Maya geometry cache. The data lies beside it, in files that are named after it.

use std::collections::BTreeSet;

use crate::json::Place;
use crate::model::{loose, undeclared_sidecars};
use crate::reference::{Finding, Provider, Reads, Role, Scan, Subject};

/// Over half an hour of animation, counted over all channels that are sampled differently.
const MOST_SAMPLES: i64 = 100_000;

/// It has no subject: only the FBX that names the file tells it from any other XML.
pub(crate) struct MayaCacheProvider;

impl Provider for MayaCacheProvider {
    fn subjects(&self) -> Vec<Subject> {
        Vec::new()
    }

    fn reads(&self) -> Reads {
        Reads::Bytes
    }

    fn scan_bytes(&self, bytes: &[u8], scan: &mut Scan<'_>) {
        if let Some(problem) = loose::stand_in(bytes) {
            return scan.problem_in_bytes(problem);
        }
        let stem = scan.file_name.rsplit_once('.').map_or(scan.file_name, |it| it.0);
        match endings(&loose::decode(bytes)) {
            Some(endings) => endings.iter().for_each(|ending| {
                scan.file_in_bytes(loose::reference(&format!("{stem}{ending}"), Role::File), Place::default())
            }),
            None => {
                let mut problem = undeclared_sidecars("this cache");
                problem.message = "this description does not tell which files hold the cache's data".into();
                scan.placed.push((Finding::Obstacle(problem), Place::default()));
            }
        }
    }
}

fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let mut parts = tag.split(['"', '\'']);
    std::iter::from_fn(|| parts.next().zip(parts.next())).find_map(|(before, value)| {
        (before.trim_end().strip_suffix('=')?.split_whitespace().next_back()? == name).then_some(value)
    })
}

/// What follows the description's stem in the name of each data file.
fn endings(xml: &str) -> Option<BTreeSet<String>> {
    let tags = |name: &'static str| xml.split('<').filter(move |tag| tag.starts_with(name));
    let number = |tag, name| attribute(tag, name)?.parse::<i32>().ok().map(i64::from);
    let kind = tags("cacheType").next()?;
    let suffix = if attribute(kind, "Format") == Some("mcx") { "mcx" } else { "mc" };
    if attribute(kind, "Type")? == "OneFile" {
        return Some([format!(".{suffix}")].into());
    }
    let per_frame = number(tags("cacheTimePerFrame").next()?, "TimePerFrame").filter(|it| *it > 0)?;
    let sampling = |tag| {
        attribute(tag, "SamplingType").filter(|it| *it == "Regular")?;
        Some((
            number(tag, "StartTime")?,
            number(tag, "EndTime")?,
            number(tag, "SamplingRate").filter(|it| *it > 0)?,
        ))
    };
    let samplings: BTreeSet<_> = tags("channel").map(sampling).collect::<Option<_>>()?;
    let count: i64 = samplings.iter().map(|(start, end, rate)| (end - start).max(0) / rate + 1).sum();
    let times = samplings.into_iter().flat_map(|(start, end, rate)| (start..=end).step_by(rate as usize));
    let name = |time: i64| match (time.div_euclid(per_frame), time.rem_euclid(per_frame)) {
        (frame, 0) => format!("Frame{frame}.{suffix}"),
        (frame, tick) => format!("Frame{frame}Tick{tick}.{suffix}"),
    };
    (count <= MOST_SAMPLES).then(|| times.map(name).collect())
}
