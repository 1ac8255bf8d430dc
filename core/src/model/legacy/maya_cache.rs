//! The XML that describes a Maya geometry cache. The data lies beside it, in files that are named after it.

use std::collections::BTreeSet;

use quick_xml::events::{BytesStart, Event};

use crate::json::Place;
use crate::model::{common, undeclared_sidecars};
use crate::reference::{Finding, Provider, Reads, Role, Scan, Subject};

/// Over half an hour of animation, counted over all channels that are sampled differently.
const MAX_SAMPLES: i64 = 100_000;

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
        if let Some(problem) = common::missing_content(bytes) {
            return scan.problem_in_bytes(problem);
        }
        let stem = scan.file_name.rsplit_once('.').map_or(scan.file_name, |(stem, _)| stem);
        match endings(&crate::text::decode(bytes)) {
            Some(endings) => endings.iter().for_each(|ending| {
                scan.file_in_bytes(
                    common::loose_reference(&format!("{stem}{ending}"), Role::File),
                    Place::default(),
                )
            }),
            None => {
                let mut problem = undeclared_sidecars("this cache");
                problem.message = "this description does not tell which files hold the cache's data".into();
                scan.placed.push((Finding::ShippingProblem(problem), Place::default()));
            }
        }
    }
}

/// Returns the opening tags, up to any error. Maya does not escape the paths and notes that it puts between them.
fn tags(xml: &str) -> Vec<BytesStart<'_>> {
    let (mut reader, mut tags) = (quick_xml::Reader::from_str(xml), Vec::new());
    let config = reader.config_mut();
    (config.allow_dangling_amp, config.allow_unmatched_ends, config.check_end_names) = (true, true, false);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => tags.push(tag),
            Ok(Event::Eof) | Err(_) => return tags,
            Ok(_) => {}
        }
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

/// What follows the description's stem in the name of each data file.
fn endings(xml: &str) -> Option<BTreeSet<String>> {
    let tags = tags(xml);
    let named = |prefix: &'static str| tags.iter().filter(move |tag| tag.name().0.starts_with(prefix));
    let number = |tag, name| attribute(tag, name)?.parse::<i32>().ok().map(i64::from);
    let kind = named("cacheType").next()?;
    let suffix = if attribute(kind, "Format").as_deref() == Some("mcx") { "mcx" } else { "mc" };
    if attribute(kind, "Type")? == "OneFile" {
        return Some([format!(".{suffix}")].into());
    }
    let per_frame = number(named("cacheTimePerFrame").next()?, "TimePerFrame").filter(|ticks| *ticks > 0)?;
    let sampling = |tag| {
        attribute(tag, "SamplingType").filter(|kind| kind == "Regular")?;
        let rate = number(tag, "SamplingRate").filter(|ticks| *ticks > 0)?;
        Some((number(tag, "StartTime")?, number(tag, "EndTime")?, rate))
    };
    let samplings: BTreeSet<_> = named("channel").map(sampling).collect::<Option<_>>()?;
    let count: i64 = samplings.iter().map(|(start, end, rate)| (end - start).max(0) / rate + 1).sum();
    let times = samplings.into_iter().flat_map(|(start, end, rate)| (start..=end).step_by(rate as usize));
    let name = |time: i64| match (time.div_euclid(per_frame), time.rem_euclid(per_frame)) {
        (frame, 0) => format!("Frame{frame}.{suffix}"),
        (frame, tick) => format!("Frame{frame}Tick{tick}.{suffix}"),
    };
    (count <= MAX_SAMPLES).then(|| times.map(name).collect())
}
