//! Finds the literals in XML and HTML. A strict parser would stop at the first unclosed tag, and gives no spans for values.

use super::candidates::find_from;
use super::code::{self, Grammar};
use super::literal::{Context, Escapes, Literal};

/// Calls `visit` with each attribute's value, in order, and with the text of XML's elements. HTML's text is prose, except in
/// scripts and styles.
pub(super) fn literals(text: &str, is_html: bool, visit: &mut dyn FnMut(Literal)) {
    let find = |from: usize, mark: &str| text[from..].find(mark).map_or(text.len(), |offset| from + offset);
    let mut at = 0;
    while at < text.len() {
        let rest = &text[at..];
        at = if rest.starts_with("<!--") {
            find(at, "-->") + "-->".len()
        } else if rest.starts_with("<![CDATA[") {
            let end = find(at, "]]>");
            visit(Literal::unquoted(at + "<![CDATA[".len()..end, Context::Plain));
            end + "]]>".len()
        } else if rest.starts_with('<') {
            let content = attributes(text, at, if is_html { Context::Web } else { Context::Plain }, visit);
            let opens =
                |tag: &str| rest.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
            let embedded = [("<script", Grammar::JavaScript), ("<style", Grammar::Css)];
            match embedded.into_iter().find(|(tag, _)| is_html && opens(tag)) {
                Some((tag, grammar)) => {
                    let end = find(content, &format!("</{}", &rest[1..tag.len()]));
                    code::literals(text, content..end, grammar, visit);
                    end
                }
                None => content,
            }
        } else {
            let end = find(at, "<");
            if !is_html {
                visit(Literal { escapes: Escapes::Xml, ..Literal::unquoted(at..end, Context::Plain) });
            }
            end
        };
    }
}

/// Visits the values in the tag that opens at `at`, and returns its end.
fn attributes(text: &str, mut at: usize, context: Context, visit: &mut dyn FnMut(Literal)) -> usize {
    let bytes = text.as_bytes();
    loop {
        at = find_from(bytes, at, |byte| matches!(byte, b'=' | b'>'));
        if bytes.get(at) != Some(&b'=') {
            return bytes.len().min(at + 1);
        }
        let start = find_from(bytes, at + 1, |byte| !byte.is_ascii_whitespace());
        let quote = bytes.get(start).copied().filter(|byte| matches!(byte, b'"' | b'\''));
        let range = match quote {
            Some(quote) => start + 1..find_from(bytes, start + 1, |byte| byte == quote),
            None => start..find_from(bytes, start, |byte| byte.is_ascii_whitespace() || byte == b'>'),
        };
        at = range.end;
        visit(Literal { range, quote: quote.map(char::from), escapes: Escapes::Xml, context });
    }
}
