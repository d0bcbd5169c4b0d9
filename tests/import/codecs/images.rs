use bytemuck::cast_slice;
use image::ImageFormat;

use crate::import::builder::*;

pub const ETC1S_FILE: &[u8] = include_bytes!("files/etc1s.ktx2");
pub const UASTC_FILE: &[u8] = include_bytes!("files/uastc-alpha-zstd.ktx2");

const COLOR: [u8; 4] = [200, 100, 50, 128];

#[test]
fn png_and_jpeg_become_rgba() {
    assert_eq!(
        Gltf::with_image(&image(ImageFormat::Png, COLOR))
            .spawn()
            .albedo_pixels(),
        [COLOR; 2]
    );
    let pixel = Gltf::with_image(&image(ImageFormat::Jpeg, COLOR))
        .spawn()
        .albedo_pixels()[1];
    assert!(
        pixel
            .iter()
            .zip([200, 100, 50, 255])
            .all(|(found, wanted)| found.abs_diff(wanted) <= 3),
        "{pixel:?}"
    );
}

/// A KTX2 file that holds one UASTC block of a solid colour, and claims this size.
pub fn ktx2(side: u32) -> Vec<u8> {
    let header = [0, 1, side, side, 0, 0, 1, 1, 0];
    let index = [104, 44, 0, 0, 0, 0, 0, 0];
    let level = [160, 0, 16, 0, 16, 0];
    let format = [
        44,
        0,
        40 << 16 | 2,
        0x02_01_a6,
        0x03_03,
        16,
        0,
        0x03_7f_00_00,
        0,
        0,
        u32::MAX,
        0,
        0,
        0,
    ];
    // Five bits select the solid mode, and the colour follows.
    let block = 0x17 | u128::from(u32::from_le_bytes(COLOR)) << 5;
    let words = [&header[..], &index, &level, &format].concat();
    [
        b"\xABKTX 20\xBB\r\n\x1A\n",
        cast_slice(&words),
        &block.to_le_bytes(),
    ]
    .concat()
}

#[test]
fn webp_and_ktx2_are_preferred_to_their_fallback() {
    let images = [
        ("EXT_texture_webp", image(ImageFormat::WebP, COLOR), 2),
        ("KHR_texture_basisu", ktx2(4), 16),
    ];
    for (extension, bytes, pixels) in images {
        let mut file = Gltf::with_image(&image(ImageFormat::Png, [0; 4]))
            .with("/extensionsRequired", [extension]);
        let source = file.texture(&bytes);
        file.set(
            &format!("/textures/0/extensions/{extension}/source"),
            source,
        );
        assert_eq!(file.spawn().albedo_pixels(), vec![COLOR; pixels]);
    }
}

/// The pixel that `make/formulas.mjs` gave the encoder.
fn ramps(x: i32, y: i32) -> [i32; 4] {
    let stripe = if (x + y) % 4 < 2 { 48 } else { 0 };
    let square = (x / 8 + y / 8) % 2;
    [
        20 + 3 * x + stripe,
        180 - 4 * y + stripe,
        30 + 150 * square + stripe,
        255 - 2 * x - 3 * y,
    ]
}

/// How far ETC1S may move a channel, of 255. A block has one hue, of five bits a channel: the ramps
/// run 6 from its middle, rounding adds 4, and the steps of brightness and the shared codebook
/// about as much again.
const ETC1S_LOSS: i32 = 20;
/// A UASTC block's colours lie on a line, which the ramps leave by up to 6. Rounding along it adds
/// about as much again.
const UASTC_LOSS: i32 = 12;

/// The pixels must be within `loss` of the formula, and their colours exactly those of the
/// reference decoder's PNG.
#[track_caller]
fn assert_is_ramps(ktx2: &[u8], reference: &[u8], has_alpha: bool, loss: i32) {
    let scene = Gltf::with_image(ktx2).spawn();
    let texture = scene
        .assets
        .get(scene.material().maps.albedo.unwrap().texture)
        .unwrap();
    let reference = image::load_from_memory(reference).unwrap().into_rgb8();
    assert_eq!((texture.width(), texture.height()), (48, 32));
    for (pixel, (x, y, colors)) in texture.pixels().iter().zip(reference.enumerate_pixels()) {
        assert_eq!(pixel[..3], colors.0, "at {x}, {y}");
        let expected = ramps(x as i32, y as i32);
        let is_near =
            |channel: usize| (i32::from(pixel[channel]) - expected[channel]).abs() <= loss;
        let is_alpha_right = if has_alpha {
            is_near(3)
        } else {
            pixel[3] == 255
        };
        assert!(
            (0..3).all(is_near) && is_alpha_right,
            "{pixel:?} at {x}, {y} should be {expected:?}"
        );
    }
}

#[test]
fn etc1s_is_decoded() {
    assert_is_ramps(
        ETC1S_FILE,
        include_bytes!("files/etc1s.png"),
        false,
        ETC1S_LOSS,
    );
    assert_is_ramps(
        include_bytes!("files/etc1s-alpha.ktx2"),
        include_bytes!("files/etc1s-alpha.png"),
        true,
        ETC1S_LOSS,
    );
}

#[test]
fn uastc_is_decoded() {
    assert_is_ramps(
        include_bytes!("files/uastc.ktx2"),
        include_bytes!("files/uastc.png"),
        false,
        UASTC_LOSS,
    );
    assert_is_ramps(
        UASTC_FILE,
        include_bytes!("files/uastc-alpha-zstd.png"),
        true,
        UASTC_LOSS,
    );
}
