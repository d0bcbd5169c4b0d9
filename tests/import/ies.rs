//! IES files, written from formulas whose values and integrals are known.

use std::f32::consts::PI;

use lampwick::{
    IesProfile,
    glam::{Vec3, vec3},
};

pub fn angles(first: i16, last: i16, step: usize) -> Vec<f32> {
    (first..=last).step_by(step).map(f32::from).collect()
}

/// A file of a photometric type (1 is C), with `candela(vertical, horizontal)` of angles in
/// radians.
pub fn file(
    kind: u8,
    vertical: &[f32],
    horizontal: &[f32],
    candela: impl Fn(f32, f32) -> f32,
) -> String {
    let line = |values: &[f32]| {
        values
            .iter()
            .map(f32::to_string)
            .collect::<Vec<_>>()
            .join(" ")
            + "\n"
    };
    let plane = |h: &f32| {
        line(
            &vertical
                .iter()
                .map(|v| candela(v.to_radians(), h.to_radians()))
                .collect::<Vec<_>>(),
        )
    };
    let (counts, planes) = (
        [vertical.len(), horizontal.len()],
        horizontal.iter().map(plane).collect::<String>(),
    );
    format!(
        "IESNA:LM-63-2002\n[TEST] 1\nTILT=NONE\n1 -1 1 {} {} {kind} 2 0 0 0\n1 1 9\n",
        counts[0], counts[1]
    ) + &line(vertical)
        + &line(horizontal)
        + &planes
}

/// The direction of two angles of type C.
pub fn direction(vertical: f32, horizontal: f32) -> Vec3 {
    vec3(
        vertical.sin() * horizontal.cos(),
        vertical.sin() * horizontal.sin(),
        -vertical.cos(),
    )
}

/// A profile that has these candela along each direction, every five degrees.
pub fn profile(candela: impl Fn(Vec3) -> f32) -> IesProfile {
    read(&file(1, &angles(0, 180, 5), &angles(0, 360, 5), |v, h| {
        candela(direction(v, h))
    }))
}

pub fn read(text: &str) -> IesProfile {
    IesProfile::from_bytes(text.as_bytes()).unwrap()
}

#[track_caller]
fn assert_follows(profile: &IesProfile, candela: impl Fn(Vec3) -> f32, lumens: f32) {
    let mut rng = fastrand::Rng::with_seed(1);
    let scattered =
        (0..2000).map(|_| direction((2.0 * rng.f32() - 1.0).acos(), 2.0 * PI * rng.f32()));
    for direction in scattered
        .chain(Vec3::AXES)
        .chain(Vec3::AXES.map(|axis| -axis))
    {
        let (found, expected) = (profile.candela(3.0 * direction), candela(direction));
        assert!(
            (found - expected).abs() < 0.006 * profile.peak_candela(),
            "{direction}: {found}, not {expected}"
        );
    }
    assert!(
        (profile.lumens() / lumens - 1.0).abs() < 0.003,
        "{profile:?}, not {lumens} lm"
    );
}

#[test]
fn type_c_unfolds_every_symmetry() {
    let check = |horizontal: Vec<f32>, candela: fn(Vec3) -> f32, mean: f32| {
        let text = file(1, &angles(0, 180, 5), &horizontal, |v, h| {
            candela(direction(v, h))
        });
        assert_follows(&read(&text), candela, 4.0 * PI * mean);
    };
    check(vec![0.0], |d| 2.0 - d.z, 2.0);
    check(angles(0, 90, 5), |d| 2.0 - d.z + 3.0 * d.x * d.x, 3.0);
    check(angles(0, 180, 5), |d| 2.0 - d.z + d.x, 2.0);
    for half in [
        angles(90, 270, 5),
        angles(-90, 90, 5),
        [angles(270, 355, 5), angles(0, 90, 5)].concat(),
    ] {
        check(half, |d| 2.0 - d.z + d.y, 2.0);
    }
    let lopsided = |d: Vec3| 4.0 - d.z + d.x + 2.0 * d.y;
    assert_follows(&profile(lopsided), lopsided, 16.0 * PI);
    check(angles(0, 350, 10), lopsided, 4.0);
    check(angles(-180, 180, 5), lopsided, 4.0);
}

#[test]
fn a_hemisphere_that_was_not_measured_is_dark() {
    for (vertical, facing) in [
        (angles(0, 90, 5), Vec3::NEG_Z),
        (angles(90, 180, 5), Vec3::Z),
    ] {
        let profile = read(&file(1, &vertical, &[0.0], |v, _| 100.0 * v.cos().abs()));
        assert_follows(&profile, |d| 100.0 * d.dot(facing).max(0.0), 100.0 * PI);
        assert_eq!(profile.peak_candela(), 100.0);
    }
}

#[test]
fn types_a_and_b_have_their_poles_across_the_beam() {
    let b = |v: f32, h: f32| vec3(h.sin(), h.cos() * v.sin(), -h.cos() * v.cos());
    let a = |v: f32, h: f32| vec3(v.cos() * h.sin(), v.sin(), -v.cos() * h.cos());
    for (kind, direction) in [(2, b as fn(f32, f32) -> Vec3), (3, a)] {
        let check = |vertical: i16, horizontal: i16, candela: fn(Vec3) -> f32, lumens: f32| {
            let text = file(
                kind,
                &angles(vertical, 90, 3),
                &angles(horizontal, 90, 3),
                |v, h| candela(direction(v, h)),
            );
            assert_follows(&read(&text), candela, lumens);
        };
        check(
            -90,
            -90,
            |d| (-d.z).max(0.0) * (4.0 + d.x + 2.0 * d.y),
            4.0 * PI,
        );
        check(-90, 0, |d| (-d.z).max(0.0) * (4.0 + 2.0 * d.y), 4.0 * PI);
        check(
            0,
            0,
            |d| (-d.z).max(0.0) * (1.0 + 4.0 * d.x * d.x),
            2.0 * PI,
        );
    }
}

pub const PLAIN: &str = "IESNA:LM-63-2002\n[MANUFAC] Acme\nTILT=NONE\n1 1000 1 3 2 1 2 0 0 0\n1 1 9\n0 45 90\n0 90\n100 50 0\n100 20 0\n";
pub const TILTED: &str = "TILT=INCLUDE\n1\n3\n0 45 90\n1 0.9 0.8";

#[test]
fn files_read_alike_however_they_were_saved() {
    let (head, numbers) = PLAIN.split_at(PLAIN.find("1 1000").unwrap());
    let edits = [
        (
            "IESNA:LM-63-2002\n[MANUFAC]",
            "A label of 1986, with TILT=30 in it",
        ),
        ("IESNA:LM-63-2002", "IESNA91"),
        ("2002", "1995"),
        ("IESNA:LM-63-2002", "IES:LM-63-2019"),
        ("IESNA:LM-63-2002\n[MANUFAC] Acme\n", "\u{feff}"),
        ("TILT=NONE", TILTED),
        ("TILT=NONE", "TILT=lamp.tlt"),
        ("TILT=NONE", " Tilt = None "),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \n\n"),
        ("1 1000", "24 -1"),
        ("1 3 2 1 2", "1.0 3.0 2.0 1.0 1"),
        ("1 1 9", "0 0 0"),
        ("100 50 0", "1.0E+02 +50. -.1"),
        ("20 0\n", "20 0"),
        ("20 0\n", "20 0\x1a\x1a7"),
        ("20 0\n", "20 0\nEND\n"),
    ];
    let mut files: Vec<Vec<u8>> = edits
        .iter()
        .map(|(from, to)| PLAIN.replace(from, to).into())
        .collect();
    files.extend(
        [",", ", ", "\t", "\n"].map(|gap| (head.to_owned() + &numbers.replace(' ', gap)).into()),
    );
    files.push((head.to_owned() + &numbers.replace('\n', " ")).into());
    files.push([b"[LAMP] 30\xb0 Gl\xfchlampe\n", PLAIN.as_bytes()].concat());
    for bytes in files {
        let context = String::from_utf8_lossy(&bytes);
        let profile =
            IesProfile::from_bytes(&bytes).unwrap_or_else(|error| panic!("{context}: {error}"));
        let found = [
            vec3(0.0, 0.0, -1.0),
            vec3(-1.0, 0.0, -1.0),
            vec3(0.0, -1.0, -1.0),
        ]
        .map(|d| profile.candela(d));
        assert!(
            Vec3::from(found).abs_diff_eq(vec3(100.0, 50.0, 20.0), 1e-3),
            "{context}: {found:?}"
        );
        assert_eq!(profile.lumens(), read(PLAIN).lumens(), "{context}");
    }
}

#[test]
fn the_factors_of_each_edition_scale_the_light() {
    let text = PLAIN
        .replace("1000 1", "1000 4")
        .replace("1 1 9", "0.5 1.25 9");
    let editions = [
        ("A label", 2.5),
        ("IESNA91", 2.5),
        ("IESNA:LM-63-1995", 2.0),
        ("IES:LM-63-2019", 2.0),
    ];
    for (edition, scale) in editions {
        let profile = read(&text.replace("IESNA:LM-63-2002", edition));
        assert_eq!(profile.peak_candela(), 100.0 * scale, "{edition}");
        assert!(
            (profile.lumens() / read(PLAIN).lumens() - scale).abs() < 1e-5,
            "{edition}"
        );
    }
}

#[test]
fn errors_name_their_cause() {
    let faults = [
        ("TILT=NONE", "", "no TILT= line"),
        ("100 20 0\n", "100 20", "truncated at the intensities"),
        ("100 20 0\n", "100 20,5 0", "line 9: it has more numbers"),
        (
            "100 50",
            "100 fifty",
            "line 8: \"FIFTY\", in the intensities, is not a number",
        ),
        ("100 50", "100 nan", "is not a number"),
        ("1 3 2 1", "1 3 0 1", "the number of horizontal angles is 0"),
        ("1 3 2 1", "1 2.5 2 1", "whole number from 1 to 10000"),
        (
            "1 3 2 1",
            "1 4000000000 2 1",
            "whole number from 1 to 10000",
        ),
        (
            "1 3 2 1",
            "1 10000 10000 1",
            "truncated at the vertical angles",
        ),
        ("1 3 2 1", "1 3 2 4", "photometric type is 4"),
        ("1000 1", "1000 -2", "must be above zero"),
        ("1000 1", "1000 1e38", "too large"),
        (
            "0 45 90",
            "0 90 45",
            "vertical angles must rise, but 45 follows 90",
        ),
        ("0 45 90", "-90 0 90", "allows 0 to 180"),
        ("0 45 90", "0 0 0", "at least two vertical angles"),
        ("\n0 90\n", "\n0 60\n", "from 0 to 60, which is no quarter"),
        ("100 50 0\n100 20", "0 0 0\n0 0", "gives no light"),
    ];
    for (from, to, cause) in faults {
        let message = IesProfile::from_bytes(PLAIN.replace(from, to).as_bytes())
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{to}: {message}");
    }
}

#[test]
fn files_load_by_path_within_a_limit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lamp.ies");
    assert!(
        IesProfile::load(&path)
            .unwrap_err()
            .to_string()
            .contains("lamp.ies")
    );
    std::fs::write(&path, PLAIN).unwrap();
    assert_eq!(IesProfile::load(&path).unwrap().peak_candela(), 100.0);
    std::fs::File::create(&path)
        .unwrap()
        .set_len((16 << 20) + 1)
        .unwrap();
    assert!(
        IesProfile::load(&path)
            .unwrap_err()
            .to_string()
            .ends_with("larger than 16 MiB")
    );
}
