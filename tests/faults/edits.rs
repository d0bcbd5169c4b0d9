//! Whatever a world has been through, its picture depends only on how it is now.

use lampwick::{AmbientLight, Assets, Camera, View, hecs::World};

use super::editor::{Editor, sway};
use crate::render::rig::*;

/// Has the renderer let go of every light and asset, by showing it a world that has none.
fn wipe_renderer(rig: &mut Rig) {
    let mut world = World::new();
    let mut view = rig.twin();
    view.camera = world.spawn((Camera::default(),));
    draw(&mut rig.gpu, &world, &Assets::new(), &mut view, rig.size).unwrap();
}

/// Edits worlds at random, and has `expected` draw what the view with their history should show.
fn check_history(
    seeds: std::ops::Range<u64>,
    set_up: fn(&mut Rig),
    expected: fn(&mut Rig, &mut View, u32) -> Picture,
) {
    for seed in seeds {
        let mut rig = Rig::new();
        rig.shrink();
        set_up(&mut rig);
        rig.floor(Default::default());
        rig.world.spawn((AmbientLight::default(),));
        let shader = sway(&mut rig);
        let (mut editor, mut companion, mut story) =
            (Editor::new(&mut rig, shader, seed), rig.twin(), Vec::new());
        for step in 0..60 {
            story.push(editor.edit(&mut rig));
            // Cascades change their size after a count of frames, in which a dropped one counts too.
            if story.ends_with(&["drop an encoder"]) {
                expected(&mut rig, &mut companion, 0);
            }
            rig.draw()
                .assert_same(&expected(&mut rig, &mut companion, step), (seed, &story));
        }
        editor.clear(&mut rig);
        rig.draw()
            .assert_same(&expected(&mut rig, &mut companion, 0), (seed, "cleared"));
    }
}

#[test]
fn a_view_with_a_history_shows_what_a_fresh_one_does() {
    // History does choose the size of a shadow map and the fit of a cascade. Here there is only one
    // choice.
    let set_up = |rig: &mut Rig| {
        (
            rig.view.settings.shadows.resolution,
            rig.view.settings.shadows.directional,
        ) = (32, false)
    };
    check_history(0..3, set_up, |rig, _, step| {
        if step % 6 == 5 {
            wipe_renderer(rig);
        }
        rig.draw_view(&mut rig.twin())
    });
}

#[test]
fn a_view_that_caches_and_culls_shows_what_one_that_does_neither_does() {
    check_history(
        8..11,
        |_| {},
        |rig, companion, _| {
            companion.settings = rig.view.settings.clone();
            (
                companion.settings.shadows.cache,
                companion.settings.cull_lights,
            ) = (false, false);
            rig.draw_view(companion)
        },
    );
}
