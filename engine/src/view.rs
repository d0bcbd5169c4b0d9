use glam::{UVec2, UVec4, Vec2, Vec3};
use hecs::Entity;

use crate::{
    Explanation, Ray, Settings, Stats,
    frame::{Batches, Lens, LightBlocks, Objects, ViewUniform, shadows::Shadows},
    gpu::{Mirror, Workspace},
    passes::{cull::Counters, explain::Explainer, volumes::Volumes},
};

/// One camera's picture, and what is kept for it from frame to frame, such as its shadow maps.
///
/// ```
/// use lampwick::{Camera, Transform, View, Viewport, hecs::World};
///
/// let mut world = World::new();
/// let mut left_half = View::new(world.spawn((Transform::IDENTITY, Camera::default())));
/// left_half.settings.viewport = Some(Viewport { x: 0, y: 0, width: 640, height: 720 });
/// ```
pub struct View {
    /// An entity with a [`Camera`](crate::Camera).
    pub camera: Entity,
    /// How it is drawn.
    pub settings: Settings,
    pub(crate) workspace: Workspace,
    pub(crate) kept: Kept,
    explanation: Option<Explanation>,
}

/// A view's state on one renderer.
pub(crate) struct Kept {
    pub lens: Option<Lens>,
    pub objects: Objects,
    pub batches: Batches,
    pub shadows: Shadows,
    pub blocks: LightBlocks,
    pub uniform: Mirror<ViewUniform>,
    pub poses: Mirror<UVec4>,
    /// The lights' records, for the deferred path and for the forward one.
    pub records: [Mirror<UVec4>; 2],
    pub counters: Counters,
    pub explainer: Explainer,
    pub asked: Option<UVec2>,
    pub volumes: Volumes,
    pub stats: Stats,
}

impl Default for Kept {
    fn default() -> Self {
        Self {
            lens: None,
            objects: Objects::default(),
            batches: Batches::default(),
            shadows: Shadows::default(),
            blocks: LightBlocks::default(),
            uniform: Mirror::buffer("the view", wgpu::BufferUsages::UNIFORM),
            poses: Mirror::table("the poses"),
            records: [
                Mirror::buffer("the lights' records", wgpu::BufferUsages::STORAGE),
                Mirror::table("the lights' records"),
            ],
            counters: Counters::default(),
            explainer: Explainer::default(),
            asked: None,
            volumes: Volumes::default(),
            stats: Stats::default(),
        }
    }
}

impl View {
    /// A view through a camera, with default settings. It holds nothing on the device until it is drawn.
    pub fn new(camera: Entity) -> Self {
        Self {
            camera,
            settings: Settings::default(),
            workspace: Workspace::default(),
            kept: Kept::default(),
            explanation: None,
        }
    }

    /// The counters of the last frame.
    pub fn stats(&mut self) -> &Stats {
        self.collect();
        &self.kept.stats
    }

    /// The ray under a point of the target, in pixels from its top left, as of the last frame.
    /// `None` outside the viewport.
    pub fn ray(&self, cursor: Vec2) -> Option<Ray> {
        let lens = self.kept.lens.as_ref().filter(|lens| lens.viewport.contains(cursor))?;
        Some(lens.ray(lens.viewport.place_of(cursor)))
    }

    /// Where a point of the world falls on the target, as of the last frame. `None` behind the camera.
    pub fn project(&self, position: Vec3) -> Option<Vec2> {
        let lens = self.kept.lens.as_ref()?;
        Some(lens.viewport.pixel_of(lens.project(position)?))
    }

    /// Asks why a pixel of the target has its colour on the next frame. Nothing waits for the answer:
    /// [`View::explanation`] has it once the GPU has finished that frame.
    pub fn explain(&mut self, pixel: UVec2) {
        self.kept.asked = Some(pixel);
    }

    /// The latest answer to [`View::explain`] that has arrived.
    pub fn explanation(&mut self) -> Option<&Explanation> {
        self.collect();
        self.explanation.as_ref()
    }

    /// Takes in what the GPU has finished measuring.
    pub(crate) fn collect(&mut self) {
        self.kept.counters.collect(&mut self.kept.stats);
        if let Some(passes) = self.workspace.collect_times() {
            self.kept.stats.passes = passes;
        }
        self.explanation = self.kept.explainer.collect().or(self.explanation.take());
    }
}
