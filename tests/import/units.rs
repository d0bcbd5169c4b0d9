//! Kelvin and lumens.

use std::f64::consts::{PI, TAU};

use lampwick::{
    PointLight, RectLight, SpotLight, TubeLight,
    glam::{Vec3, vec2, vec3},
    kelvin,
};

/// IEC 61966-2-1.
fn xyz(color: Vec3) -> Vec3 {
    let rows = [
        vec3(0.4124, 0.3576, 0.1805),
        vec3(0.2126, 0.7152, 0.0722),
        vec3(0.0193, 0.1192, 0.9505),
    ];
    rows.map(|row| row.dot(color)).into()
}

#[test]
fn temperatures_lie_on_the_planckian_locus() {
    // Robertson's (1968) table: reciprocal megakelvin, and CIE 1960 u and v.
    let locus = [
        (50.0, 0.18388, 0.27709),
        (70.0, 0.18611, 0.28342),
        (100.0, 0.19032, 0.29326),
        (150.0, 0.19962, 0.30921),
        (200.0, 0.21142, 0.32312),
        (250.0, 0.22511, 0.33439),
        (350.0, 0.25591, 0.34951),
        (425.0, 0.28039, 0.35577),
        (500.0, 0.30505, 0.35907),
    ];
    for (mired, u, v) in locus {
        let xyz = xyz(kelvin(1e6 / mired));
        let found = vec2(4.0 * xyz.x, 6.0 * xyz.y) / xyz.dot(vec3(1.0, 15.0, 3.0));
        // The fit was made for up to 15,000 K.
        let tolerance = if mired < 1e6 / 15_000.0 { 6e-4 } else { 2e-4 };
        assert!(
            found.distance(vec2(u, v)) < tolerance,
            "{} K: {found}",
            1e6 / mired
        );
    }
}

#[test]
fn every_temperature_has_a_luminance_of_one() {
    for temperature in [
        -5.0,
        0.0,
        1000.0,
        1500.0,
        2700.0,
        6500.0,
        40_000.0,
        f32::INFINITY,
    ] {
        let color = kelvin(temperature);
        assert!(
            color.min_element() >= 0.0 && (xyz(color).y - 1.0).abs() < 1e-5,
            "{temperature} K: {color}"
        );
    }
}

/// Over the sphere, of candela that depend on the angle from an axis.
#[track_caller]
fn assert_gives(lumens: f64, candela: impl Fn(f64) -> f64) {
    let step = PI / 50_000.0;
    let angles = (0..50_000).map(|ring| (f64::from(ring) + 0.5) * step);
    let found: f64 = angles
        .map(|angle| candela(angle) * TAU * angle.sin() * step)
        .sum();
    assert!((found / lumens - 1.0).abs() < 1e-3, "{found} lm");
}

#[test]
fn lights_give_the_lumens_that_they_were_made_with() {
    let point = PointLight::default().with_lumens(800.0);
    assert_gives(800.0, |_| point.intensity.into());
    let rect = RectLight::default().with_lumens(800.0);
    assert_gives(800.0, |angle| {
        f64::from(rect.intensity) * angle.cos().max(0.0)
    });
    let tube = TubeLight::default().with_lumens(800.0);
    assert_gives(800.0, |angle| f64::from(tube.intensity) * angle.sin());
    assert!(
        vec3(point.lumens(), rect.lumens(), tube.lumens()).abs_diff_eq(Vec3::splat(800.0), 1e-3)
    );

    for (inner_angle, outer_angle) in [
        (0.5, 0.8),
        (0.0, 1.5),
        (0.7, 0.7),
        (0.9, 0.4),
        (0.0, 0.03),
        (2.0, 3.0),
    ] {
        let spot = SpotLight {
            inner_angle,
            outer_angle,
            ..Default::default()
        }
        .with_lumens(800.0);
        let [inner, outer] = [inner_angle, outer_angle].map(|angle| f64::from(angle).cos());
        let ramp = |angle: f64| ((angle.cos() - outer) / (inner - outer).max(1e-3)).clamp(0.0, 1.0);
        assert_gives(800.0, |angle| {
            f64::from(spot.intensity) * ramp(angle).powi(2)
        });
        assert!((spot.lumens() - 800.0).abs() < 1e-3);
    }
    let shut = SpotLight {
        inner_angle: 0.0,
        outer_angle: 0.0,
        ..Default::default()
    };
    assert_eq!(shut.with_lumens(800.0).intensity, 0.0);
}
