use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{UVec2, Vec2, Vec3};
use hecs::Entity;

use crate::{
    Explanation, Ray, Settings, Stats,
    gpu::Workspace,
    render::{PlacedCamera, frame::ViewState},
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
    pub(crate) placed: Option<PlacedCamera>,
    pub(crate) kept: Arc<Mutex<Kept>>,
    pub(crate) stats: Stats,
    pub(crate) asked: Option<UVec2>,
    explanation: Option<Explanation>,
}

/// What belongs to the renderer that last drew the view, and goes when that does.
#[derive(Default)]
pub(crate) struct Kept {
    pub workspace: Workspace,
    pub state: ViewState,
}

impl Kept {
    pub fn lock(kept: &Mutex<Self>) -> MutexGuard<'_, Self> {
        kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl View {
    /// A view through a camera, with default settings. It holds nothing on the device until it is
    /// drawn.
    pub fn new(camera: Entity) -> Self {
        Self {
            camera,
            settings: Settings::default(),
            placed: None,
            asked: None,
            kept: Arc::default(),
            stats: Stats::default(),
            explanation: None,
        }
    }

    /// The counters of the last frame.
    pub fn stats(&mut self) -> &Stats {
        self.collect();
        &self.stats
    }

    /// The ray under a point of the target, in pixels from its top left, as of the last frame.
    /// `None` outside the viewport.
    pub fn ray(&self, cursor: Vec2) -> Option<Ray> {
        let camera = self
            .placed
            .as_ref()
            .filter(|camera| camera.viewport.contains(cursor))?;
        Some(camera.ray(camera.viewport.place_of(cursor)))
    }

    /// Where a point of the world falls on the target, as of the last frame. `None` behind the
    /// camera.
    pub fn project(&self, position: Vec3) -> Option<Vec2> {
        let camera = self.placed.as_ref()?;
        Some(camera.viewport.pixel_of(camera.project(position)?))
    }

    /// Asks why a pixel of the target has its colour on the next frame. Nothing waits for the
    /// answer: [`View::explanation`] has it once the GPU has finished that frame.
    pub fn explain(&mut self, pixel: UVec2) {
        self.asked = Some(pixel);
    }

    /// The latest answer to [`View::explain`] that has arrived.
    pub fn explanation(&mut self) -> Option<&Explanation> {
        self.collect();
        self.explanation.as_ref()
    }

    /// Takes in what the GPU has finished measuring.
    pub(crate) fn collect(&mut self) {
        let Kept { workspace, state } = &mut *Kept::lock(&self.kept);
        if let Some(passes) = workspace.collect_times() {
            self.stats.passes = passes;
        }
        self.explanation = state
            .history
            .collect(&mut self.stats)
            .or(self.explanation.take());
    }
}
