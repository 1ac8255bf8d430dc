//! Every rule of an index. Opening leaves them out, since a read is safe without them and they take time per entry.

use super::format::{HEADER, LONGEST_NAME, NONE, REMOVED, SAME_DEPENDENCIES};
use super::index::{Index, RULES};
use super::listing::Tally;
use super::{Stack, builder};
use crate::graph::STATE_FOLDER;
use crate::job::Summary;
use crate::limits::Limit;
use crate::path::ProjectPath;
use crate::problem::Problem;

/// Whether `text` is a file's path in its one spelling, which can't lead out of a folder.
fn is_path(text: &str) -> bool {
    ProjectPath::new(text).is_ok_and(|path| path.as_str() == text && !path.is_root())
}

/// Whether unpacking `path` would plant a journal or a lock.
pub(super) fn is_state(path: &str) -> bool {
    path.split('/').next().is_some_and(|first| crate::path::fold(first) == STATE_FOLDER)
}

impl Index {
    /// Four bytes of index can stand for a long name, so the names are counted before any is read or copied.
    fn allow_dependencies(&self) -> Result<(), Problem> {
        let ends = (0..self.footer.records).map(|at| self.record(at).dependencies_end);
        if !ends.chain([self.footer.dependencies]).is_sorted() {
            return Err(self.corrupt("in its index, dependencies overlap"));
        }
        let total = (0..self.footer.dependencies).map(|row| self.dependency_bytes(row).len() as u64).sum();
        let allowed = self.limits.allow(Limit::DocumentBytes, total, "bytes of dependencies' names");
        allowed.map_err(|problem| problem.in_file(&self.file))
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        self.allow_dependencies()?;
        let footer = &self.footer;
        let require = |holds: bool, what: &str| match holds {
            true => Ok(()),
            false => Err(self.corrupt(format!("in its index, {what}"))),
        };
        let rules = footer.records.saturating_add(RULES);
        require(rules < footer.names, "names are missing")?;
        for at in 0..footer.names {
            let name = self.name_bytes(at).filter(|name| at == rules || name.len() <= LONGEST_NAME);
            require(name.is_some_and(|name| str::from_utf8(name).is_ok()), "a name is not text")?;
        }
        let prefix = self.extra(super::index::PREFIX);
        require(builder::prefix(prefix).is_ok_and(|it| it == prefix), "the prefix is no virtual folder")?;

        for at in 0..footer.records {
            let (path, record) = (self.name(at), self.record(at));
            if !is_path(path) {
                return require(false, &format!("`{path}` is not a path inside a package"));
            }
            require(at == 0 || self.name(at - 1) < path, "the paths are not in order")?;
            let is_for_a_patch = record.method > 1 || record.flags != 0;
            let is_known = record.method <= REMOVED && record.flags <= SAME_DEPENDENCIES;
            require(
                is_known && (footer.base.is_some() || !is_for_a_patch),
                "an entry is stored in no known way",
            )?;
            require(
                record.id == NONE || self.id(record.id).is_some_and(|it| it.1 == at),
                "an id is misplaced",
            )?;
            let rows = self.dependency_rows(at);
            require(
                rows.map(|row| self.dependency(row)).is_sorted_by(|a, b| a < b),
                "a dependency is repeated",
            )?;
        }
        let names_a_path = |row| self.dependency(row).len() <= LONGEST_NAME && is_path(self.dependency(row));
        require((0..footer.dependencies).all(names_a_path), "a dependency is not a path")?;
        let ids = || (0..footer.ids).filter_map(|row| Some((row, self.id(row)?)));
        let leads_back = |(row, (_, at))| at < footer.records && self.record(at).id == row;
        let is_sorted = ids().map(|(_, (id, _))| id).is_sorted_by(|a, b| a < b);
        require(is_sorted && ids().all(leads_back), "the ids are not in order")?;

        let mut end = HEADER;
        for chunk in (0..footer.chunks).map(|at| self.chunk(at)) {
            let follows = chunk.offset.checked_sub(end).is_some_and(|gap| gap < 4096);
            require(
                follows && (1..=super::format::DELTA_CHUNK).contains(&chunk.length.into()),
                "chunks overlap",
            )?;
            end = chunk.end();
        }
        require(end == footer.index_start, "the chunks do not fill the package")
    }
}

impl Stack {
    /// Checks that the newest package's dependencies can all be held in memory.
    pub(crate) fn allow_dependencies(&self) -> Result<(), Problem> {
        self.top().0.allow_dependencies()
    }

    /// Checks all that can be checked without reading content: that the indices keep every rule of the format, that no
    /// path leads out of a folder, and that the entries add up to the build that the newest package names.
    pub fn check(&self) -> Result<(), Problem> {
        self.layers.iter().try_for_each(|package| package.0.check())?;
        let (top, mut tally) = (&self.top().0, Tally::new(self.prefix(), self.rules()));
        let (mut before, mut folder_bytes) = ("", 0);
        for entry in self.entries() {
            let path = entry.path();
            if entry.kind().len() > LONGEST_NAME {
                return Err(top.corrupt(format!("`{path}` has no kind")));
            }
            let shared = before.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count();
            for (end, _) in path.match_indices('/').filter(|(end, _)| *end >= shared) {
                if self.get(&path[..end]).is_some() {
                    return Err(top.corrupt(format!("`{}` is both a file and a folder", &path[..end])));
                }
                folder_bytes += end as u64 + 256;
            }
            if is_state(path) {
                return Err(top.corrupt(format!("`{path}` is not part of any project")));
            }
            // A short path can stand for thousands of folders, and unpacking keeps a name for each.
            let allowed = top.limits.allow(Limit::DocumentBytes, folder_bytes, "bytes of folders' names");
            allowed.map_err(|problem| problem.in_file(self.top().name()))?;
            let content = Summary { size: entry.size(), digest: entry.digest() };
            tally.add((path, entry.kind(), entry.id()), content, entry.dependencies());
            before = path;
        }
        if tally.finish() != (top.footer.build, top.footer.census) {
            return Err(top.corrupt("its entries are not those of the build that it names"));
        }
        Ok(())
    }
}
