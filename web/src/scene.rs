//! Two balls on a matte floor, under a shadowed sun, a shadowed lamp and a row of twelve small
//! lamps. `expected.py` works out its pixels from the same figures.

use lampwick::{
    glam::*,
    hecs::{Entity, World},
    *,
};

/// All that doesn't depend on the browser.
pub struct Scene {
    pub(crate) world: World,
    pub(crate) assets: Assets,
    pub(crate) view: View,
    lamp: Entity,
    pub(crate) sky: Entity,
}

impl Default for Scene {
    fn default() -> Self {
        let (mut world, mut assets) = (World::new(), Assets::new());
        let matte = assets.add(Material {
            shading: Shading::Lambert,
            albedo: Vec3::splat(0.6),
            ..Default::default()
        });
        world.spawn((
            Transform::IDENTITY,
            assets.add(Mesh::plane(Vec2::splat(60.0))),
            matte,
        ));
        let ball = assets.add(Mesh::sphere(0.7, 32));
        for (x, metallic, albedo) in [
            (-2.0, 0.0, vec3(0.7, 0.1, 0.1)),
            (2.0, 1.0, vec3(0.9, 0.7, 0.3)),
        ] {
            let material = assets.add(Material {
                albedo,
                metallic,
                roughness: 0.35,
                ..Default::default()
            });
            world.spawn((Transform::from_xyz(x, 0.7, 0.0), ball, material));
        }

        world.spawn((AmbientLight {
            intensity: 0.03,
            ..Default::default()
        },));
        let sun = DirectionalLight {
            intensity: 1.0,
            ..Default::default()
        };
        world.spawn((Transform::IDENTITY.looking_along(vec3(0.0, -1.0, 1.5)), sun));
        let lamp = PointLight {
            color: vec3(1.0, 0.7, 0.4),
            intensity: 20.0,
            cast_shadows: true,
            ..Default::default()
        };
        let lamp = world.spawn((Transform::from_xyz(0.0, 2.5, 0.0), lamp));
        for index in 0..12 {
            let light = PointLight {
                color: Vec3::AXES[index % 3],
                intensity: 0.3,
                range: 1.5,
                ..Default::default()
            };
            world.spawn((
                Transform::from_xyz(0.7 * (index as f32 - 5.5), 0.3, 3.0),
                light,
            ));
        }
        let sky = world.spawn((Environment::from(Sky::default()),));
        let camera = world.spawn((
            Transform::from_xyz(0.0, 5.0, 8.0).looking_at(Vec3::Z * 0.5),
            Camera::default(),
        ));
        Self {
            world,
            assets,
            view: View::new(camera),
            lamp,
            sky,
        }
    }
}

impl Scene {
    /// Slides the shadowed lamp towards the camera.
    pub fn move_lamp(&mut self, z: f32) {
        self.world
            .get::<&mut Transform>(self.lamp)
            .expect("the lamp stays")
            .translation
            .z = z;
    }

    /// Puts the contents of a `.glb` file between the balls.
    pub fn add_model(&mut self, bytes: &[u8]) -> Result<(), ImportError> {
        Model::from_bytes(bytes)?
            .add_to(&mut self.assets)
            .spawn(&mut self.world, Transform::IDENTITY);
        Ok(())
    }

    /// Records a frame.
    pub fn draw(
        &mut self,
        renderer: &mut Renderer,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
    ) -> Result<(), Error> {
        renderer.render(&self.world, &self.assets, &mut self.view, encoder, target)
    }
}
