//! The flags and the report of a cook, which `convert` and `pack` share.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{HumanBytes, HumanCount};
use scenekeep::cook::{Settings, Target, TextureCodec, Totals};
use scenekeep::{Code, Problem};

#[derive(clap::Args)]
#[command(next_help_heading = "Cooking")]
pub struct CookArgs {
    /// Make it small and quick to draw: for three.js and Babylon.js, for an engine that reads packages, or for any loader
    #[arg(long, value_name = "TARGET", ignore_case = true, value_parser = one_of(Target::ALL, Target::as_str))]
    pub target: Option<Target>,
    /// Encode images as Basis Universal, or keep them as they are [default: the target's encoding]
    #[arg(long, value_name = "CODEC", ignore_case = true, value_parser = one_of(TextureCodec::ALL, TextureCodec::as_str))]
    pub textures: Option<TextureCodec>,
    /// Scale down each image that has a longer side
    #[arg(long, value_name = "PIXELS")]
    pub max_texture_size: Option<u32>,
    /// Keep only these animation clips, with commas between their names
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub clips: Option<Vec<String>>,
    /// Remove triangles while a mesh's surface moves by at most this fraction of its extent, such as 0.01
    #[arg(long, value_name = "ERROR")]
    pub simplify: Option<f32>,
    /// Keep the meshes and lights of what is hidden, under KHR_node_visibility
    #[arg(long)]
    pub keep_hidden: bool,
}

fn one_of<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name_of: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().copied().map(name_of)).try_map(move |name| {
        all.iter().copied().find(|value| name_of(*value).eq_ignore_ascii_case(&name)).ok_or("no such value")
    })
}

impl CookArgs {
    /// Returns the settings, if a target is given. It fails if only other flags are, or one is out of range.
    pub fn settings(&self) -> Result<Option<Settings>, Problem> {
        let flags = [
            ("--textures", self.textures.is_some()),
            ("--max-texture-size", self.max_texture_size.is_some()),
            ("--clips", self.clips.is_some()),
            ("--simplify", self.simplify.is_some()),
            ("--keep-hidden", self.keep_hidden),
        ];
        let Some(target) = self.target else {
            let Some((flag, _)) = flags.into_iter().find(|(_, is_given)| *is_given) else { return Ok(None) };
            let message = format!("`{flag}` says how to cook, but there is no target to cook for");
            return Err(Problem::error(
                Code::Unsupported,
                message,
                "Add `--target web`, `desktop` or `plain`.",
            ));
        };
        let mut settings = Settings::new(target)
            .textures(self.textures)
            .max_texture_size(self.max_texture_size)
            .simplify(self.simplify)
            .keep_hidden(self.keep_hidden);
        if let Some(names) = &self.clips {
            settings = settings.clips(names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()));
        }
        settings.check().map(|()| Some(settings))
    }
}

/// Returns the costs before and after a cook, as lines of text.
pub fn report_table(before: Totals, after: Totals) -> String {
    let column = |heading: &str, totals: Totals| {
        [
            heading.to_owned(),
            HumanBytes(totals.bytes).to_string(),
            HumanCount(totals.draw_calls).to_string(),
            HumanCount(totals.triangles).to_string(),
            HumanBytes(totals.gpu_memory).to_string(),
        ]
    };
    let labels = ["", "Size", "Draw calls", "Triangles", "GPU memory"];
    let rows = labels.into_iter().zip(column("Before", before)).zip(column("After", after));
    rows.map(|((label, before), after)| format!("{label:10}{before:>14}{after:>14}\n")).collect()
}
