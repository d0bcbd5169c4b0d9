//! Captures reflection probes, by drawing a frame for each of their six faces.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec3};

use super::{
    camera::PlacedCamera,
    frame::{self, Scene, ViewRequest, ViewState},
    indirect::{PROBE_MAP, PlacedProbe},
};
use crate::{
    Camera, Effects, Error, Projection, Settings, ShadowSettings, Target, ToneCurve, Viewport,
    gpu::{Gpu, Recorder, Texture, Workspace},
};

const FACE: u32 = PROBE_MAP.size.y / 2;
/// The near plane, as a share of half the box's shortest side.
const NEAR: f32 = 0.02;
/// How many frames what captures are drawn with outlives the last one.
const PATIENCE: u32 = 60;

#[derive(Default)]
pub(crate) struct Capturer {
    view: Option<FaceView>,
    idle_frames: u32,
}

struct FaceView {
    workspace: Workspace,
    state: ViewState,
    faces: Texture,
}

impl Capturer {
    /// Captures the nearest of the probes that ask for it, with the exposure and background of a
    /// view's camera. Returns how many still wait.
    pub fn capture(
        &mut self,
        gpu: &mut Gpu,
        encoder: &mut wgpu::CommandEncoder,
        scene: &mut Scene,
        request: ViewRequest<'_>,
    ) -> Result<usize, Error> {
        self.idle_frames = self.idle_frames.saturating_add(1);
        self.view.take_if(|_| self.idle_frames > PATIENCE);
        if !request.settings.effects_in_use().reflection_probes {
            return Ok(0);
        }
        let waiting =
            scene
                .indirect
                .reflections
                .probes
                .waiting(gpu, request.camera, &mut scene.warnings);
        let budget = waiting.len().min(request.settings.probe_captures as usize);
        for index in 0..budget {
            puffin::profile_scope!("capture a probe");
            // After an error it is dropped, since it may have planned shadows that it never drew.
            let mut view = self.view.take().map_or_else(|| FaceView::new(gpu), Ok)?;
            view.draw_faces(gpu, encoder, scene, request, &waiting[index])?;
            Recorder::record(gpu, encoder, &mut view.workspace, false, |recorder| {
                scene.indirect.reflections.probes.store(
                    recorder,
                    &waiting[index..],
                    &view.faces.view,
                    request.camera.exposure(),
                )
            })?;
            (self.view, self.idle_frames) = (Some(view), 0);
        }
        Ok(waiting.len() - budget)
    }
}

impl FaceView {
    fn new(gpu: &mut Gpu) -> Result<Self, Error> {
        Ok(Self {
            workspace: Workspace::default(),
            state: ViewState::default(),
            faces: gpu.texture("a probe's faces", PROBE_MAP)?,
        })
    }

    fn draw_faces(
        &mut self,
        gpu: &mut Gpu,
        encoder: &mut wgpu::CommandEncoder,
        scene: &mut Scene,
        request: ViewRequest<'_>,
        probe: &PlacedProbe,
    ) -> Result<(), Error> {
        let settings = &Settings {
            path: request.settings.path,
            cull_occluded: request.settings.cull_occluded,
            levels_of_detail: request.settings.levels_of_detail,
            merge_meshes: request.settings.merge_meshes,
            tone_curve: ToneCurve::None,
            effects: Effects::NONE,
            shadows: ShadowSettings {
                resolution: 4 * FACE,
                ..request.settings.shadows.clone()
            },
            ..Default::default()
        };
        let near = NEAR * Vec3::from(probe.axes.map(|axis| axis.w)).min_element();
        let projection = Projection::Perspective {
            fov_y: FRAC_PI_2,
            near,
            far: f32::INFINITY,
        };
        let component = Camera {
            projection,
            ..request.camera.component
        };
        // `faces_at` in `prefilter.wesl` reads this layout.
        for (column, row) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let back = Vec3::AXES[column] * if row == 0 { -1.0 } else { 1.0 };
            let up = Vec3::AXES[(column + 1) % 3];
            let matrix = Affine3A::from_cols(
                up.cross(back).into(),
                up.into(),
                back.into(),
                probe.center.into(),
            );
            let viewport = Viewport {
                x: column as u32 * FACE,
                y: row * FACE,
                width: FACE,
                height: FACE,
            };
            let camera = &PlacedCamera {
                is_probe: true,
                ..PlacedCamera::placed(probe.key.0, component, matrix, viewport, 1.0)?
            };
            Recorder::record(gpu, encoder, &mut self.workspace, false, |recorder| {
                let request = ViewRequest {
                    camera,
                    settings,
                    is_warm_up: false,
                    ..request
                };
                let face = frame::prepare(recorder, scene, &mut self.state.plans, request)?;
                frame::draw(
                    recorder,
                    &face,
                    &mut self.state.history,
                    None,
                    &Target::from(&self.faces.view),
                    |_, _| {},
                )
            })?;
        }
        // Nobody reads a face's counters, but their buffers are freed only once they are collected.
        self.state.history.collect(&mut crate::Stats::default());
        Ok(())
    }
}
