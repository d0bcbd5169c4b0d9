//! Surface shaders: what they draw, the shadows that they cast, and how they change.

use lampwick::{
    AlphaMode, AmbientLight, CustomSurface, Handle, Maps, Material, Mesh, MorphTarget,
    MorphWeights, Parameter, PointLight, RenderPath, Sampler, Skin, SurfaceShader, Texture,
    Transform,
    glam::{Quat, Vec2, Vec3, Vec4, vec2, vec3, vec4},
    hecs::Entity,
    wgpu,
};
use lampwick_shaders::{MaterialKey, UserShader};

use super::{rig::*, scenery::*};

/// A shader with these declarations, whose `surface` makes these changes to `out`.
pub fn shading(declarations: &str, changes: &str) -> String {
    format!(
        "{declarations}\nfn surface(at: Fragment, base: Surface) -> Surface {{ var out = base; {changes} return out; }}"
    )
}

/// Likewise for `displace`.
pub fn displacing(declarations: &str, changes: &str) -> String {
    format!(
        "{declarations}\nfn displace(at: Vertex) -> Vertex {{ var out = at; {changes} return out; }}"
    )
}

impl Rig {
    /// Gives an entity's material a shader.
    pub fn customize(&mut self, entity: Entity, source: &str) -> &mut CustomSurface {
        let shader = self
            .assets
            .add(SurfaceShader::new("test.wgsl", source).unwrap_or_else(|error| panic!("{error}")));
        self.material(entity)
            .custom
            .insert(CustomSurface::new(shader))
    }

    fn custom(&mut self, entity: Entity) -> &mut CustomSurface {
        self.material(entity).custom.as_mut().unwrap()
    }

    fn reload(&mut self, shader: Handle<SurfaceShader>, source: &str) {
        *self.assets.get_mut(shader).unwrap() = SurfaceShader::new("test.wgsl", source).unwrap();
    }

    fn light_with_shadows(&mut self) {
        self.floor(Material::default());
        self.sun(vec3(0.4, -1.0, 0.3));
        self.world.spawn((
            Transform::from_xyz(-2.0, 4.0, 2.0),
            PointLight {
                cast_shadows: true,
                ..Default::default()
            },
        ));
        self.world.spawn((AmbientLight::default(),));
    }
}

#[track_caller]
fn assert_alike(found: [Picture; 3], expected: &[Picture; 3], share: f32) {
    for (way, (found, expected)) in found.iter().zip(expected).enumerate() {
        let unlike = found.share_unlike(expected, 0.02);
        assert!(
            unlike <= share && expected.mean() > 0.0,
            "{unlike} of the pixels differ in way {way}"
        );
    }
}

#[test]
fn a_custom_surface_is_lit_and_explained_as_the_material_that_it_describes() {
    let albedo = vec3(0.9, 0.4, 0.2);
    for alpha_mode in [AlphaMode::Opaque, AlphaMode::Blend] {
        let mut rig = Rig::new();
        rig.light_with_shadows();
        let plain = Material {
            alpha_mode,
            ..Default::default()
        };
        let described = Material {
            albedo,
            opacity: 0.7,
            metallic: 0.6,
            roughness: 0.3,
            occlusion: 0.4,
            emission: Vec3::Z,
            ..plain.clone()
        };
        let ball = rig.add(
            Mesh::sphere(2.0, 24),
            described,
            Transform::from_xyz(0.0, 1.0, 0.0),
        );
        let expected = rig.draw_every_way();

        *rig.material(ball) = plain;
        let source = shading(
            "var<uniform> color: vec4f; var<uniform> finish: vec2f; var<uniform> glow: vec3f; var<uniform> open: f32;",
            "out = Surface(color.rgb, color.a, finish.x, finish.y, 3.0 * at.normal, glow, open);",
        );
        let custom = rig.customize(ball, &source);
        custom
            .set("color", albedo.extend(0.7))
            .set("finish", vec2(0.6, 0.3))
            .set("glow", Vec3::Z)
            .set("open", 0.4);
        assert_alike(rig.draw_every_way(), &expected, 0.0);
        if alpha_mode == AlphaMode::Opaque {
            rig.view.explain(rig.size / 2);
            rig.draw();
            let surface = rig.view.explanation().unwrap().surface.unwrap();
            assert_eq!(surface.entity, ball);
            assert_near(surface.albedo, albedo, 0.01);
        }
    }
}

#[test]
fn a_shader_is_given_the_geometry_that_the_manual_lists() {
    let mut rig = Rig::overhead(4.0);
    let mut mesh = Mesh::plane(Vec2::splat(8.0));
    mesh.colors = vec![vec4(0.1, 0.2, 0.3, 1.0); 4];
    let turn = Quat::from_rotation_x(0.3);
    let tile = rig.add(
        mesh,
        unlit(Vec3::ONE),
        Transform::from_xyz(1.0, 2.0, 0.5).with_rotation(turn),
    );
    let fields = "array(at.position, at.normal, at.local, vec3f(at.uv, 0.0), at.color.rgb, at.to_eye, base.albedo)";
    rig.customize(
        tile,
        &shading(
            "var<uniform> field: f32;",
            &format!("var all = {fields}; out.albedo = 2.0 + all[u32(field)];"),
        ),
    );

    // The middle pixel looks down the Y axis.
    let position = Vec3::Y * (2.0 + 0.5 * 0.3_f32.tan());
    let local = turn.inverse() * (position - vec3(1.0, 2.0, 0.5));
    let (uv, color) = (
        vec3(local.x / 8.0 + 0.5, local.z / 8.0 + 0.5, 0.0),
        vec3(0.1, 0.2, 0.3),
    );
    for (field, value) in [position, turn * Vec3::Y, local, uv, color, Vec3::Y, color]
        .into_iter()
        .enumerate()
    {
        rig.custom(tile).set("field", field as f32);
        rig.draw_every_way()
            .iter()
            .for_each(|picture| assert_near(picture.center(), 2.0 + value, 0.002));
    }
}

#[test]
fn displaced_meshes_look_and_cast_as_if_they_had_been_moved() {
    let mut rig = Rig::new();
    rig.light_with_shadows();
    let (shift, size) = (vec3(30.0, 0.5, 0.0), vec3(1.0, 2.0, -1.5));
    let place = |x| {
        Transform::from_xyz(x, 1.5, 0.0)
            .with_rotation(Quat::from_rotation_z(0.4))
            .with_scale(size)
    };
    let [rigid, joint] = [
        rig.add(Mesh::cuboid(Vec3::ONE), Material::default(), place(-1.5)),
        rig.world.spawn((place(1.5),)),
    ];
    let mut mesh = Mesh::cuboid(Vec3::ONE);
    (mesh.joints, mesh.weights) = (vec![[0; 4]; 24], vec![Vec4::X; 24]);
    mesh.morph_targets = vec![MorphTarget {
        positions: vec![Vec3::Z; 24],
        ..Default::default()
    }];
    let puppet = rig.add(mesh, Material::default(), Transform::IDENTITY);
    let pose = (
        Skin {
            joints: [joint].into(),
            inverse_binds: [].into(),
        },
        MorphWeights(vec![0.5]),
    );
    rig.world.insert(puppet, pose).unwrap();
    // Its instances in a shadow map are shorter than theirs.
    rig.block(vec3(0.0, 0.5, 2.0), Vec3::ONE);
    let expected = rig.draw_every_way();

    // At rest they are far out of view, and of the lamp's range.
    for (entity, mover) in [(rigid, rigid), (puppet, joint)] {
        rig.get::<Transform>(mover).translation -= shift;
        let source = displacing(
            "var<uniform> shift: vec3f;",
            "if at.position.x < -20.0 { out.position += shift; }",
        );
        rig.customize(entity, &source).set("shift", shift).reach = 31.0;
    }
    // Looser bounds give the maps other texels, so shadows' edges differ a little.
    assert_alike(rig.draw_every_way(), &expected, 0.008);
    rig.view.explain(rig.pixel_of(place(-1.5).translation));
    rig.draw();
    assert_eq!(
        rig.view.explanation().unwrap().surface.unwrap().entity,
        rigid
    );
}

/// A white floor under a sun that throws the shadow of a roof, two metres up, two metres along X.
fn roofed(material: Material) -> (Rig, Entity) {
    let mut rig = Rig::overhead(10.0);
    rig.floor(Material {
        albedo: Vec3::splat(0.5_f32.sqrt()),
        ..white_matte()
    });
    rig.sun(vec3(1.0, -1.0, 0.0));
    let roof = rig.add(
        Mesh::plane(vec2(1.0, 4.0)),
        material,
        Transform::from_xyz(0.0, 2.0, 0.0),
    );
    (rig, roof)
}

const LIT: f32 = 0.5;

#[test]
fn a_move_is_cut_short_at_the_reach_and_its_cached_shadow_follows() {
    let (mut rig, roof) = roofed(unlit(Vec3::ONE));
    rig.customize(
        roof,
        &displacing("var<uniform> shift: f32;", "out.position.x += shift;"),
    )
    .reach = 2.0;
    for (shift, moved) in [(0.0, 0.0), (1.5, 1.5), (-100.0, -2.0), (-1.0, -1.0)] {
        rig.custom(roof).set("shift", shift);
        let at = |x: f32| Vec3::X * (x + moved);
        rig.assert_shows(&[
            (at(-1.0), LIT),
            (at(0.0), 1.0),
            (at(1.0), LIT),
            (at(2.0), 0.0),
            (at(3.0), LIT),
        ]);
        let (cached, mut afresh) = (rig.draw(), rig.twin());
        assert_eq!(rig.stats().shadow_views_drawn, 0);
        cached.assert_same(&rig.draw_view(&mut afresh), shift);
    }
}

#[test]
fn holes_that_a_shader_cuts_are_in_its_shadow_too() {
    let by_opacity = "out.opacity = f32(at.position.z * side > 0.0);";
    let by_discard = "out.opacity = 0.0; if at.local.z * side < 0.0 { discard; }";
    for (alpha_mode, cut) in [
        (AlphaMode::Mask(0.5), by_opacity),
        (AlphaMode::Blend, by_opacity),
        (AlphaMode::Opaque, by_discard),
    ] {
        let (mut rig, roof) = roofed(Material {
            alpha_mode,
            ..unlit(Vec3::ONE)
        });
        rig.customize(roof, &shading("var<uniform> side: f32;", cut));
        for side in [1.0, -1.0] {
            rig.custom(roof).set("side", side);
            let at = |x, z| vec3(x, 0.0, z * side);
            rig.assert_shows(&[
                (at(0.0, 1.0), 1.0),
                (at(2.0, 1.0), 0.0),
                (at(0.0, -1.0), LIT),
                (at(2.0, -1.0), LIT),
            ]);
        }
    }
}

/// It discards where `local.x` is negative, in every kind of block, and has names that could be
/// mistaken for ours.
const DISCARDING: &str = "
    fn kept(x: f32) -> f32 { if x < -0.9 { discard; } else { return 1.0; } }
    fn surface(at: Fragment, base: Surface) -> Surface {
        var out = base;
        let discarded0 = kept(at.local.x); // discard;
        let no_discard = discarded0;
        switch i32(at.local.x < -0.6) { case 1 { discard; } default {} }
        loop { continuing { if at.local.x < -0.3 { discard ; } break if true; } }
        for (var i = 0; i < 1; i++) { if at.local.x < 0.0 { { discard; } } }
        out.albedo *= no_discard;
        out.roughness += length(fwidth(out.normal));
        return out;
    }";

#[test]
fn a_discard_leaves_the_pixels_beside_it_as_they_were() {
    let mut rig = Rig::new();
    rig.view.settings.effects.smooth_highlights = true;
    rig.light_with_shadows();
    let material = Material {
        alpha_mode: AlphaMode::Mask(0.5),
        roughness: 0.2,
        ..Default::default()
    };
    let ball = rig.add(
        Mesh::sphere(2.0, 24),
        material,
        Transform::from_xyz(0.0, 1.0, 0.0),
    );
    let by_opacity =
        "out.opacity = f32(at.local.x >= 0.0); out.roughness += length(fwidth(out.normal));";
    rig.customize(ball, &shading("", by_opacity));
    let expected = rig.draw_every_way();
    rig.material(ball).alpha_mode = AlphaMode::Opaque;
    rig.customize(ball, DISCARDING);
    assert_alike(rig.draw_every_way(), &expected, 0.0);
}

/// A software driver may run a discarded pixel on, where a GPU wouldn't. So this reads the shader.
#[test]
fn a_discard_is_put_off_until_no_derivative_is_left_to_take() {
    let compile = |source| {
        let variant = MaterialKey::CUSTOM | MaterialKey::SMOOTH_HIGHLIGHTS;
        UserShader::new("test.wgsl", source)
            .unwrap()
            .compile("gbuffer", variant.into())
            .unwrap()
    };
    let wgsl = compile(DISCARDING);
    assert_eq!(wgsl.matches(" discard;").count(), 1);
    let functions: Vec<_> = wgsl.split("\nfn ").collect();
    let with = |words: &str| {
        functions
            .iter()
            .find(|function| function.contains(words))
            .unwrap()
    };
    let (_, after) = with("discard_if_asked();")
        .split_once("discard_if_asked();")
        .unwrap();
    assert!(
        with(" discard;").contains("discard_if_asked() {")
            && after.trim_start().starts_with("return ")
    );
    assert!(!compile(&shading("", "")).contains(" discard;"));
}

#[test]
fn textures_are_read_in_their_colour_space_by_both_functions_beside_a_materials_maps() {
    let mut rig = Rig::overhead(10.0);
    let grey = rig.assets.add(Texture::from_fn(1, 1, |_, _| [128; 4]));
    let maps = Maps {
        albedo: Some(grey.into()),
        ..Default::default()
    };
    let tile = rig.add(
        Mesh::plane(Vec2::ONE),
        Material {
            maps,
            ..unlit(Vec3::ONE)
        },
        Transform::IDENTITY,
    );
    let declarations = ["paint", "data", "unset"].map(|name| {
        format!("var {name}: texture_2d<f32>; @group(7) @binding(0) var {name}_sampler: sampler;")
    });
    let source = shading(
        &displacing(
            &declarations.concat(),
            "out.position.x += 4.0 * textureSampleLevel(data, data_sampler, at.uv, 0.0).r;",
        ),
        "out.albedo = vec3f(textureSample(paint, paint_sampler, at.uv).r + base.albedo.r,
            textureLoad(data, vec2u(), 0).r, textureSample(unset, unset_sampler, at.uv).r);",
    );
    let custom = rig.customize(tile, &source);
    custom.set("paint", Parameter::ColorTexture(grey, Sampler::default()));
    custom
        .set("data", Parameter::DataTexture(grey, Sampler::default()))
        .reach = 5.0;
    for code in [128, 230] {
        rig.assets
            .get_mut(grey)
            .unwrap()
            .pixels_mut()
            .fill([code; 4]);
        let stored = f32::from(code) / 255.0;
        let linear = ((stored + 0.055) / 1.055).powf(2.4);
        for picture in rig.draw_every_way() {
            assert_near(
                picture.at(rig.pixel_of(Vec3::X * 4.0 * stored)),
                vec3(2.0 * linear, stored, 1.0),
                0.01,
            );
        }
    }
    assert_eq!(
        rig.warnings_with("has no texture for `unset` in test.wgsl"),
        1
    );
}

#[test]
fn the_most_textures_and_parameters_fit_beside_every_map_and_light() {
    let mut rig = Rig::new();
    rig.light_with_shadows();
    let white = rig.assets.add(Texture::from_fn(1, 1, |_, _| [255; 4]));
    let map = Some(white.into());
    let maps = Maps {
        albedo: map,
        emission: map,
        occlusion: map,
        specular: map,
        specular_color: map,
        ..Default::default()
    };
    let ball = rig.add(
        Mesh::sphere(2.0, 16),
        Material {
            maps,
            ..Default::default()
        },
        Transform::IDENTITY,
    );
    let expected = rig.draw_every_way();

    let textures = (0..8).map(|n| {
        (
            format!("var t{n}: texture_2d<f32>; var t{n}_sampler: sampler;"),
            format!("out.albedo *= textureSample(t{n}, t{n}_sampler, at.uv).r;"),
        )
    });
    let numbers = (0..32).map(|n| {
        (
            format!("var<uniform> p{n}: f32;"),
            format!("out.albedo *= f32(p{n} == {n}.0);"),
        )
    });
    let (declarations, changes): (String, String) = textures.chain(numbers).unzip();
    let custom = rig.customize(ball, &shading(&declarations, &changes));
    (0..8).for_each(|n| {
        _ = custom.set(
            &format!("t{n}"),
            Parameter::DataTexture(white, Sampler::default()),
        )
    });
    (0..32).for_each(|n| _ = custom.set(&format!("p{n}"), n as f32));
    assert_alike(rig.draw_every_way(), &expected, 0.001);
}

#[test]
fn changing_a_number_is_cheap_and_each_frame_of_a_submit_sees_its_own() {
    let (mut rig, roof) = roofed(unlit(Vec3::ONE));
    rig.customize(
        roof,
        &shading("var<uniform> time: f32;", "out.albedo *= time;"),
    );
    rig.draw();
    let targets = [(); 3].map(|()| rig.gpu.target(rig.size, wgpu::TextureFormat::Rgba16Float));
    let mut encoder = rig.gpu.encoder();
    for (time, target) in [1.0, 2.0, 3.0].into_iter().zip(&targets) {
        rig.custom(roof).set("time", time);
        rig.gpu
            .renderer
            .render(&rig.world, &rig.assets, &mut rig.view, &mut encoder, target)
            .unwrap();
    }
    rig.gpu.queue.submit([encoder.finish()]);
    for (time, target) in [1.0, 2.0, 3.0].into_iter().zip(&targets) {
        assert_eq!(
            rig.gpu.read(rig.gpu.encoder(), target).center(),
            Vec3::splat(time)
        );
    }

    rig.custom(roof).set("time", 4.0);
    rig.draw();
    let stats = rig.stats();
    assert_eq!(
        (
            stats.resources_created,
            stats.pipelines_compiled,
            stats.shadow_views_drawn
        ),
        (0, 0, 0)
    );
    assert!(stats.bytes_uploaded < 1024);

    rig.custom(roof).set("time", 5.0);
    let mut dropped = rig.gpu.encoder();
    rig.gpu
        .renderer
        .render(
            &rig.world,
            &rig.assets,
            &mut rig.view,
            &mut dropped,
            &targets[0],
        )
        .unwrap();
    drop(dropped);
    assert_eq!(rig.draw().center(), Vec3::splat(5.0));
}

#[test]
fn a_new_version_replaces_the_old_with_its_shadow_and_its_pipelines() {
    let (mut rig, roof) = roofed(unlit(Vec3::ONE));
    let shader = rig.customize(roof, &displacing("", "")).shader;
    let mut kept = Vec::new();
    for shift in [-0.9, 0.0, 0.9] {
        rig.reload(
            shader,
            &displacing("", &format!("out.position.x += {shift:?};")),
        );
        let picture = rig.draw();
        assert_eq!(
            [0.0, 2.0].map(|x| picture.at(rig.pixel_of(Vec3::X * (x + shift))).x),
            [1.0, 0.0]
        );
        rig.draw();
        kept.push(rig.stats().pipelines);
    }
    assert_eq!(kept, [kept[0]; 3]);
    rig.assets.remove(shader);
    assert_eq!(rig.draw().center(), Vec3::ONE);
    assert_eq!(rig.warnings_with("does without its surface shader"), 1);
}

#[test]
fn a_version_that_the_device_refuses_leaves_the_last_good_one_drawing() {
    let mut rig = Rig::overhead(4.0);
    rig.view.settings.path = RenderPath::Forward;
    let tile = rig.floor(unlit(Vec3::X));
    let two_samplers = shading(
        "var a: texture_2d<f32>; var a_sampler: sampler; var b: texture_2d<f32>; var b_sampler: sampler;",
        "out.albedo = textureSample(a, a_sampler, at.uv).rgb + textureSample(a, b_sampler, at.uv).rgb;",
    );
    let shader = rig.customize(tile, &two_samplers).shader;
    let is_opengl = webgl().device.adapter_info().backend == wgpu::Backend::Gl;
    let unless_refused = |fallback| {
        if is_opengl {
            fallback
        } else {
            Vec3::splat(2.0)
        }
    };
    assert_eq!(
        [rig.draw().center(), rig.draw_on_webgl().center()],
        [Vec3::splat(2.0), unless_refused(Vec3::X)]
    );

    rig.reload(shader, &shading("", "out.albedo = vec3f(0.0, 1.0, 0.0);"));
    assert_eq!(rig.draw_on_webgl().center(), Vec3::Y);
    rig.reload(shader, &two_samplers);
    assert_eq!(rig.draw_on_webgl().center(), unless_refused(Vec3::Y));
    let is_told = webgl()
        .renderer
        .warnings()
        .iter()
        .any(|warning| warning.contains("test.wgsl, which the device refused"));
    assert_eq!(is_told, is_opengl);
}

#[test]
fn results_that_are_not_finite_are_replaced_and_spoil_nothing() {
    for alpha_mode in [AlphaMode::Opaque, AlphaMode::Blend] {
        let mut rig = Rig::new();
        rig.view.settings.effects = Default::default();
        rig.light_with_shadows();
        let material = Material {
            alpha_mode,
            opacity: 0.8,
            ..Default::default()
        };
        let block = rig.add(
            Mesh::cuboid(Vec3::splat(2.0)),
            material,
            Transform::from_xyz(0.0, 1.0, 0.0),
        );
        let source = shading(
            &displacing(
                "var<uniform> ratio: vec2f; fn junk() -> f32 { return ratio.x / ratio.y; }",
                "out.position += junk(); out.normal += junk();",
            ),
            "let j = junk(); out = Surface(base.albedo + j, base.opacity + j, base.metallic + j, base.roughness + j,
                base.normal + j, base.emission + j, base.occlusion + j);",
        );
        rig.customize(block, &source).set("ratio", Vec2::Y);
        let expected = rig.draw_every_way();
        for ratio in [Vec2::ZERO, Vec2::X, Vec2::NEG_X] {
            rig.custom(block).set("ratio", ratio);
            assert_alike(rig.draw_every_way(), &expected, 0.0);
        }
        for huge in [3e38, -3e38] {
            rig.custom(block).set("ratio", vec2(huge, 1.0));
            assert!(
                rig.draw_every_way()
                    .iter()
                    .flat_map(|picture| &picture.pixels)
                    .all(|pixel| pixel.is_finite())
            );
        }
    }
}

#[test]
fn a_shader_may_use_our_names_and_shadow_built_in_ones() {
    let mut rig = Rig::new();
    rig.light_with_shadows();
    let ball = rig.add(
        Mesh::sphere(2.0, 16),
        Material {
            roughness: 0.1,
            ..Default::default()
        },
        Transform::IDENTITY,
    );
    let expected = rig.draw_every_way();
    let declarations = "\u{feff}struct Varyings { user: f32 }\r\n var<uniform> material: f32; var<private> view: Varyings;
        const LEAST_ROUGHNESS = 9.0; alias Material = f32; var<uniform> vertex: f32; var<uniform> at: f32; const hooks = 1.0;
        fn saturate(x: Material) -> f32 { return x + 7.0; } fn fragment() -> f32 { return saturate(view.user) - 6.0; }";
    rig.customize(
        ball,
        &shading(declarations, "out.albedo *= fragment() * material * hooks;"),
    )
    .set("material", 1.0);
    assert_alike(rig.draw_every_way(), &expected, 0.0);
}

#[test]
fn faulty_parameters_are_reported_and_taken_for_zero() {
    let mut rig = Rig::overhead(4.0);
    let tile = rig.floor(unlit(Vec3::ONE));
    let custom = rig.customize(
        tile,
        &shading(
            "var<uniform> speed: f32; var<uniform> wind: vec2f;",
            "out.albedo += speed + wind.x;",
        ),
    );
    custom
        .set("sped", 1.0)
        .set("wind", 1.0)
        .set("speed", f32::NAN)
        .reach = f32::NAN;
    assert_eq!(rig.draw().center(), Vec3::ONE);
    for words in [
        "`sped`, and test.wgsl has no",
        "`wind`, and test.wgsl has no",
        "`speed` to a value that isn't finite",
        "has a reach",
    ] {
        assert_eq!(rig.warnings_with(words), 1, "{words}");
    }
}

#[test]
fn the_rest_of_the_language_keeps_its_meaning() {
    let mut rig = Rig::overhead(4.0);
    let tile = rig.floor(unlit(Vec3::ONE));
    let declarations = "
        diagnostic(off, derivative_uniformity);
        const_assert 1 < 2;
        const STEPS = array<i32, 3>(0X10, -2, 0x3i);
        struct Pair { @size(16) a: f32, b: mat2x2<f32>, }
        var<private> calls = 1u;
        @must_use fn half(x: f32) -> f32 { calls++; return x * 05e-1f; }
        fn grow(x: ptr<function, f32>) { *x += 1. / 4.; }
        fn größe(n: i32) -> f32 { switch n { case 1, 2 { return 1f; } case 3, default: { return .5; } } }";
    let changes = "
        var sum = 0.0;
        var i = 0;
        loop {
            if i == 1 { continue; }
            sum += f32(STEPS[i]);
            continuing { i++; break if i >= 3; }
        }
        while sum > 18.5 { sum -= 1e0; }
        grow(&sum);
        _ = half(0.0);
        let half = half(sum - (2.0 - 1.0) - -(-1.0));
        let pair = Pair(größe(7), mat2x2(1.0, 2.0, 3.0, 4.0));
        out.albedo = vec3(half, pair.a * pair.b[1].x, f32((calls << 2u) ^ ~0xfffffffeu));";
    rig.customize(tile, &shading(declarations, changes));
    // The sum goes 16, 19, 18 and 18.25, and `calls` ends at 3.
    rig.draw_every_way()
        .iter()
        .for_each(|picture| assert_eq!(picture.center(), vec3(8.125, 1.5, 13.0)));
}
