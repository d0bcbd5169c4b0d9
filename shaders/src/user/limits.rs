//! Refuses a source that would overflow the stack of a compiler, or that one would misread.
//!
//! naga and WESL recurse into brackets, and along chains of operators, of `else if`, and of
//! declarations that use each other. naga limits only the first, and doesn't say where.

use super::Fault;

const MOST_BYTES: usize = 64 << 10;
const LONGEST_CHAIN: usize = 128;
const DEEPEST: usize = 32;

pub(super) fn check(source: &str) -> Result<(), Fault> {
    if source.len() > MOST_BYTES {
        return Err(Fault::new(
            MOST_BYTES,
            format!("a surface shader may have {MOST_BYTES} bytes"),
        ));
    }
    let (mut operators, mut branches, mut declarations, mut depth, mut last) =
        (0, 0, 0, 0_usize, b' ');
    for (offset, byte) in code(source.as_bytes()) {
        depth = (depth + usize::from(b"([{".contains(&byte)))
            .saturating_sub(usize::from(b")]}".contains(&byte)));
        match byte {
            b';' | b'{' | b'}' => {
                (operators, declarations) = (0, declarations + usize::from(depth == 0));
                branches *= usize::from(depth > 0);
            }
            // A table of numbers is no chain.
            b'-' if b"(,".contains(&last) => {}
            b'.' if source
                .as_bytes()
                .get(offset + 1)
                .is_none_or(|next| !next.is_ascii_alphabetic()) => {}
            _ if b"+-*/%&|^!~<>.[".contains(&byte) => operators += 1,
            b'e' if last == b'}' => branches += 1,
            _ => {}
        }
        if byte == b'0' && is_hex_float(source, offset) {
            return Err(Fault::new(
                offset,
                "a surface shader can't have hexadecimal floats: write it in decimal",
            ));
        }
        let counts = [
            (depth, DEEPEST, "levels of brackets"),
            (operators, LONGEST_CHAIN, "operators in a statement"),
            (branches, LONGEST_CHAIN, "`else` branches in a function"),
            (
                declarations,
                LONGEST_CHAIN,
                "declarations outside its functions' bodies",
            ),
        ];
        if let Some((_, most, what)) = counts.into_iter().find(|&(count, most, _)| count > most) {
            return Err(Fault::new(
                offset,
                format!("a surface shader may have {most} {what}"),
            ));
        }
        last = byte;
    }
    Ok(())
}

/// WESL's parser drops these, or takes their exponent for a power of 16.
fn is_hex_float(source: &str, offset: usize) -> bool {
    let is_in_name =
        source[..offset].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
    let digits = source[offset + 1..]
        .strip_prefix(['x', 'X'])
        .filter(|_| !is_in_name);
    digits.is_some_and(|digits| {
        digits
            .trim_start_matches(|digit: char| digit.is_ascii_hexdigit())
            .starts_with(['.', 'p', 'P'])
    })
}

/// The bytes that are neither blank nor in a comment, with their offsets.
fn code(source: &[u8]) -> Vec<(usize, u8)> {
    // All that WGSL takes for the end of a line.
    const BREAKS: [&str; 7] = ["\n", "\r", "\x0b", "\x0c", "\u{85}", "\u{2028}", "\u{2029}"];
    let (mut code, mut offset, mut open_comments) = (Vec::new(), 0, 0);
    while offset < source.len() {
        let rest = &source[offset..];
        let ends_line = |length: &usize| {
            BREAKS
                .iter()
                .any(|end| rest[*length..].starts_with(end.as_bytes()))
        };
        let (length, opened) = match rest {
            [b'/', b'*', ..] => (2, 1),
            [b'*', b'/', ..] if open_comments > 0 => (2, -1),
            [b'/', b'/', ..] if open_comments == 0 => {
                ((2..rest.len()).find(ends_line).unwrap_or(rest.len()), 0)
            }
            _ => {
                code.extend(
                    (open_comments == 0 && rest[0].is_ascii_graphic()).then_some((offset, rest[0])),
                );
                (1, 0)
            }
        };
        (offset, open_comments) = (offset + length, open_comments + opened);
    }
    code
}
