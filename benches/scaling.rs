//! How a frame's time scales with lights, their shape, meshes, shadowed lights and resolution.
//!
//! `cargo bench --bench scaling` runs it all, `-- --quick` takes fewer frames and steps, and any
//! other word picks the sweeps whose name holds it. Each line that it prints after `$` can be run
//! by itself.

/// A sweep's name, the flags for `lampwick bench swarm` that all of its steps share, and those that
/// vary.
type Sweep = (&'static str, &'static str, &'static [&'static str]);

const FULL: [Sweep; 6] = [
    (
        "lights-deferred",
        "--path deferred --shadows none --lights",
        &["1,8,100,1000,10000,100000,1000000"],
    ),
    (
        "lights-forward",
        "--path forward --shadows none --lights",
        &["1,8,100,1000,10000,100000"],
    ),
    (
        "light-shapes",
        "--lights 1000 --shadows none --light-shape",
        &["point", "sphere", "tube", "rect"],
    ),
    (
        "meshes",
        "--lights 256 --shadows sun --meshes",
        &["100", "1000", "10000", "100000"],
    ),
    (
        "shadowed-lights",
        "--shadows all --lights",
        &["1,8,64,1000,10000"],
    ),
    (
        "resolution",
        "--shadows none --size",
        &["640x360", "1280x720", "1920x1080", "3840x2160"],
    ),
];

const QUICK_STEPS: [&[&str]; 6] = [
    &["1,8,1000,100000,1000000"],
    &["1,8,1000"],
    &["rect"],
    &["100", "10000"],
    &["1,64,1000"],
    &["640x360", "1920x1080"],
];

fn main() -> anyhow::Result<()> {
    let (flags, filters): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|word| word.starts_with("--"));
    let is_quick = flags.iter().any(|flag| flag == "--quick");
    for ((name, shared, steps), quick_steps) in FULL.into_iter().zip(QUICK_STEPS) {
        if !filters.is_empty() && !filters.iter().any(|filter| name.contains(filter)) {
            continue;
        }
        let (frames, steps) = if is_quick {
            (5, quick_steps)
        } else {
            (30, steps)
        };
        for step in steps {
            let command = format!("lampwick bench swarm --plain --frames {frames} {shared} {step}");
            println!("\n{name}\n$ {command}\n");
            lampwick_game::run(command.split(' '))?;
        }
    }
    Ok(())
}
