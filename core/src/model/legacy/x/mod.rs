//! DirectX's models: a 16-byte header, then text or binary tokens, perhaps compressed.

mod mszip;
mod tokens;

use std::borrow::Cow;

use self::tokens::{Token, Tokens};
use super::note;
use crate::json::Place;
use crate::model::common;
use crate::problem::{Position, Problem};
use crate::reference::{Role, Scan};

pub(crate) const SIGNATURE: &[u8] = b"xof ";

/// The objects that name a file, each with how many strings come before that name. An effect may be one of the engine's
/// own, and a string given to it may be anything.
const NAMERS: [(&str, usize, Role); 4] = [
    ("TextureFilename", 0, Role::File),
    ("NormalmapFilename", 0, Role::File),
    ("EffectInstance", 0, Role::Optional),
    ("EffectParamString", 1, Role::Optional),
];

fn damaged(cause: &str) -> Problem {
    super::damaged("X", cause)
}

pub(crate) fn scan(bytes: &[u8], scan: &mut Scan<'_>) -> Result<(), Problem> {
    let bytes = common::to_8_bit(bytes);
    let (header, body) =
        (bytes.split_first_chunk::<16>().filter(|(header, _)| header.starts_with(SIGNATURE)))
            .ok_or_else(|| damaged("it does not start with an `xof` header"))?;
    let encoding = &header[8..12];
    let body = match encoding {
        b"txt " | b"bin " => Cow::from(body),
        b"tzip" | b"bzip" => mszip::inflate(body, scan.limits)?.into(),
        _ => return Err(damaged("its encoding is none of `txt`, `bin`, `tzip` and `bzip`")),
    };
    let mut tokens = match encoding[0] {
        b't' => Tokens::text(&body),
        _ => Tokens::binary(&body, if &header[12..] == b"0064" { 8 } else { 4 }),
    };

    // A template's declaration has no string in it, so it needs no case of its own.
    let (mut named, mut inside, mut depth) = (None, None, 0_usize);
    loop {
        match tokens.next().ok_or_else(|| damaged("it ends inside a name, a string or a list"))? {
            Token::Name(name) => {
                let namer = NAMERS.iter().find(|(known, ..)| name.eq_ignore_ascii_case(known.as_bytes()));
                named = named.or(namer.map(|(_, before, role)| (*before, *role)));
            }
            Token::Open => (inside, depth) = (named.take(), depth + 1),
            Token::Close => (named, inside, depth) = (None, None, depth.saturating_sub(1)),
            Token::String(name) => match inside.take() {
                Some((0, role)) => {
                    let position = (encoding == b"txt ").then_some(Position { line: tokens.line, column: 1 });
                    note(scan, name, role, Place { position, ..Place::default() });
                }
                Some((before, role)) => inside = Some((before - 1, role)),
                None => {}
            },
            Token::Other => {}
            Token::End if depth == 0 => return Ok(()),
            Token::End => return Err(damaged("it ends inside an object")),
        }
    }
}
