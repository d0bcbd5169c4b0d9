//! Some exporters write `null` for a property that they have no value for, where glTF leaves it
//! out.

use std::{borrow::Cow, ops::Range};

/// The text with spaces in place of each member whose value is `null`. Lines and columns stay, for
/// errors to cite.
pub(super) fn blank_null_members(json: &str) -> Cow<'_, str> {
    if !json.contains("null") {
        return json.into();
    }
    let (mut text, mut at) = (json.as_bytes().to_vec(), 0);
    while let Some(key) = next_string(&text, at) {
        at = key.end;
        let Some(end) = after(&text, at, b":").and_then(|value| after(&text, value, b"null"))
        else {
            continue;
        };
        // One comma goes too: the next, or for the last member the one before.
        let member = match (after(&text, end, b","), after(&text, end, b"}")) {
            (Some(end), _) => key.start..end,
            (_, Some(_)) => {
                text[..key.start]
                    .trim_ascii_end()
                    .strip_suffix(b",")
                    .map_or(key.start, <[u8]>::len)..end
            }
            _ => break,
        };
        text[member]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
    }
    String::from_utf8(text)
        .expect("only whole characters were replaced")
        .into()
}

/// The range of the next JSON string, with its quotes.
fn next_string(text: &[u8], from: usize) -> Option<Range<usize>> {
    let start = from + text[from..].iter().position(|&byte| byte == b'"')?;
    let mut at = start + 1;
    loop {
        match text.get(at)? {
            b'"' => return Some(start..at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// Where a token ends, if it is the next one.
fn after(text: &[u8], from: usize, token: &[u8]) -> Option<usize> {
    text[from..]
        .trim_ascii_start()
        .strip_prefix(token)
        .map(|rest| text.len() - rest.len())
}
