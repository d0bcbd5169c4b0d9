//! Captures reflection probes, by drawing a frame for each of their six faces.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec3};

use super::{Renderer, draw};
use crate::{
    Camera, Effects, Error, Placement, Projection, Settings, ShadowSettings, Target, ToneCurve, Viewport,
    frame::{Lens, PlacedProbe, Source},
    gpu::{Image, Recorder},
    resident::ReflectionMap,
    view::Kept,
};

const FACE: u32 = ReflectionMap::SMALL.y / 2;
/// The near plane, as a share of half the box's shortest side.
const NEAR: f32 = 0.02;

impl Renderer {
    /// Captures the probes that ask for it, with the exposure and background of the source's camera.
    pub(super) fn capture_probes<T: Placement>(
        &mut self,
        source: &Source<'_, T>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), Error> {
        self.gpu.notice_dropped_frames();
        self.shared.maps.begin_frame(self.gpu.epoch);
        if !source.settings.effects_in_use().reflection_probes {
            return Ok(());
        }
        let mut probes = PlacedProbe::all(source.world, source.hierarchy, &mut self.shared.warnings);
        probes.retain(|probe| !self.shared.maps.keep_probe(probe.key));
        probes.iter().try_for_each(|probe| self.capture(probe, source, encoder))
    }

    fn capture<T: Placement>(
        &mut self,
        probe: &PlacedProbe,
        source: &Source<'_, T>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), Error> {
        puffin::profile_scope!("capture a probe");
        let image = Image::new(ReflectionMap::SMALL, ReflectionMap::FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let faces = self.gpu.texture("a probe's faces", image)?;
        let settings = &Settings {
            path: source.settings.path,
            tone_curve: ToneCurve::None,
            effects: Effects::NONE,
            shadows: ShadowSettings { resolution: 4 * FACE, ..source.settings.shadows.clone() },
            ..Default::default()
        };
        let near = NEAR * Vec3::from(probe.axes.map(|axis| axis.w)).min_element();
        let projection = Projection::Perspective { fov_y: FRAC_PI_2, near, far: f32::INFINITY };
        let camera = Camera { projection, ..source.lens.camera };

        let Kept { workspace, plan, passes, .. } = &mut Kept::default();
        // `faces_at` in `prefilter.wesl` reads this layout.
        for (column, row) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let back = Vec3::AXES[column] * if row == 0 { -1.0 } else { 1.0 };
            let up = Vec3::AXES[(column + 1) % 3];
            let matrix = Affine3A::from_cols(up.cross(back).into(), up.into(), back.into(), probe.center.into());
            let viewport = Viewport { x: column as u32 * FACE, y: row * FACE, width: FACE, height: FACE };
            let lens = &Lens { is_probe: true, ..Lens::placed(probe.key.0, camera, matrix, viewport, 1.0)? };
            Recorder::record(&mut self.gpu, encoder, workspace, false, |recorder| {
                let frame = plan.prepare(
                    recorder,
                    &Source { lens, settings, is_rehearsal: false, ..*source },
                    &mut self.shared,
                )?;
                draw(recorder, &frame, passes, &Target::from(&faces.view), |_, _| {})
            })?;
        }
        self.shared.maps.add_probe(&mut self.gpu, probe.key, faces, camera.exposure())
    }
}
