//! VGE's levels. Its binary descriptor is read by the tree.

use crate::json::{Pointer, Value};
use crate::problem::{Code, Problem};
use crate::reference::{Base, Provider, Role, Scan, Subject};

pub(crate) const VGE_LEVEL_SUFFIX: &str = ".vge.json";

pub(crate) struct VgeLevel;

impl Provider for VgeLevel {
    fn subjects(&self) -> Vec<Subject> {
        vec![Subject::Suffix(VGE_LEVEL_SUFFIX.into())]
    }

    fn list_key(&self, list: &Pointer) -> Option<String> {
        match list.steps() {
            [key] if key == "assets" => Some("id".into()),
            [key] if key == "objects" => Some("instance_id".into()),
            _ => None,
        }
    }

    fn scan<'a>(&self, level: Value<'a>, scan: &mut Scan<'a>) {
        if let Some(at) = level.field("format_version")
            && let Some(version @ 2..) = at.as_u64()
        {
            let message =
                format!("this is version {version} of the VGE level, and this Scenekeep reads up to 1");
            let hint = "Update Scenekeep, or declare a provider for `.vge.json`. The file is left as it is.";
            return scan.problem(at, Problem::error(Code::NewerFormat, message, hint));
        }
        for path in
            level.field("assets").into_iter().flat_map(Value::items).filter_map(|asset| asset.field("path"))
        {
            scan.file_from(path, Role::File, Base::Root);
        }
    }
}
