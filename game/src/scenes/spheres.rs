//! The four material classes, side by side under the same lights.

use lampwick::{
    AmbientLight, DirectionalLight, Material, Mesh, Name, PointLight, Projection, Shading,
    Transform, View,
    glam::{Vec2, Vec3, vec3},
};

use super::scene::Scene;
use crate::{
    stage::Stage,
    ui::{
        Controls,
        orbit::{self, Orbit},
    },
};

const CLASSES: [(&str, Shading); 4] = [
    ("Unlit", Shading::Unlit),
    ("Lambert", Shading::Lambert),
    (
        "Phong",
        Shading::BlinnPhong {
            specular: Vec3::splat(0.12),
            shininess: 48.0,
        },
    ),
    ("PBR", Shading::Pbr),
];

pub struct Spheres {
    orbit: Orbit,
}

impl Spheres {
    pub fn new(stage: &mut Stage) -> Self {
        let Stage { world, assets, .. } = stage;
        let ball = assets.add(Mesh::sphere(1.0, 64));
        for (index, (name, shading)) in CLASSES.into_iter().enumerate() {
            let material = Material {
                shading,
                albedo: vec3(0.8, 0.25, 0.08),
                roughness: 0.3,
                ..Default::default()
            };
            world.spawn((
                Name(name.into()),
                Transform::from_translation(center(index)),
                ball,
                assets.add(material),
            ));
        }

        let slate = Material {
            shading: Shading::Lambert,
            albedo: vec3(0.09, 0.1, 0.12),
            ..Default::default()
        };
        world.spawn((
            Transform::from_xyz(0.0, -0.01, 0.0),
            assets.add(Mesh::plane(Vec2::splat(16.0))),
            assets.add(slate),
        ));
        let lines = Material {
            shading: Shading::Unlit,
            albedo: vec3(0.2, 0.22, 0.26),
            ..Default::default()
        };
        world.spawn((
            Transform::IDENTITY,
            assets.add(Mesh::grid(16.0, 16)),
            assets.add(lines),
        ));

        let sun = DirectionalLight {
            color: vec3(1.0, 0.96, 0.9),
            ..Default::default()
        };
        let rim = PointLight {
            color: vec3(0.5, 0.7, 1.0),
            intensity: 150.0,
            range: 30.0,
            ..Default::default()
        };
        world.spawn((
            Name("sun".into()),
            Transform::IDENTITY.looking_along(vec3(0.6, -0.7, -0.5)),
            sun,
        ));
        world.spawn((Name("rim".into()), Transform::from_xyz(8.0, 5.0, -2.0), rim));
        world.spawn((AmbientLight::default(),));

        let orbit = Orbit::through(vec3(0.0, 5.0, 11.0), vec3(0.0, 0.8, 0.0));
        stage.place(stage.camera, orbit.transform());
        let projection = Projection::Perspective {
            fov_y: 0.55,
            near: 0.1,
            far: f32::INFINITY,
        };
        stage.edit_camera(|camera| {
            (camera.projection, camera.background) = (projection, vec3(0.045, 0.05, 0.06))
        });
        Self { orbit }
    }
}

impl Scene for Spheres {
    fn update(&mut self, stage: &mut Stage, controls: &Controls, _: f32) {
        self.orbit.steer(stage, controls);
    }

    fn ui(&mut self, _: &mut Stage, view: &mut View, ui: &egui::Context) {
        let painter = ui.layer_painter(egui::LayerId::background());
        for (index, (name, _)) in CLASSES.into_iter().enumerate() {
            if let Some(pixel) = view.project(center(index) + Vec3::Y * 1.3) {
                let at = egui::pos2(pixel.x, pixel.y) / ui.pixels_per_point();
                painter.text(
                    at,
                    egui::Align2::CENTER_BOTTOM,
                    name,
                    egui::FontId::proportional(20.0),
                    egui::Color32::WHITE,
                );
            }
        }
        egui::TopBottomPanel::bottom("spheres").show(ui, |ui| ui.label(orbit::HINT));
    }
}

fn center(index: usize) -> Vec3 {
    vec3(2.6 * (index as f32 - 1.5), 1.0, 0.0)
}
