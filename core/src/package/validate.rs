//! Validates an index against every rule of the format.
//!
//! Opening does not, since a read is safe without that and it takes time per entry.

use super::description::BuildDigest;
use super::format::{
    DELTA_CHUNK_SIZE, HEADER_SIZE, IdRow, MAX_BLOCKS, MAX_NAME_LENGTH, NO_ROW, REMOVED, SAME_DEPENDENCIES,
};
use super::index::{Index, PREFIX, RULES};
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
pub(super) fn is_in_state_folder(path: &str) -> bool {
    path.split('/').next().is_some_and(|first| crate::path::fold(first) == STATE_FOLDER)
}

impl Index {
    /// Four bytes of index can stand for a long name, so the names are counted before any is read or copied.
    fn check_dependency_limit(&self) -> Result<(), Problem> {
        let ends = (0..self.footer.record_count).map(|at| self.record(at).dependencies_end);
        if !ends.chain([self.footer.dependency_count]).is_sorted() {
            return Err(self.corrupt("in its index, dependencies overlap"));
        }
        let total =
            (0..self.footer.dependency_count).map(|row| self.dependency_bytes(row).len() as u64).sum();
        let allowed = self.limits.allow(Limit::DocumentBytes, total, "bytes of dependencies' names");
        allowed.map_err(|problem| problem.in_file(&self.file))
    }

    pub(super) fn validate(&self) -> Result<(), Problem> {
        self.check_dependency_limit()?;
        let footer = &self.footer;
        let require = |holds: bool, what: &str| {
            if holds { Ok(()) } else { Err(self.corrupt(format!("in its index, {what}"))) }
        };
        let rules = footer.record_count.saturating_add(RULES);
        require(rules < footer.name_count, "names are missing")?;
        for at in 0..footer.name_count {
            let name = self.name_bytes(at).filter(|name| at == rules || name.len() <= MAX_NAME_LENGTH);
            require(name.is_some_and(|name| str::from_utf8(name).is_ok()), "a name is not text")?;
        }
        let prefix = self.extra_name(PREFIX);
        require(
            builder::prefix(prefix).is_ok_and(|normal| normal == prefix),
            "the prefix is no virtual folder",
        )?;

        for at in 0..footer.record_count {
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
                record.id_row == NO_ROW || self.id_row(record.id_row).is_some_and(|row| row.record == at),
                "an id is misplaced",
            )?;
            let rows = self.dependency_rows(at);
            require(
                rows.map(|row| self.dependency(row)).is_sorted_by(|a, b| a < b),
                "a dependency is repeated",
            )?;
        }
        let names_a_path =
            |row| self.dependency(row).len() <= MAX_NAME_LENGTH && is_path(self.dependency(row));
        require((0..footer.dependency_count).all(names_a_path), "a dependency is not a path")?;
        let ids = || (0..footer.id_count).filter_map(|at| self.id_row(at));
        let leads_back = |(row, at): (IdRow, u32)| {
            row.record < footer.record_count && self.record(row.record).id_row == at
        };
        let is_sorted = ids().is_sorted_by(|a, b| a.id < b.id);
        require(is_sorted && ids().zip(0..).all(leads_back), "the ids are not in order")?;

        let windows = || (0..footer.window_count).map(|at| self.window_row(at));
        let are_small =
            windows().zip(windows().skip(MAX_BLOCKS)).all(|(first, past)| first.chunk != past.chunk);
        let are_of_chunks = windows().all(|row| row.chunk < footer.chunk_count && footer.base.is_some());
        require(windows().is_sorted_by(|a, b| a < b) && are_small && are_of_chunks, "a window is misplaced")?;

        let mut end = HEADER_SIZE;
        for chunk in (0..footer.chunk_count).map(|at| self.chunk(at)) {
            let follows = chunk.offset.checked_sub(end).is_some_and(|gap| gap < 4096);
            require(follows && (1..=DELTA_CHUNK_SIZE).contains(&chunk.length.into()), "chunks overlap")?;
            end = chunk.end();
        }
        require(end == footer.index_start, "the chunks do not fill the package")
    }
}

impl Stack {
    /// Checks that the newest package's dependencies can all be held in memory.
    pub(crate) fn check_dependency_limit(&self) -> Result<(), Problem> {
        self.top().0.check_dependency_limit()
    }

    /// Checks all that can be checked without reading content: that the indices keep every rule of the format, that no
    /// path leads out of a folder, and that the entries add up to the build that the newest package names.
    pub fn validate(&self) -> Result<(), Problem> {
        self.layers.iter().try_for_each(|package| package.0.validate())?;
        let (top, mut digest) = (&self.top().0, BuildDigest::new(self.prefix(), self.rules()));
        let (mut before, mut folder_bytes) = ("", 0);
        for entry in self.entries() {
            let path = entry.path();
            if entry.kind().len() > MAX_NAME_LENGTH {
                return Err(top.corrupt(format!("`{path}` has no kind")));
            }
            let shared = before.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count();
            for (end, _) in path.match_indices('/').filter(|(end, _)| *end >= shared) {
                if self.get(&path[..end]).is_some() {
                    return Err(top.corrupt(format!("`{}` is both a file and a folder", &path[..end])));
                }
                folder_bytes += end as u64 + 256;
            }
            if is_in_state_folder(path) {
                return Err(top.corrupt(format!("`{path}` is not part of any project")));
            }
            // A short path can stand for thousands of folders, and unpacking keeps a name for each.
            let allowed = top.limits.allow(Limit::DocumentBytes, folder_bytes, "bytes of folders' names");
            allowed.map_err(|problem| problem.in_file(self.top().name()))?;
            let content = Summary { size: entry.size(), digest: entry.digest() };
            digest.add((path, entry.kind(), entry.id()), content, entry.dependencies());
            before = path;
        }
        if digest.finish() != (top.footer.build, top.footer.totals) {
            return Err(top.corrupt("its entries are not those of the build that it names"));
        }
        Ok(())
    }
}
