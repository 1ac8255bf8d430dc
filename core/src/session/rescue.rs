//! What must be written outside the project when a session ends with unsaved work.

use crate::graph::Content;
use crate::path::ProjectPath;
use crate::workspace::{DraftId, Snapshot, WorkspaceState};

/// A change that only memory holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UnsavedFile {
    /// The file's path in its project.
    pub path: ProjectPath,
    /// The draft that changed it, or `None` for a staged change.
    pub draft: Option<DraftId>,
    /// Its content, or `None` if it is to be deleted.
    pub content: Option<Content>,
}

impl UnsavedFile {
    /// Where it goes in a rescue folder: below `project`, or below `draft-N`.
    pub fn rescue_path(&self) -> String {
        match self.draft {
            Some(DraftId(number)) => format!("draft-{number}/{}", self.path),
            None => format!("project/{}", self.path),
        }
    }
}

/// Returns every change of `workspace` that is not on the disk: the staged ones, and then each draft's unapplied ones.
pub fn unsaved_files(workspace: &WorkspaceState) -> Vec<UnsavedFile> {
    let file =
        |snapshot: &Snapshot, draft, path| UnsavedFile { content: snapshot.content(&path), path, draft };
    let mut files: Vec<_> = workspace.dirty().into_iter().map(|path| file(workspace, None, path)).collect();
    for (id, draft) in workspace.drafts() {
        files.extend(draft.unapplied().into_iter().map(|path| file(draft, Some(id), path)));
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::testing::{BELL, Editor, GONG, set};

    #[test]
    fn staged_changes_and_drafts_are_rescued_apart() {
        let mut editor = Editor::manual();
        let mut workspace = editor.edited_fork(BELL, "volume", 0.5);
        let id = workspace.open_draft(ProjectPath::new(GONG).unwrap()).unwrap();
        let draft = workspace.draft_mut(id).unwrap();
        draft.accept(draft.edit(set(GONG, "volume", 0.25)).run(&mut editor.host).unwrap()).unwrap();

        let files = unsaved_files(&workspace);
        let paths: Vec<_> = files.iter().map(UnsavedFile::rescue_path).collect();
        assert_eq!(paths, ["project/bell.sound", "draft-1/gong.sound"]);
        assert!(String::from_utf8_lossy(&files[1].content.as_ref().unwrap().to_bytes()).contains("0.25"));
    }
}
