//! Rewriting the names in a file, and nothing else in it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use bytes::Bytes;

use super::{Body, Graph, Link};
use crate::hash::Digest;
use crate::job::{Io, Part};
use crate::json::Place;
use crate::mention::respell;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::{Finding, NameLocation, Reference, Rewrite, Role, Splice, unwritable};

impl Graph {
    /// Returns the rewrite that puts the names which `new_name` chooses into a file. That is passed each reference, what it
    /// found and the folder that it started from. Names that are baked in are passed over.
    pub(crate) fn renaming(
        &self,
        path: &ProjectPath,
        new_name: impl Fn(&Reference, &Link, &ProjectPath) -> Option<String>,
    ) -> Rewrite {
        let Some(node) = self.nodes.get(path) else { return Rewrite::default() };
        let names = node.links.iter().filter_map(|(reference, link)| {
            Some((reference, new_name(reference, link, &node.base_used(path, reference, link))?))
        });
        self.rewrite_of(path, Rewrite::edits(names, |wanted| node.places(wanted)))
    }

    /// Returns the rewrite that writes each text at its place in a file. In a document, a place with a span is a part of a
    /// string, and one string may have several.
    pub(crate) fn rewrite_of(&self, path: &ProjectPath, edits: Vec<(Place, String)>) -> Rewrite {
        let (mut rewrite, mut parts) = (Rewrite::default(), BTreeMap::<_, Vec<_>>::new());
        let document = self.document(path);
        for (place, text) in edits {
            match place.span.clone().filter(|_| document.is_some()) {
                Some(span) => parts.entry(place.pointer).or_default().push((span, text)),
                None => _ = rewrite.0.insert((&place).into(), text),
            }
        }
        for (pointer, parts) in parts {
            if let Some(old) = document.and_then(|document| document.value().at(&pointer)?.as_str()) {
                rewrite.0.insert(NameLocation::Pointer(pointer), with_mentions(&old, parts));
            }
        }
        rewrite
    }

    /// Returns the content of the file at `path` after `rewrite`. Every command that changes a name in a file calls this.
    ///
    /// A document is patched. Any other file is spliced by its provider, and the result names ranges of the old file, so a large
    /// model is not kept in memory. It is `unsupported` if the format can't hold a name, and a `conflict` if the names have changed
    /// since the graph was read.
    pub(crate) async fn rewrite(
        &self,
        io: &Io,
        path: &ProjectPath,
        rewrite: &Rewrite,
    ) -> Result<Vec<Part>, Problem> {
        if let Some(document) = self.document(path) {
            let tree = rewrite.apply(document.tree()).map_err(|problem| problem.in_file(path))?;
            return Ok(vec![Part::Bytes(tree.to_bytes().into())]);
        }
        let (bytes, size) = self.root.read_needed(io, &self.want(path, false)).await?;
        let (splices, _) = self.splice(path, bytes, size, rewrite)?;
        let file = self.root.location.folder.at(path);
        let unchanged = |range| Part::File { path: file.clone(), range };
        let (mut parts, mut offset) = (Vec::new(), 0);
        for Splice { range, bytes } in splices {
            parts.extend([unchanged(offset..range.start as u64), Part::Bytes(bytes.into())]);
            offset = range.end as u64;
        }
        parts.push(unchanged(offset..size));
        parts.retain(|part| !matches!(part, Part::File { range, .. } if range.is_empty()));
        Ok(parts)
    }

    /// Returns the splices for a file that is not a document, in order, and its `bytes` after them. Those are as many as its
    /// provider needs, of a file of `size`.
    ///
    /// The result is scanned again and must hold exactly the names and uids that were asked for. So a provider need not know
    /// which names its format would misread, and a file that it has compressed again is known to read back.
    pub(crate) fn splice(
        &self,
        path: &ProjectPath,
        bytes: Bytes,
        size: u64,
        rewrite: &Rewrite,
    ) -> Result<(Vec<Splice>, Vec<u8>), Problem> {
        let want = self.want(path, false);
        let (Some(provider), Body::Scanned { places, .. }) =
            (self.root.provider(&want), &self.nodes[path].body)
        else {
            return Err(changed(path));
        };
        if self.root.scan_bytes(provider, path, &bytes, size) != **places {
            return Err(changed(path));
        }
        let names = rewrite.spans();
        let mut splices = provider.encode_names(&bytes, &names).map_err(|problem| problem.in_file(path))?;
        splices.sort_by_key(|splice| splice.range.start);

        let unread = size.saturating_sub(bytes.len() as u64);
        let misread = |name: &str| {
            let hint =
                "Choose a name without spaces, a leading `-`, or marks such as quotes, `#`, `;` and `,`.";
            unwritable(name, "its format would read it as another", hint).in_file(path)
        };
        let first_name = names.first().map_or("", |(_, name)| name);
        let new = spliced(bytes.into(), &splices).ok_or_else(|| misread(first_name))?;
        let rescanned = self.root.scan_bytes(provider, path, &new, new.len() as u64 + unread);
        let mut found = BTreeMap::<_, usize>::new();
        for (finding, _) in &rescanned {
            if let Some((is_certain, text)) = written(finding) {
                *found.entry((is_certain, text)).or_default() += 1;
            }
        }
        for (finding, place) in places.iter() {
            let Some((is_certain, old)) = written(finding) else { continue };
            // A prefix is never rewritten, though it may share its span with a name that is.
            let is_prefix = finding.reference().is_some_and(|reference| reference.role == Role::Prefix);
            let new = rewrite.0.get(&place.into()).filter(|_| !is_prefix);
            // Which other strings look like paths may change, as when a new name has a space.
            if !is_certain && new.is_none() {
                continue;
            }
            match found.get_mut(&(is_certain, new.map_or(old, Cow::from))) {
                Some(count) if *count > 0 => *count -= 1,
                _ => return Err(place.mark(misread(new.map_or(first_name, String::as_str)))),
            }
        }
        let has_more = found.iter().any(|((is_certain, _), count)| *is_certain && *count > 0);
        if has_more { Err(misread(first_name)) } else { Ok((splices, new)) }
    }

    /// Returns the SHA-256 that a save must expect of a file. Call it before [`Self::rewrite`], so that a change between the
    /// two is a conflict.
    pub(crate) async fn stored_digest(&self, io: &Io, path: &ProjectPath) -> Result<Digest, Problem> {
        match self.nodes.get(path).and_then(|node| node.digest()) {
            Some(digest) => Ok(digest),
            None => Ok(io.summarize(&[Part::file(self.root.location.folder.at(path))]).await?.digest),
        }
    }
}

/// The name or uid that a finding stands for, and whether it certainly is one.
fn written(finding: &Finding) -> Option<(bool, Cow<'_, str>)> {
    match finding {
        Finding::Reference(Reference { name, role, .. }) => {
            Some((!matches!(role, Role::Mention | Role::Prefix), name.into()))
        }
        Finding::Uid(uid) | Finding::UidBeside { uid, .. } => Some((true, uid.to_string().into())),
        _ => None,
    }
}

/// Returns a string with a new name in each span. Of spans that overlap, the one that starts first wins.
fn with_mentions(old: &str, mut names: Vec<(Range<usize>, String)>) -> String {
    names.sort_by_key(|(span, _)| span.start);
    let (mut new, mut end) = (String::new(), 0);
    for (span, name) in names {
        if let Some((before, spelled)) = old.get(end..span.start).zip(old.get(span.clone())) {
            new.extend([before, &respell(spelled, &name)]);
            end = span.end;
        }
    }
    new + &old[end..]
}

/// Applies sorted splices in place, copying only what lies between them. Returns `None` if they overlap or are out of range.
fn spliced(mut bytes: Vec<u8>, splices: &[Splice]) -> Option<Vec<u8>> {
    let Range { start, mut end } = splices.first().map_or(0..0, |first| first.range.start..first.range.start);
    let mut middle = Vec::new();
    for splice in splices {
        middle.extend_from_slice(bytes.get(end..splice.range.start)?);
        middle.extend_from_slice(&splice.bytes);
        end = splice.range.end;
    }
    let replaced = bytes.get(start..end)?.len();
    bytes.reserve_exact(middle.len().saturating_sub(replaced));
    bytes.splice(start..end, middle);
    Some(bytes)
}

fn changed(path: &ProjectPath) -> Problem {
    let message = "another program has saved this file since the project was read";
    Problem::error(Code::Conflict, message, "Try again.").in_file(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::tests::{glb, open};
    use crate::job::{MemoryHost, Step};

    /// Returns the parts of the file `name`, which holds `before`, once each name in it that is a key of `names` has the other.
    fn rewritten(
        name: &str,
        before: &[u8],
        names: &'static [(&str, &str)],
    ) -> Result<(Vec<Part>, Bytes), Problem> {
        let mut host = MemoryHost::from_iter([(format!("/p/{name}"), before.to_vec())]);
        let (graph, path) = (open(&mut host, name), ProjectPath::new(name).unwrap());
        let rewrite = graph.renaming(&path, |reference, _, _| {
            names.iter().find(|(old, _)| *old == reference.name).map(|(_, new)| new.to_string())
        });
        let job = Step::start(async move |io| {
            let parts = graph.rewrite(&io, &path, &rewrite).await?;
            let bytes = io.read_parts(&parts).await?;
            assert_eq!(io.summarize(&parts).await?.digest, Digest::of(&bytes));
            Ok((parts, bytes))
        });
        job.run(&mut host)
    }

    #[track_caller]
    fn check(name: &str, before: impl AsRef<[u8]>, names: &'static [(&str, &str)], after: impl AsRef<[u8]>) {
        let (_, bytes) = rewritten(name, before.as_ref(), names).unwrap();
        assert_eq!(bytes.escape_ascii().to_string(), after.as_ref().escape_ascii().to_string());
    }

    #[test]
    fn a_map_keeps_its_options_quotes_comment_and_line_ending() {
        let library = |name: &str| {
            format!(
                "# a.png\r\nnewmtl a.png\r\n  map_Kd\t-s 2 2 -clamp on {name}  # a.png\r\nbump \"{name}\" -bm 0.5\r\nmap_Ks b.png"
            )
        };
        check("x.mtl", library("a.png"), &[("a.png", "../my maps/a#1.png")], library("../my maps/a#1.png"));
    }

    #[test]
    fn libraries_keep_their_neighbours_escapes_and_continuations() {
        let names = &[("a b.mtl", "c d/e.mtl"), ("f.mtl", "g/f.mtl")];
        check("x.obj", "mtllib a b.mtl f.mtl\rv 0 0 0\r", names, "mtllib c d/e.mtl g/f.mtl\rv 0 0 0\r");
        check("x.obj", "mtllib a\\ b.mtl\n", names, "mtllib c\\ d/e.mtl\n");
        check(
            "x.obj",
            "mtllib k.mtl \\\n   f.mtl\\\n l.mtl\n",
            names,
            "mtllib k.mtl \\\n   g/f.mtl\\\n l.mtl\n",
        );
    }

    #[test]
    fn the_encoding_and_byte_order_mark_stay() {
        let names = &[("é.png", "ü/é.png")];
        check("x.mtl", b"# \xE4\xF6\nmap_Kd \xE9.png\n", names, b"# \xE4\xF6\nmap_Kd \xFC/\xE9.png\n");
        check("x.mtl", "\u{feff}# 🏰\nmap_Kd é.png", names, "\u{feff}# 🏰\nmap_Kd ü/é.png");
        for (mark, unit) in [("\u{feff}", u16::to_le_bytes as fn(_) -> _), ("", u16::to_be_bytes)] {
            let wide =
                |name| Vec::from_iter(format!("{mark}# 🏰\nmap_Kd {name}\n").encode_utf16().flat_map(unit));
            check("x.mtl", wide("é.png"), names, wide("ü/é.png"));
        }
    }

    #[test]
    fn a_name_that_the_file_cannot_hold_is_refused() {
        for (before, names, cause) in [
            (&b"# \xE4\nmap_Kd a.png"[..], &[("a.png", "木.png")], "Windows-1252"),
            (b"map_Kd a.png", &[("a.png", "b # c.png")], "read it as another"),
            (b"map_Kd a.png", &[("a.png", "-o 1 c.png")], "read it as another"),
            (b"map_Kd a.png", &[("a.png", "b.png\nmap_Ks c.png")], "read it as another"),
        ] {
            let problem = rewritten("x.mtl", before, names).unwrap_err();
            assert_eq!((problem.code, &*problem.path), (Code::Unsupported, "x.mtl"));
            assert!(problem.message.contains(cause) && problem.message.contains(names[0].1), "{problem}");
        }
    }

    #[test]
    fn a_glb_changes_only_its_uri_padding_and_lengths() {
        for names in
            [&[("a.png", "b.png")], &[("a.png", "ab.png")], &[("a.png", "x")], &[("a.png", "../maps/a.png")]]
        {
            check("x.glb", glb("a.png", &[7; 8]), names, glb(names[0].1, &[7; 8]));
        }
    }

    #[test]
    fn a_large_model_is_written_as_ranges_of_the_old_file() {
        let data = vec![7; 9 << 20];
        let (parts, bytes) = rewritten("x.glb", &glb("a.png", &data), &[("a.png", "maps/a.png")]).unwrap();
        let held = parts.iter().map(|part| if let Part::Bytes(bytes) = part { bytes.len() } else { 0 });
        assert!(held.sum::<usize>() < 32 && bytes == glb("maps/a.png", &data));
    }
}
