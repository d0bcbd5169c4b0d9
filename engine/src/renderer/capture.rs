//! Captures reflection probes, by drawing a frame for each of their six faces.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec3};

use super::{Renderer, draw};
use crate::{
    Camera, Effects, Error, Placement, Projection, Settings, ShadowSettings, Target, ToneCurve, Viewport,
    frame::{Lens, PlacedProbe, Source},
    gpu::{Image, Recorder, Texture},
    resident::{ProbeAtlas, ReflectionMap, Step, prefilter},
    view::Kept,
};

const FACE: u32 = ReflectionMap::SMALL.y / 2;
/// The near plane, as a share of half the box's shortest side.
const NEAR: f32 = 0.02;
/// How many frames the `Capturer` outlives its last use.
const PATIENCE: u32 = 60;

/// What captures are drawn with. It is kept only while there are any to draw.
pub(super) struct Capturer {
    kept: Kept,
    faces: Texture,
    idle_frames: u32,
}

impl Renderer {
    /// Captures the nearest of the probes that ask for it, with the exposure and background of the source's camera.
    /// Returns how many still wait.
    pub(super) fn capture_probes<T: Placement>(
        &mut self,
        source: &Source<'_, T>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<usize, Error> {
        self.gpu.notice_dropped_frames();
        self.shared.maps.begin_frame(self.gpu.epoch);
        self.capturer.iter_mut().for_each(|capturer| capturer.idle_frames += 1);
        self.capturer.take_if(|capturer| capturer.idle_frames > PATIENCE);
        if !source.settings.effects_in_use().reflection_probes {
            return Ok(0);
        }
        let mut probes = PlacedProbe::all(source.world, source.hierarchy, &mut self.shared.warnings);
        probes.sort_by_cached_key(|probe| probe.rank(source.lens));
        let capacity = ProbeAtlas::capacity(&self.gpu);
        if probes.len() > capacity {
            self.shared.warnings.report(format_args!("only the nearest {capacity} reflection probes are kept"));
            probes.truncate(capacity);
        }
        probes.retain(|probe| !self.shared.maps.probes.keep(probe.key, probe.request));
        // One that is captured again on every frame mustn't keep the others from their first time.
        probes.sort_by_key(|probe| self.shared.maps.probes.captured_on(probe.key));
        let budget = probes.len().min(source.settings.probe_captures as usize);
        for (done, probe) in probes[..budget].iter().enumerate() {
            let new = probes[done..].iter().filter(|probe| !self.shared.maps.probes.captures.contains_key(&probe.key));
            self.capture(probe, new.count(), source, encoder)?;
        }
        Ok(probes.len() - budget)
    }

    /// `new` is how many probes are yet to be given room.
    fn capture<T: Placement>(
        &mut self,
        probe: &PlacedProbe,
        new: usize,
        source: &Source<'_, T>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), Error> {
        puffin::profile_scope!("capture a probe");
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let image = Image::new(ReflectionMap::SMALL, ReflectionMap::FORMAT, usage);
        let (mut kept, faces) = match self.capturer.take() {
            Some(Capturer { kept, faces, .. }) => (kept, faces),
            None => (Kept::default(), self.gpu.texture("a probe's faces", image)?),
        };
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

        let Kept { workspace, plan, passes } = &mut kept;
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
        Recorder::record(&mut self.gpu, encoder, workspace, false, |recorder| {
            let (atlas, map) = (&mut self.shared.maps.probes, recorder.texture("a probe's map", image)?);
            prefilter(recorder, Step::FromFaces, &faces.view, &map)?;
            atlas.reserve(recorder, new)?;
            atlas.insert(recorder, probe.key, probe.request, camera.exposure().recip(), &map);
            Ok(())
        })?;
        self.capturer = Some(Capturer { kept, faces, idle_frames: 0 });
        Ok(())
    }
}
