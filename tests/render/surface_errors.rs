//! A mistake in a surface shader is an error with the user's file and line.

use fastrand::Rng;
use lampwick::SurfaceShader;

use super::surfaces::{displacing, shading};

const WATER: &str = include_str!("../../engine/examples/water.wgsl");

#[track_caller]
fn assert_refused(source: &str, line: usize, words: &str) {
    for source in [
        source.to_owned(),
        format!("\u{feff}{}", source.replace('\n', "\r\n")),
    ] {
        let error = SurfaceShader::new("pond.wgsl", &source)
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with(&format!("pond.wgsl:{line}:")) && error.contains(words),
            "{error}"
        );
    }
}

#[test]
fn mistakes_in_code_are_placed() {
    let error = SurfaceShader::new("pond.wgsl", "\n/* é */ const a = b;").unwrap_err();
    assert_eq!(
        (error.file.as_str(), error.line, error.column),
        ("pond.wgsl", 2, 19)
    );
    assert_refused(&shading("", "\nout.albedo = tiem;"), 3, "tiem");
    assert_refused(
        &shading("", "\nout.albedo = vec3f(1.0)\n"),
        4,
        "expected `;`",
    );
    assert_refused(&shading("", "\n\nout.albdo = vec3f();"), 4, "albdo");
    assert_refused(&shading("", "\nout.albedo = at.uv;"), 3, "");
    assert_refused(&shading("", "\nlet a = at.uv + at.position;"), 3, "");
    assert_refused(&shading("", "\nlet a = view.eye;"), 3, "view");
    assert_refused(&shading("\nfn again() { again(); }", ""), 2, "recursive");
    assert_refused(
        "fn surface(at: Fragment, base: Surface) -> Surface {\n return base;\n",
        2,
        "expected",
    );
    assert_refused(&shading("\nstruct Surface { a: f32 }", ""), 2, "Surface");
    assert_refused(&shading("import package::view::view;", ""), 1, "");
}

#[test]
fn what_the_interface_does_not_allow_is_named() {
    assert_refused("", 1, "needs a function named `surface` or `displace`");
    assert_refused(
        "\nfn surface(base: Surface) -> Surface { return base; }",
        2,
        "must take (Fragment, Surface)",
    );
    assert_refused(
        "\nfn displace(at: Vertex) -> vec3f { return at.position; }",
        2,
        "return Vertex",
    );
    assert_refused(
        &displacing("", "out.position = dpdx(at.position);"),
        2,
        "runs for vertices",
    );
    assert_refused(
        &displacing("", "if at.uv.x > 0.0 { discard; }"),
        2,
        "runs for vertices",
    );
    for (declaration, words) in [
        ("var<uniform> count: u32;", "`count` must be"),
        ("var<storage> all: array<f32>;", "`all` must be"),
        ("var sky: texture_cube<f32>;", "`sky` must be"),
        ("var linear: sampler;", "named for its texture"),
        ("const HALF = 0x1p-1;", "hexadecimal floats"),
        ("override size = 1.0;", "no overrides"),
        ("@fragment fn main() {}", "no entry points"),
        ("var<private> all: array<vec4f, 100000>;", "16384 bytes"),
        ("enable f16; var<private> small: f16;", ""),
    ] {
        assert_refused(&shading(&format!("\n{declaration}"), ""), 2, words);
    }
    let many = |count, rest: &str| {
        (0..count)
            .map(|n| rest.replace('#', &format!("a{n}")))
            .collect::<String>()
    };
    assert_refused(
        &shading(&many(33, "var<uniform> #: f32;\n"), ""),
        33,
        "32 parameters",
    );
    assert_refused(
        &shading(&many(9, "var #: texture_2d<f32>;\n"), ""),
        9,
        "8 textures",
    );
}

#[test]
fn long_chains_are_taken_up_to_their_limit_and_refused_past_it() {
    let chains = |n: usize| {
        let calls: String = (0..n)
            .map(|n| format!("fn g{n}() {{ g{}(); }}", n + 1))
            .collect();
        [
            shading("", &format!("out.opacity = 1.0{};", " + 1.0".repeat(n))),
            shading("", &format!("out.normal = at.normal{};", ".zxy".repeat(n))),
            shading(
                "",
                &format!("let a = at.uv.x; out.opacity = a{};", " * a".repeat(n)),
            ),
            shading(
                "",
                &format!(
                    "let a = at.uv.x > 0.0; if a {{}} {}",
                    "else if a {} ".repeat(n)
                ),
            ),
            shading(&format!("{calls} fn g{n}() {{}}"), "g0();"),
        ]
    };
    chains(125)
        .iter()
        .for_each(|source| _ = SurfaceShader::new("pond.wgsl", source).unwrap());
    for source in chains(2000) {
        assert!(
            SurfaceShader::new("pond.wgsl", &source)
                .unwrap_err()
                .message
                .contains("may have 128")
        );
    }
    for [open, close] in [["(", ")"], ["abs(", ")"]] {
        assert_refused(
            &shading(
                "",
                &format!("let a = {}1.0{};", open.repeat(5000), close.repeat(5000)),
            ),
            2,
            "32 levels",
        );
    }
    assert_refused(&" ".repeat(70_000), 1, "65536 bytes");
    let table = format!(
        "// {0}\n/* /* {0} */ {0} */ const TABLE = array({1});",
        "-".repeat(200),
        "-0.5, ".repeat(300)
    );
    SurfaceShader::new("pond.wgsl", &shading(&table, "out.opacity = TABLE[3];")).unwrap();
}

#[test]
fn a_file_that_is_saved_half_edited_never_panics() {
    SurfaceShader::new("water.wgsl", WATER).unwrap();
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let (start, from) = (rng.usize(..WATER.len() - 12), rng.usize(..WATER.len() - 12));
        let (cut, pasted) = (rng.usize(..12), &WATER[from..from + rng.usize(..12)]);
        let source = [&WATER[..start], pasted, &WATER[start + cut..]].concat();
        if let Err(error) = SurfaceShader::new("water.wgsl", &source) {
            assert!(
                error.line <= source.lines().count() && !error.message.contains("package"),
                "{error}"
            );
        }
    }
}
