//! A photographer's studio: area lights, a gobo through haze, IES profiles, layers and a custom
//! surface.

mod lamps;
mod layers;
mod set;

use anyhow::Result;
use egui::Key;
use lampwick::{
    Environment, Fog, Handle, Hidden, Material, Panorama, Projection, Scattering, ShadowFilter,
    Transform, View,
    glam::{Quat, Vec3, vec3},
    hecs::Entity,
};
use layers::SET;

use super::scene::Scene;
use crate::{
    stage::Stage,
    ui::{
        Controls,
        orbit::{self, Orbit},
    },
};

/// In radians a second.
const GOBO_SPEED: f32 = 0.08;
const KEYS: [Key; 6] = [
    Key::Num1,
    Key::Num2,
    Key::Num3,
    Key::Num4,
    Key::Num5,
    Key::Num6,
];

pub struct Studio {
    orbit: Orbit,
    time: f32,
    /// The parent of each kind of lamp, which hides them all.
    circuits: [(&'static str, Entity); 6],
    gobo: Entity,
    sculpture: Handle<Material>,
}

impl Studio {
    pub fn new(stage: &mut Stage) -> Result<Self> {
        let sculpture = set::build(stage)?;
        let circuits = [
            "softboxes",
            "tubes",
            "globe",
            "gobo",
            "wall washers",
            "rim light",
        ]
        .map(|name| (name, stage.world.spawn((SET,))));
        let [softboxes, tubes, globe, gobo, washers, rim] = circuits.map(|(_, circuit)| circuit);
        let mut rigger = lamps::Rigger::new(stage);
        rigger.softboxes(softboxes);
        rigger.tubes(tubes);
        rigger.globe(globe);
        rigger.wall_washers(washers)?;
        rigger.rim_light(rim);
        let gobo = rigger.gobo(gobo);

        let scattering = Some(Scattering {
            albedo: Vec3::splat(6.0),
            anisotropy: 0.3,
        });
        let color = vec3(0.5, 0.6, 0.9);
        stage.world.spawn((Fog {
            color,
            density: 0.015,
            ground_density: 0.0,
            scattering,
            ..Default::default()
        },));
        // It stands in for the light that the walls throw back, and gives metal something to show.
        let spill = Panorama::from_fn(32, |direction| {
            vec3(1.0, 1.05, 1.3) * (3.0 * (1.0 + 0.6 * direction.y))
        });
        stage.world.spawn((Environment {
            is_background: false,
            ..spill.into()
        },));

        let orbit = Orbit::through(vec3(0.0, 1.75, 7.4), vec3(0.0, 1.5, 0.0));
        stage.place(stage.camera, orbit.transform());
        let projection = Projection::Perspective {
            fov_y: 0.6,
            near: 0.1,
            far: f32::INFINITY,
        };
        stage.edit_camera(|camera| (camera.projection, camera.ev100) = (projection, 6.0));
        (stage.settings.shadows.filter, stage.adapts_resolution) = (ShadowFilter::Soft, true);
        Ok(Self {
            orbit,
            time: 0.0,
            circuits,
            gobo,
            sculpture,
        })
    }
}

impl Scene for Studio {
    fn update(&mut self, stage: &mut Stage, controls: &Controls, seconds: f32) {
        self.time += seconds;
        self.orbit.steer(stage, controls);
        stage.place(
            self.gobo,
            Transform::IDENTITY.with_rotation(Quat::from_rotation_z(GOBO_SPEED * self.time)),
        );
        if let Some(surface) = stage
            .assets
            .get_mut(self.sculpture)
            .and_then(|material| material.custom.as_mut())
        {
            surface.set("time", self.time);
        }
    }

    fn ui(&mut self, stage: &mut Stage, _: &mut View, ui: &egui::Context) {
        egui::TopBottomPanel::bottom("studio").show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                for ((name, circuit), key) in self.circuits.into_iter().zip(KEYS) {
                    let mut is_on = !stage.world.satisfies::<&Hidden>(circuit);
                    let is_clicked = ui
                        .checkbox(&mut is_on, format!("{} {name}", key.name()))
                        .changed();
                    if (is_clicked || Controls::pressed(ui.ctx(), key))
                        && stage.world.remove_one::<Hidden>(circuit).is_err()
                    {
                        stage.world.insert_one(circuit, Hidden).ok();
                    }
                }
                ui.separator();
                ui.label(orbit::HINT);
            });
        });
    }
}
