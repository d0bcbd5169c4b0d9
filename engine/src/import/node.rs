//! From what a glTF node holds to the scene's components.

use std::{f32::consts::FRAC_PI_4, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use glam::{Affine3A, Mat3, Mat4, Quat, Vec3};

use super::{
    accessor::Accessor,
    schema::{self, LightKind, Shape},
    source::{Source, Warnings},
};
use crate::scene::{
    Camera, DirectionalLight, PointLight, Projection, SpotLight, Transform, unit_quat,
};

#[derive(Clone, Copy)]
pub(super) enum Light {
    Directional(DirectionalLight),
    Point(PointLight),
    Spot(SpotLight),
}

impl Light {
    pub fn with_shadows(self, cast_shadows: bool) -> Self {
        match self {
            Self::Directional(light) => Self::Directional(DirectionalLight {
                cast_shadows,
                ..light
            }),
            Self::Point(light) => Self::Point(PointLight {
                cast_shadows,
                ..light
            }),
            Self::Spot(light) => Self::Spot(SpotLight {
                cast_shadows,
                ..light
            }),
        }
    }
}

pub(super) fn light(json: &schema::Light) -> Light {
    let (color, intensity) = (
        json.color.map_or(Vec3::ONE, Vec3::from),
        json.intensity.unwrap_or(1.0),
    );
    // Zero isn't allowed, but exporters write it for "no range".
    let range = json
        .range
        .filter(|&range| range > 0.0)
        .unwrap_or(f32::INFINITY);
    let (inner_angle, outer_angle) = (
        json.spot.inner_cone_angle,
        json.spot.outer_cone_angle.unwrap_or(FRAC_PI_4),
    );
    match json.kind {
        LightKind::Directional => Light::Directional(DirectionalLight {
            color,
            intensity,
            ..Default::default()
        }),
        LightKind::Point => Light::Point(PointLight {
            color,
            intensity,
            range,
            ..Default::default()
        }),
        LightKind::Spot => Light::Spot(SpotLight {
            color,
            intensity,
            range,
            inner_angle,
            outer_angle,
            ..Default::default()
        }),
    }
}

pub(super) fn camera(json: &schema::Camera) -> Result<Camera> {
    let projection = match (&json.perspective, &json.orthographic) {
        (Some(lens), _) => Projection::Perspective {
            fov_y: lens.yfov,
            near: lens.znear,
            far: lens.zfar.unwrap_or(f32::INFINITY),
        },
        (_, Some(lens)) => Projection::Orthographic {
            height: 2.0 * lens.ymag.abs(),
            near: lens.znear,
            far: lens.zfar,
        },
        _ => bail!("it is neither perspective nor orthographic"),
    };
    Ok(Camera {
        projection,
        ..Camera::default()
    })
}

pub(super) fn transform(json: &schema::Node, warnings: &Warnings) -> Transform {
    match &json.matrix {
        Some(matrix) => decompose(Mat4::from_cols_array(matrix), warnings),
        None => Transform {
            translation: json.translation.into(),
            rotation: json
                .rotation
                .map_or(Quat::IDENTITY, |rotation| unit_quat(&rotation)),
            scale: json.scale.map_or(Vec3::ONE, Vec3::from),
        },
    }
}

/// The transforms of `EXT_mesh_gpu_instancing`.
pub(super) fn instances(source: &Source, json: &schema::Instancing) -> Result<Vec<Transform>> {
    fn read<const N: usize, T: From<[f32; N]>>(accessor: Option<Accessor>) -> Result<Vec<T>> {
        accessor.map_or(Ok(Vec::new()), |accessor| accessor.vectors(None))
    }
    let open = |name: &'static str, shape| {
        json.attributes
            .get(name)
            .map(|&index| Accessor::open(source, index, &[shape]))
            .transpose()
            .context(name)
    };
    let translations: Vec<Vec3> = read(open("TRANSLATION", Shape::Vec3)?)?;
    let rotations: Vec<[f32; 4]> = read(open("ROTATION", Shape::Vec4)?)?;
    let scales: Vec<Vec3> = read(open("SCALE", Shape::Vec3)?)?;

    let lengths = [translations.len(), rotations.len(), scales.len()];
    let count = lengths.into_iter().fold(1, usize::max);
    ensure!(
        lengths.iter().all(|&length| length == 0 || length == count),
        "their attributes differ in length"
    );
    source.budget.spend(count, size_of::<Transform>())?;
    let instance = |i: usize| Transform {
        translation: translations.get(i).copied().unwrap_or(Vec3::ZERO),
        rotation: rotations
            .get(i)
            .map_or(Quat::IDENTITY, |rotation| unit_quat(rotation)),
        scale: scales.get(i).copied().unwrap_or(Vec3::ONE),
    };
    Ok((0..count).map(instance).collect())
}

pub(super) fn inverse_binds(source: &Source, json: &schema::Skin) -> Result<Arc<[Affine3A]>> {
    let joints = json.joints.len();
    let Some(index) = json.inverse_bind_matrices else {
        return Ok(vec![Affine3A::IDENTITY; joints].into());
    };
    let matrices: Vec<[f32; 16]> = Accessor::open(source, index, &[Shape::Mat4])?.vectors(None)?;
    ensure!(
        matrices.len() >= joints,
        "it has {} inverse bind matrices for {joints} joints",
        matrices.len()
    );
    Ok(matrices[..joints]
        .iter()
        .map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(matrix)))
        .collect())
}

/// Unlike glam's, this also takes apart a matrix that flattens an axis, as files do to hide things.
fn decompose(matrix: Mat4, warnings: &Warnings) -> Transform {
    let linear = Mat3::from_mat4(matrix);
    let [x, y, z] = [0, 1, 2].map(|axis| linear.col(axis).normalize_or_zero());
    let x = x.normalize_or(
        y.cross(z)
            .normalize_or((y + z).normalize_or(Vec3::Y).any_orthonormal_vector()),
    );
    let y = y
        .reject_from_normalized(x)
        .normalize_or(z.cross(x).normalize_or(x.any_orthonormal_vector()));
    let basis = Mat3::from_cols(x, y, x.cross(y));
    let scale = Vec3::from([0, 1, 2].map(|axis| linear.col(axis).dot(basis.col(axis))));
    if !(basis * Mat3::from_diagonal(scale)).abs_diff_eq(linear, 1e-3 * scale.abs().max_element()) {
        warnings.add("a node's matrix has shear, which is dropped");
    }
    Transform {
        translation: matrix.w_axis.truncate(),
        rotation: unit_quat(&Quat::from_mat3(&basis).to_array()),
        scale,
    }
}
