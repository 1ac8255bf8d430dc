//! What can be read from the text of a valid glob without matching it.

/// Braces multiply, so a short glob can stand for any number of variants.
const MOST_EXPANSIONS: usize = 256;

/// Each character of `glob` with its offset, where a class such as `[a-z]` counts as one `?`.
fn symbols(glob: &str) -> impl Iterator<Item = (usize, char)> {
    let mut rest = glob.char_indices().peekable();
    std::iter::from_fn(move || {
        let (offset, symbol) = rest.next()?;
        if symbol != '[' {
            return Some((offset, symbol));
        }
        rest.next_if(|(_, negation)| matches!(negation, '!' | '^'));
        // The first member may be `]`.
        rest.next();
        rest.find(|(_, member)| *member == ']');
        Some((offset, '?'))
    })
}

/// The offsets of the first `{`, of its own commas, and of its `}`.
fn first_braces(glob: &str) -> Option<Vec<usize>> {
    let (mut offsets, mut depth) = (Vec::new(), 0usize);
    for (offset, symbol) in symbols(glob) {
        depth += usize::from(symbol == '{');
        if depth == 1 && matches!(symbol, '{' | ',' | '}') {
            offsets.push(offset);
            if symbol == '}' {
                return Some(offsets);
            }
        }
        depth = depth.saturating_sub(usize::from(symbol == '}'));
    }
    None
}

/// The globs with no braces that `glob` stands for, unless they are too many.
pub(super) fn expand_braces(glob: &str) -> Option<Vec<String>> {
    let (mut waiting, mut variants, mut expansions) = (vec![glob.to_owned()], Vec::new(), 0);
    while let Some(glob) = waiting.pop() {
        let Some(offsets) = first_braces(&glob) else {
            variants.push(glob);
            continue;
        };
        expansions += offsets.len() - 1;
        if expansions > MOST_EXPANSIONS {
            return None;
        }
        let (before, after) = (&glob[..offsets[0]], &glob[offsets[offsets.len() - 1] + 1..]);
        waiting.extend(offsets.windows(2).map(|ends| [before, &glob[ends[0] + 1..ends[1]], after].concat()));
    }
    Some(variants)
}

/// The pieces of text that every path which matches `glob` holds. It must have no braces.
pub(super) fn literals(glob: &str) -> Vec<String> {
    let plain: String = symbols(glob).map(|(_, symbol)| symbol).collect();
    // The slash beside a `**` need not be there.
    let pieces = plain.split(['*', '?']).map(|piece| piece.trim_matches('/'));
    pieces.filter(|piece| !piece.is_empty()).map(String::from).collect()
}
