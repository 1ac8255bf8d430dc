use std::path::PathBuf;

use indicatif::{HumanBytes, HumanCount};
use scenekeep::{Error, host_path};
use scenekeep_core::api::InfoResult;
use scenekeep_core::cook::{Part, PartKind};
use scenekeep_core::info::{self, Bounds, ContentsInfo, ImageInfo, InfoKind, MaterialInfo, SceneInfo};
use scenekeep_core::merge::excerpt;

use super::Context;
use crate::outcome::{Outcome, counted};
use crate::print::plain;

/// How many rows of each list are printed.
const ROWS: usize = 10;
/// How many characters of a name are printed.
const NAME_WIDTH: usize = 70;

/// Describe a model, a level, a prefab, an image, a package or a folder
///
/// A model has its bounds, triangles, materials, textures and clips, and the others their totals and largest parts. Each
/// instance counts. A folder's totals leave out hidden and ignored files. With --json the lists of materials, textures and clips are whole.
#[derive(clap::Args)]
pub struct Info {
    /// What to describe [default: the current project]
    #[arg(default_value = super::source::OMITTED, hide_default_value = true, value_parser = super::source::parser())]
    file: PathBuf,
}

impl Info {
    pub fn run(&self, Context { mut disk, options }: Context) -> Outcome {
        let found =
            host_path(&self.file).map_err(Error::from).and_then(|file| disk.run(info::info(file, options)));
        found.map_or_else(Outcome::from, |mut info| {
            Outcome::new(std::mem::take(&mut info.problems), describe(&info)).with(InfoResult::from(info))
        })
    }
}

fn bytes(count: u64) -> String {
    HumanBytes(count).to_string()
}

/// At most three decimals, or three digits of what is smaller.
fn number(value: f64) -> String {
    let decimals = if value.abs() < 1e-6 { 0 } else { (2.0 - value.abs().log10().floor()).max(3.0) as usize };
    (format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0).to_string()
}

fn line(label: &str, value: impl std::fmt::Display) -> String {
    format!("{label:12}{value}\n")
}

/// A heading, and the first rows under it in columns.
fn table<const N: usize>(heading: &str, rows: impl ExactSizeIterator<Item = [String; N]>) -> String {
    let more = rows.len().saturating_sub(ROWS);
    let rows: Vec<_> =
        rows.take(ROWS).map(|row| row.map(|cell| plain(&excerpt(&cell, NAME_WIDTH)))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    let mut text = if rows.is_empty() { String::new() } else { format!("\n{heading}\n") };
    for row in &rows {
        let cells = row.iter().zip(widths).enumerate();
        let cells = cells.map(
            |(at, (cell, width))| {
                if at == 0 { format!("  {cell:width$}") } else { format!("  {cell:>width$}") }
            },
        );
        text += &(String::from_iter(cells).trim_end().to_owned() + "\n");
    }
    if more > 0 {
        text += &format!("  and {more} more\n");
    }
    text
}

fn describe(info: &info::Info) -> String {
    let (size, files) = (bytes(info.bytes), counted(info.files, "file"));
    let mut text = match info.kind {
        InfoKind::Model => line("Model", format!("{size} in {files}")),
        InfoKind::World => line("World", format!("draws {size} in {files}")),
        InfoKind::Prefab => line("Prefab", format!("draws {size} in {files}")),
        InfoKind::Image => line("Image", size),
        InfoKind::Package => line("Package", format!("{size}, holding {files}")),
        InfoKind::Patch => line("Patch", format!("{size}, holding {files}")),
        _ => line("Folder", format!("{size} in {files}")),
    };
    if let Some(image) = &info.image {
        let [_, format, size, _, memory] = image_row(image);
        text += &(line("Format", format) + &line("Pixels", size) + &line("GPU memory", memory));
    }
    text.extend(info.scene.iter().map(describe_scene));
    text.extend(info.contents.iter().map(describe_contents));
    text
}

fn image_row(image: &ImageInfo) -> [String; 5] {
    let size = image.size.map_or("unreadable".into(), |[width, height]| format!("{width} x {height}"));
    let memory = image.gpu_memory.map(bytes).unwrap_or_default();
    [image.name.clone(), image.format.unwrap_or_default().into(), size, bytes(image.bytes), memory]
}

fn describe_bounds(Bounds { min, max, tight, .. }: Bounds) -> String {
    let size = [0, 1, 2].map(|axis| number(max[axis] - min[axis])).join(" x ");
    let [min, max] = [min, max].map(|corner| corner.map(number).join(", "));
    format!("{}{size} m, from ({min}) to ({max})", if tight { "" } else { "within " })
}

fn describe_scene(scene: &SceneInfo) -> String {
    let count = |count: usize| HumanCount(count as u64);
    let mut text = scene
        .entities
        .map_or_else(|| line("Nodes", count(scene.nodes)), |entities| line("Entities", count(entities)));
    text += &line("Bounds", scene.bounds.map_or("none".into(), describe_bounds));
    text += &line("Triangles", HumanCount(scene.triangles));
    text += &line("Draw calls", HumanCount(scene.draw_calls));
    text += &line("GPU memory", bytes(scene.gpu_memory));
    let counts = [
        ("Meshes", scene.meshes),
        ("Materials", scene.materials.len()),
        ("Textures", scene.textures.len()),
        ("Clips", scene.clips.len()),
    ];
    text.extend(counts.map(|(label, total)| line(label, count(total))));
    if scene.entities.is_none() {
        text += &describe_model(scene);
    }
    let part = |part: &Part| {
        let (kind, triangles) = match part.kind {
            // The copies that other materials make of it may be all that is drawn.
            PartKind::Mesh if part.totals.triangles == 0 => ("mesh", String::new()),
            PartKind::Mesh => ("mesh", format!("{} triangles drawn", HumanCount(part.totals.triangles))),
            PartKind::Image => ("image", String::new()),
            PartKind::Clip => ("clip", String::new()),
            _ => ("", String::new()),
        };
        [part.name.clone(), kind.into(), bytes(part.totals.bytes), triangles]
    };
    text + &table("Largest parts, as glTF", scene.largest.iter().take(ROWS).map(part))
}

fn describe_model(scene: &SceneInfo) -> String {
    let mut text = if scene.extensions.is_empty() {
        String::new()
    } else {
        line("Extensions", plain(&scene.extensions.join(", ")))
    };
    let material = |material: &MaterialInfo| {
        [
            material.name.clone(),
            material.alpha_mode.to_lowercase(),
            if material.double_sided { "double-sided" } else { "" }.into(),
        ]
    };
    text += &table("Materials", scene.materials.iter().map(material));
    let mut textures = Vec::from_iter(&scene.textures);
    textures.sort_by_key(|texture| std::cmp::Reverse(texture.gpu_memory));
    text += &table("Textures, with their bytes stored and on the GPU", textures.into_iter().map(image_row));
    let clips = scene.clips.iter().map(|clip| {
        [clip.name.clone(), format!("{} s", number(clip.seconds)), counted(clip.channels, "channel")]
    });
    text + &table("Clips", clips)
}

fn describe_contents(contents: &ContentsInfo) -> String {
    let groups = contents.groups.iter().map(|group| {
        let suffix = if group.suffix.is_empty() { "(none)" } else { &group.suffix };
        [suffix.into(), counted(group.files, "file"), bytes(group.bytes)]
    });
    let largest = contents.largest.iter().take(ROWS).map(|file| {
        [
            file.path.clone(),
            bytes(file.bytes),
            file.stored.map(|stored| format!("{} stored", bytes(stored))).unwrap_or_default(),
        ]
    });
    table("Files by suffix", groups) + &table("Largest files", largest)
}
