//! `lampwick check`, on sound drivers and on one that is made faulty.

use crate::support::Folder;

fn lines_with<'a>(report: &'a str, verdict: &str) -> Vec<&'a str> {
    report
        .lines()
        .filter(|line| line.starts_with(verdict))
        .collect()
}

#[test]
fn every_feature_passes_on_both_paths() {
    let report = Folder::new().run("check");
    for heading in ["adapter", "driver", "limits"] {
        assert_eq!(lines_with(&report, heading).len(), 1, "{report}");
    }
    let count = |words| {
        lines_with(&report, "ok")
            .iter()
            .filter(|line| line.contains(words))
            .count()
    };
    // Only the deferred path has a glow in fog.
    assert!(
        count("both paths") >= 20 && count("deferred") == count("forward") + 1,
        "{report}"
    );
    assert_eq!(count("ms a frame"), 4, "{report}");
}

#[cfg(target_os = "linux")]
#[test]
fn every_feature_passes_on_opengl() {
    let output = Folder::new()
        .command("check")
        .env("WGPU_BACKEND", "gl")
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && lines_with(&report, "driver    Gl").len() == 1,
        "{report}"
    );
    assert!(
        lines_with(&report, "ok")
            .iter()
            .filter(|line| line.contains("forward"))
            .count()
            >= 20,
        "{report}"
    );
}

/// `LP_PERF=no_blend` has Mesa's software driver leave blending out.
#[cfg(target_os = "linux")]
#[test]
fn a_driver_that_does_not_blend_fails_that_check_alone() {
    let faulty = [("WGPU_ADAPTER_NAME", "llvmpipe"), ("LP_PERF", "no_blend")];
    let output = Folder::new()
        .command("check lights blending")
        .envs(faulty)
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1), "{report}");
    let failures = lines_with(&report, "FAILED");
    assert_eq!(
        (failures.len(), lines_with(&report, "ok     lights").len()),
        (2, 3),
        "{report}"
    );
    assert!(
        failures
            .iter()
            .all(|line| line.contains("blending") && line.contains("should be")),
        "{report}"
    );
}
