//! A glTF file, given whatever it lacks for a good picture.

mod framing;
mod lighting;
mod moving;

use std::{path::Path, time::Duration};

use anyhow::Result;
pub use framing::bounds;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lampwick::{
    AmbientOcclusion, Animator, Model, ModelCameras, Transform, View, glam::Vec3, hecs::Entity,
};
pub use moving::mark_movable;

use super::scene::{BENCH_STEP, Scene, Wishes};
use crate::{
    stage::Stage,
    ui::{
        Controls,
        orbit::{self, Orbit},
    },
};

const BACKGROUND: Vec3 = Vec3::new(0.08, 0.085, 0.1);
/// A model may be of any size, so SSAO reaches this share of its radius.
const OCCLUSION_SHARE: f32 = 0.15;

pub struct Viewer {
    root: Entity,
    /// The camera that the mouse steers. The file's own is used until the mouse does.
    free_camera: Entity,
    /// `None` while the file's camera is in use.
    orbit: Option<Orbit>,
    clips: Vec<String>,
    /// `None` until time first passes, so that the file stays at rest.
    clip: Option<usize>,
    paused: bool,
    /// Whether the nodes that a benchmark moves have been found.
    marked: bool,
    /// Whether a benchmark plays the first clip.
    is_animated: bool,
}

impl Viewer {
    pub fn load(stage: &mut Stage, path: &Path, wishes: &Wishes) -> Result<Self> {
        let prefab = read(path)?.add_to(&mut stage.assets);
        let root = prefab.spawn(&mut stage.world, Transform::IDENTITY);
        let clips = prefab.clips().iter().enumerate();
        let clips = clips
            .map(|(index, clip)| {
                if clip.name.is_empty() {
                    format!("clip {index}")
                } else {
                    clip.name.clone()
                }
            })
            .collect();

        if wishes.animate {
            show_first_clip(stage, root, 0.0);
        }

        let free_camera = stage.camera;
        let own_camera = stage
            .world
            .get::<&ModelCameras>(root)
            .ok()
            .and_then(|cameras| cameras.0.first().copied());
        stage.camera = own_camera.unwrap_or(free_camera);
        let orbit = own_camera
            .is_none()
            .then(|| framing::frame(stage, wishes.aspect));
        if !wishes.plain {
            stage.edit_camera(|camera| camera.background = BACKGROUND);
            lighting::complete(stage, wishes.has_panorama);
            let radius = OCCLUSION_SHARE * bounds(stage).half().length();
            stage.settings.effects.ambient_occlusion = Some(AmbientOcclusion {
                radius,
                ..Default::default()
            });
        }
        Ok(Self {
            root,
            free_camera,
            orbit,
            clips,
            clip: None,
            paused: false,
            marked: false,
            is_animated: wishes.animate,
        })
    }

    fn play(&mut self, stage: &mut Stage, clip: usize) {
        self.clip = Some(clip);
        stage.edit(self.root, |animator: &mut Animator| {
            animator.play(clip);
            animator.looping = true;
        });
    }
}

impl Scene for Viewer {
    fn update(&mut self, stage: &mut Stage, controls: &Controls, seconds: f32) {
        if self.clip.is_none() && !self.clips.is_empty() {
            self.play(stage, 0);
        }
        if self.clip.is_some() && !self.paused {
            lampwick::animate(&mut stage.world, seconds);
        }
        if self.orbit.is_none() && Orbit::is_steered_by(controls) {
            self.orbit = Some(framing::take_over(stage, self.free_camera));
        }
        if let Some(orbit) = &mut self.orbit {
            orbit.steer(stage, controls);
        }
    }

    fn ui(&mut self, stage: &mut Stage, _: &mut View, ui: &egui::Context) {
        egui::TopBottomPanel::bottom("viewer").show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                if let Some(mut clip) = self.clip {
                    let clips = egui::ComboBox::from_id_salt("clip");
                    if clips
                        .show_index(ui, &mut clip, self.clips.len(), |index| &self.clips[index])
                        .changed()
                    {
                        self.play(stage, clip);
                    }
                    ui.checkbox(&mut self.paused, "pause");
                    ui.separator();
                }
                ui.label(orbit::HINT);
            });
        });
    }

    fn bench_frame(&mut self, stage: &mut Stage, frame: u32) {
        if !std::mem::replace(&mut self.marked, true) {
            moving::mark(&mut stage.world);
        }
        moving::place(stage, frame);
        if self.is_animated {
            show_first_clip(stage, self.root, frame as f32 * BENCH_STEP);
        }
    }
}

/// Past its end, the clip holds its last pose.
fn show_first_clip(stage: &mut Stage, root: Entity, seconds: f32) {
    stage.edit(root, |animator: &mut Animator| {
        animator.play(0);
        (animator.time, animator.looping) = (seconds, false);
    });
    lampwick::animate(&mut stage.world, 0.0);
}

/// Loads the file, with a progress bar if that takes long.
fn read(path: &Path) -> Result<Model> {
    let progress = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template(
            "{spinner} loading {msg} {wide_bar} {percent}%",
        )?)
        .with_message(path.display().to_string())
        .with_finish(ProgressFinish::AndClear);
    progress.enable_steady_tick(Duration::from_millis(150));
    let model = Model::load_with_progress(path, |done, all| {
        progress.set_length(all as u64);
        progress.set_position(done as u64);
    })?;
    drop(progress);
    for warning in model.warnings() {
        log::warn!("{warning}");
    }
    Ok(model)
}
