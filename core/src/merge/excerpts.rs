//! Cutting long values to size for people, so that two of them still show how they differ.

/// The start of `text`, with an ellipsis if it has more than `width` characters.
pub fn excerpt(text: &str, width: usize) -> String {
    text.char_indices().nth(width).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// About `width` characters of each text, around the first place where the two differ.
///
/// ```
/// let long = |last: u8| format!("[{}{last}]", "0, ".repeat(99));
/// let [old, new] = scenekeep_core::merge::excerpts([&long(1), &long(2)], 18);
/// assert_eq!([old, new], ["…0, 0, 1]", "…0, 0, 2]"]);
/// ```
pub fn excerpts(texts: [&str; 2], width: usize) -> [String; 2] {
    let shared = texts[0].chars().zip(texts[1].chars()).take_while(|(one, other)| one == other).count();
    let both_fit = texts.iter().all(|text| text.chars().nth(width).is_none());
    if both_fit || shared <= width / 2 {
        return texts.map(|text| excerpt(text, width));
    }
    let start = texts[0].char_indices().nth(shared - width / 3).map_or(0, |(start, _)| start);
    texts.map(|text| format!("…{}", excerpt(&text[start..], width)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::json::tests::seeded;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn different_texts_have_different_excerpts(start in "[aé]{0,40}", one in "[aé]{0,20}", other in "[aé]{0,20}") {
            let shown = excerpts([&format!("{start}{one}"), &format!("{start}{other}")], 12);
            prop_assert_eq!(shown[0] == shown[1], one == other);
            prop_assert!(shown.iter().all(|text| text.chars().count() <= 14));
        }
    }
}
