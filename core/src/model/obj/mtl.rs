//! The textures that a material library names.

use glam::{DAffine2, DVec2};

use super::lines::{self, Statement, number};
use crate::json::lfs_pointer;
use crate::model::common;
use crate::model::material::{Channel, Placement};
use crate::reference::{Provider, Reads, Reference, Role, Scan, Subject, TextFile};

pub(crate) struct MtlProvider;

impl Provider for MtlProvider {
    fn subjects(&self) -> Vec<Subject> {
        vec![Subject::Suffix(".mtl".into())]
    }

    fn reads(&self) -> Reads {
        Reads::Bytes
    }

    fn scan_bytes(&self, bytes: &[u8], scan: &mut Scan<'_>) {
        lfs_pointer(bytes).into_iter().for_each(|problem| scan.problem_in_bytes(problem));
        let file = TextFile::new(bytes);
        for statement in lines::statements(file.text()) {
            let Some(map) = MapStatement::read(&statement) else { continue };
            let reference =
                Reference { or_from_referrer: true, ..common::loose_reference(map.name, Role::File) };
            super::provider::note(scan, reference, map.name, &statement, &file);
        }
    }
}

/// The options of a texture that say how it looks.
#[derive(Clone, Copy)]
pub(super) struct MapOptions {
    offset: [f64; 2],
    scale: [f64; 2],
    is_clamped: bool,
    pub channel: Option<Channel>,
    /// `-mm`: what is added to each value, and what it is multiplied by.
    pub base_and_gain: [f64; 2],
    /// `-bm`.
    pub strength: f64,
    /// Whether `-type` makes it a picture of the surroundings.
    pub is_environment: bool,
}

impl MapOptions {
    const DEFAULT: Self = Self {
        offset: [0.0; 2],
        scale: [1.0; 2],
        is_clamped: false,
        channel: None,
        base_and_gain: [0.0, 1.0],
        strength: 1.0,
        is_environment: false,
    };

    pub fn placement(&self) -> Placement {
        let [across, up] = self.scale;
        let transform = DAffine2::from_cols(DVec2::X * across, DVec2::Y * up, self.offset.into());
        Placement { uv_set: 0, transform, clamp: [self.is_clamped; 2] }
    }

    fn set(&mut self, option: &str, argument: &str) {
        match (option, &*argument.to_ascii_lowercase()) {
            ("-clamp", argument) => self.is_clamped = argument == "on",
            ("-bm", argument) => self.strength = number(argument).unwrap_or(1.0),
            ("-type", _) => self.is_environment = true,
            ("-imfchan", "r") => self.channel = Some(Channel::Red),
            ("-imfchan", "g") => self.channel = Some(Channel::Green),
            ("-imfchan", "b") => self.channel = Some(Channel::Blue),
            ("-imfchan", "m" | "a") => self.channel = Some(Channel::Alpha),
            ("-imfchan", "l") => self.channel = Some(Channel::Luminance),
            _ => {}
        }
    }
}

/// A statement that names a texture.
pub(super) struct MapStatement<'a> {
    pub name: &'a str,
    pub options: MapOptions,
}

impl<'a> MapStatement<'a> {
    pub fn read(statement: &'a Statement<'_>) -> Option<Self> {
        let keyword = statement.keyword().to_ascii_lowercase();
        let rest = lines::names_map(&keyword).then(|| statement.rest())?;
        let start_of = |word: &str| lines::offset_of(word, rest);
        let (mut words, mut name) = (rest.split_whitespace().peekable(), None);
        let (mut options, mut is_after_unknown) = (MapOptions::DEFAULT, false);
        while let Some(word) = words.next() {
            match &*word.to_ascii_lowercase() {
                option @ ("-blendu" | "-blendv" | "-clamp" | "-boost" | "-bm" | "-type" | "-texres"
                | "-imfchan" | "-colorspace" | "-cc") => {
                    options.set(option, words.next().unwrap_or_default())
                }
                option @ ("-mm" | "-o" | "-s" | "-t") => {
                    let (pair, most) = match option {
                        "-mm" => (&mut options.base_and_gain, 2),
                        "-o" => (&mut options.offset, 3),
                        "-s" => (&mut options.scale, 3),
                        _ => (&mut [0.0; 2], 3),
                    };
                    let numbers =
                        std::iter::from_fn(|| words.next_if(|word| number(word).is_some()).and_then(number));
                    let numbers: Vec<_> = numbers.take(most).collect();
                    pair.iter_mut().zip(numbers).for_each(|(value, number)| *value = number);
                }
                // Nothing says how many arguments an unknown option has, so only the last word is the name.
                _ if name.is_none()
                    && (is_after_unknown || word.starts_with('-'))
                    && words.peek().is_some() =>
                {
                    is_after_unknown = true
                }
                _ => name.get_or_insert(start_of(word)..0).end = start_of(word) + word.len(),
            }
        }
        Some(Self { name: lines::unquoted(&rest[name?]), options }).filter(|map| !map.name.is_empty())
    }
}
