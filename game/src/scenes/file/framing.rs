//! Where to look from.

use std::collections::HashMap;

use lampwick::{
    Aabb, Camera, Handle, Mesh, Projection, Skin,
    glam::{Affine3A, BVec3, Vec3, Vec3Swizzles, vec2},
    hecs::Entity,
    world_matrices, world_matrix,
};

use crate::{stage::Stage, ui::orbit::Orbit};

const FOV_Y: f32 = 0.6;
/// The share of the picture that the model's box may fill.
const FILL: f32 = 0.94;

/// Puts the stage's camera where it sees the whole model, from the front.
pub fn frame(stage: &mut Stage, aspect: f32) -> Orbit {
    let bounds = bounds(stage);
    let half = bounds.half();
    // Something flat, such as a chart or a map, is seen nearly face on.
    let (yaw, pitch) = match half.to_array().map(|side| side < 0.15 * half.max_element()) {
        [_, _, true] => (0.1, 0.08),
        [_, true, _] => (0.1, 0.9),
        [true, _, _] => (1.2, 0.2),
        _ => (0.5, 0.3),
    };
    let mut orbit = Orbit {
        target: bounds.center(),
        yaw,
        pitch,
        distance: 0.0,
    };

    let (to_view, slopes) = (
        orbit.transform().rotation.inverse(),
        vec2(aspect, 1.0) * (FOV_Y / 2.0).tan() * FILL,
    );
    let corners = (0..8).map(|i| {
        to_view * Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), half, -half)
    });
    orbit.distance = corners
        .map(|at| at.z + (at.xy().abs() / slopes).max_element())
        .fold(0.0, f32::max);

    let projection = Projection::Perspective {
        fov_y: FOV_Y,
        near: orbit.distance / 100.0,
        far: f32::INFINITY,
    };
    stage.edit_camera(|camera| camera.projection = projection);
    stage.place(stage.camera, orbit.transform());
    orbit
}

/// Swaps the file's camera for a free one in the same place, which circles the middle of what it
/// sees.
pub fn take_over(stage: &mut Stage, free_camera: Entity) -> Orbit {
    let matrix = world_matrix(&stage.world, stage.camera).unwrap_or_default();
    let (eye, forward) = (
        Vec3::from(matrix.translation),
        matrix
            .transform_vector3(Vec3::NEG_Z)
            .normalize_or(Vec3::NEG_Z),
    );
    let bounds = bounds(stage);
    let distance = (bounds.center() - eye)
        .dot(forward)
        .max(bounds.half().length() / 10.0);

    let own = stage
        .world
        .get::<&Camera>(stage.camera)
        .map(|camera| *camera)
        .unwrap_or_default();
    stage.camera = free_camera;
    stage.edit_camera(|camera| {
        *camera = own;
        if let Projection::Perspective { far, .. } = &mut camera.projection {
            *far = f32::INFINITY;
        }
    });
    Orbit::through(eye, eye + forward * distance)
}

/// The box around every mesh. If that has no size, a metre's cube.
pub fn bounds(Stage { world, assets, .. }: &Stage) -> Aabb {
    let matrices = world_matrices(world);
    let matrix_of = |entity| matrices(entity).unwrap_or_default();
    let mut at_rest = HashMap::new();
    let mut all = Aabb::EMPTY;
    for (entity, &handle, skin) in &mut world.query::<(Entity, &Handle<Mesh>, Option<&Skin>)>() {
        let Some(mesh) = assets.get(handle).filter(|mesh| !mesh.positions.is_empty()) else {
            continue;
        };
        all = all.union(match skin {
            Some(skin) if !mesh.joints.is_empty() => skinned_bounds(mesh, skin, matrix_of),
            _ => {
                let own = at_rest.entry(handle).or_insert_with(|| mesh.bounds());
                own.transformed(&matrix_of(entity))
            }
        });
    }
    if all.half().length().is_normal() {
        return all;
    }
    Aabb::around(
        if all.center().is_finite() {
            all.center()
        } else {
            Vec3::ZERO
        },
        Vec3::splat(0.5),
    )
}

/// Each vertex follows the joint that moves it most, which is near enough to frame by.
fn skinned_bounds(mesh: &Mesh, skin: &Skin, matrix_of: impl Fn(Entity) -> Affine3A) -> Aabb {
    let joints = skin.joints.iter().zip(skin.inverse_binds.iter());
    let bends: Vec<Affine3A> = joints
        .map(|(&joint, &bind)| matrix_of(joint) * bind)
        .collect();
    let vertices = mesh.positions.iter().zip(&mesh.joints).zip(&mesh.weights);
    Aabb::of(vertices.filter_map(|((&position, joints), weights)| {
        Some(
            bends
                .get(usize::from(joints[weights.max_position()]))?
                .transform_point3(position),
        )
    }))
}
