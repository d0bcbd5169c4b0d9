//! One light of each kind on a checkerboard, to be switched and looked into.

use egui::Key;
use lampwick::{
    AmbientLight, Appearance, DirectionalLight, Hidden, Material, Mesh, Name, Parent, PointLight,
    Shading, SpotLight, Texture, Transform, View,
    glam::{Vec2, Vec3, vec3},
    hecs::{Component, Entity},
};

use super::scene::Scene;
use crate::{
    stage::Stage,
    ui::{Controls, explain},
};

const SQUARES: u32 = 20;
const SQUARE_SIDE: f32 = 1.2;
const WALK_SPEED: f32 = 5.0;
const SPOT_HEIGHT: f32 = 2.2;
const KEYS: [Key; 5] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5];

pub struct FourLights {
    /// In the order of their keys.
    lights: [Entity; 5],
    player: Entity,
    position: Vec3,
    /// From the player's feet to the middle of the spot.
    aim: Vec3,
    frame_seconds: f32,
}

impl FourLights {
    pub fn new(stage: &mut Stage) -> Self {
        stage.place(
            stage.camera,
            Transform::from_xyz(-2.5, 11.5, 14.0).looking_at(vec3(-2.5, 0.0, 2.0)),
        );
        stage.edit_camera(|camera| camera.background = vec3(0.004, 0.005, 0.008));
        let player = spawn_props(stage);

        let ambient = AmbientLight {
            color: vec3(0.8, 0.85, 1.0),
            intensity: 0.06,
        };
        let sun = DirectionalLight {
            color: vec3(1.0, 0.95, 0.85),
            intensity: 0.6,
            ..Default::default()
        };
        let point = |color| PointLight {
            color,
            intensity: 55.0,
            range: 14.0,
            cast_shadows: true,
            ..Default::default()
        };
        let (warm, cool) = (point(vec3(1.0, 0.45, 0.15)), point(vec3(0.2, 0.5, 1.0)));
        let spot = SpotLight {
            intensity: 110.0,
            inner_angle: 0.25,
            outer_angle: 0.4,
            cast_shadows: true,
            ..Default::default()
        };
        let lights = [
            spawn_light(stage, "ambient", Transform::IDENTITY, ambient),
            spawn_light(
                stage,
                "sun",
                Transform::IDENTITY.looking_along(vec3(0.6, -0.8, -0.4)),
                sun,
            ),
            spawn_light(
                stage,
                "warm point",
                Transform::from_xyz(-5.0, 2.5, -1.0),
                warm,
            ),
            spawn_light(
                stage,
                "cool point",
                Transform::from_xyz(5.0, 2.5, -1.0),
                cool,
            ),
            spawn_light(stage, "spot", Transform::IDENTITY, spot),
        ];

        // As children, the bulbs are hidden when their lights are.
        let bulb = stage.assets.add(Mesh::sphere(0.16, 16));
        let glow = stage.assets.add(Material {
            shading: Shading::Unlit,
            albedo: Vec3::ONE,
            ..Default::default()
        });
        for (light, color) in [
            (lights[2], warm.color),
            (lights[3], cool.color),
            (lights[4], spot.color),
        ] {
            let look = Appearance {
                tint: color.lerp(Vec3::ONE, 0.3),
                cast_shadows: false,
                ..Default::default()
            };
            stage
                .world
                .spawn((Transform::IDENTITY, Parent(light), bulb, glow, look));
        }

        let (position, aim) = (vec3(-1.0, 0.0, 7.0), vec3(1.0, 0.0, -3.2));
        let mut scene = Self {
            lights,
            player,
            position,
            aim,
            frame_seconds: 1.0 / 60.0,
        };
        scene.update(stage, &Controls::default(), 0.0);
        scene
    }

    fn sidebar(&self, ui: &mut egui::Ui, stage: &mut Stage, view: &mut View) {
        ui.heading("Four lights");
        ui.label("WASD to walk · mouse to aim");
        ui.separator();
        for (light, key) in self.lights.into_iter().zip(KEYS) {
            let name = stage
                .world
                .get::<&Name>(light)
                .map_or(String::new(), |name| name.0.to_string());
            let mut on = !stage.world.satisfies::<&Hidden>(light);
            let clicked = ui
                .checkbox(&mut on, format!("{}  {name}", key.name()))
                .changed();
            if (clicked || Controls::pressed(ui.ctx(), key))
                && stage.world.remove_one::<Hidden>(light).is_err()
            {
                stage.world.insert_one(light, Hidden).ok();
            }
        }
        ui.separator();
        ui.monospace(format!(
            "player x {:5.1}  z {:5.1}",
            self.position.x, self.position.z
        ));
        ui.monospace(format!("{:.0} frames a second", self.frame_seconds.recip()));
        ui.separator();
        explain::show(ui, &stage.world, view);
    }
}

impl Scene for FourLights {
    fn update(&mut self, stage: &mut Stage, controls: &Controls, seconds: f32) {
        let edge = Vec3::splat(SQUARES as f32 * SQUARE_SIDE / 2.0 - 0.5);
        let step = vec3(controls.walk.x, 0.0, controls.walk.y) * WALK_SPEED * seconds;
        self.position = (self.position + step).clamp(-edge, edge);
        self.aim = controls
            .aim_at_height(0.0)
            .map_or(self.aim, |target| target - self.position);

        let spot = self.position + Vec3::Y * SPOT_HEIGHT + self.aim.normalize_or_zero() * 0.5;
        stage.place(self.player, Transform::from_translation(self.position));
        stage.place(
            self.lights[4],
            Transform::from_translation(spot).looking_at(self.position + self.aim),
        );
    }

    fn ui(&mut self, stage: &mut Stage, view: &mut View, ui: &egui::Context) {
        self.frame_seconds += 0.1 * (ui.input(|input| input.unstable_dt) - self.frame_seconds);
        let sidebar = egui::SidePanel::left("four lights")
            .resizable(false)
            .exact_width(290.0);
        sidebar.show(ui, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| self.sidebar(ui, stage, view))
        });
        explain::ask_about_cursor(ui, view);
    }
}

fn spawn_light(stage: &mut Stage, name: &str, place: Transform, light: impl Component) -> Entity {
    stage.world.spawn((Name(name.into()), place, light))
}

/// The floor, a few shapes to cast shadows, and the player, who is returned.
fn spawn_props(Stage { world, assets, .. }: &mut Stage) -> Entity {
    const TEXELS: u32 = 32;
    let shade = |x: u32, y: u32| {
        if (x / TEXELS + y / TEXELS).is_multiple_of(2) {
            [225; 4]
        } else {
            [135; 4]
        }
    };
    let mut floor = Material {
        albedo: Vec3::ONE,
        roughness: 0.6,
        ..Default::default()
    };
    floor.maps.albedo = Some(
        assets
            .add(Texture::from_fn(SQUARES * TEXELS, SQUARES * TEXELS, shade))
            .into(),
    );
    let board = assets.add(Mesh::plane(Vec2::splat(SQUARES as f32 * SQUARE_SIDE)));
    world.spawn((
        Name("floor".into()),
        Transform::IDENTITY,
        board,
        assets.add(floor),
    ));

    let chalk = assets.add(Material {
        roughness: 0.4,
        ..Default::default()
    });
    for (name, mesh, x, z) in [
        ("ball", Mesh::sphere(1.0, 40), 0.0, -1.0),
        ("box", Mesh::cuboid(Vec3::splat(1.5)), -4.8, 2.4),
        ("cone", Mesh::cone(0.9, 2.0, 32), 4.8, 2.4),
        ("pillar", Mesh::cylinder(0.5, 3.0, 32), -2.4, -4.8),
        ("pillar", Mesh::cylinder(0.5, 3.0, 32), 2.4, -4.8),
    ] {
        world.spawn((
            Name(name.into()),
            Transform::from_xyz(x, -mesh.bounds().min.y, z),
            assets.add(mesh),
            chalk,
        ));
    }

    let player = world.spawn((Transform::IDENTITY,));
    let red = assets.add(Material {
        albedo: vec3(0.8, 0.1, 0.08),
        roughness: 0.3,
        ..Default::default()
    });
    for (mesh, height) in [
        (Mesh::cone(0.45, 1.4, 24), 0.7),
        (Mesh::sphere(0.3, 24), 1.4),
    ] {
        world.spawn((
            Name("player".into()),
            Transform::from_xyz(0.0, height, 0.0),
            Parent(player),
            assets.add(mesh),
            red,
        ));
    }
    player
}
