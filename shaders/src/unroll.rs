//! Unrolls the loops over an invocation's eight pixels. A software driver keeps those in registers
//! only while their indices are constants, and won't unroll a long loop by itself.

/// `POINTS` in `pixels.wesl`.
const POINTS: u32 = 8;

/// The first index of the loop that a line opens, if it is one over the points.
fn first_index(line: &str) -> Option<u32> {
    let index = line.trim().strip_prefix("for (var n = ")?;
    index.strip_suffix("u; n < POINTS; n++) {")?.parse().ok()
}

/// Such a loop ends at the first brace with its own indent. It may hold no other, nor `break` or
/// `continue`.
pub(crate) fn unrolled(source: &str) -> String {
    let (mut lines, mut result) = (source.lines(), Vec::new());
    while let Some(line) = lines.next() {
        let Some(first) = first_index(line) else {
            result.push(line.to_owned());
            continue;
        };
        let end = format!("{}}}", &line[..line.len() - line.trim_start().len()]);
        let body: Vec<_> = lines.by_ref().take_while(|&line| line != end).collect();
        let body = body.join("\n");
        result.extend((first..POINTS).map(|n| format!("{{ let n = {n}u;\n{body}\n}}")));
    }
    result.join("\n")
}

#[test]
fn a_loop_becomes_a_block_for_each_point() {
    let source = "a;\n  for (var n = 6u; n < POINTS; n++) {\n    if b {\n    }\n  }\nc;";
    let blocks = "a;\n{ let n = 6u;\n    if b {\n    }\n}\n{ let n = 7u;\n    if b {\n    }\n}\nc;";
    assert_eq!(unrolled(source), blocks);
}
