//! The bytes of a `.bake` file, which `docs/baking.md` specifies. Every later version must still
//! read version 1.

use std::sync::Arc;

use glam::{Affine3A, UVec2, UVec3, Vec2, Vec3};
use half::f16;

use super::{
    Bake,
    BakeError::{self, Damaged},
    lamps::LampMark,
    pieces::Shape,
    sheets::{Instance, Sheet},
};
use crate::scene::{self, BakedLight, ProbeGrid};

/// As in PNG's signature, the odd bytes show up a transfer that took the file for text.
const MAGIC: &[u8; 8] = b"\x89BAKE\r\n\x1a";
/// The second version added tubes and rectangles to the kinds of lamp.
const VERSION: u32 = 2;

const IMAGE: [u8; 4] = *b"IMAG";
const SHEET: [u8; 4] = *b"SHET";
const GRID: [u8; 4] = *b"GRID";
const LAMP: [u8; 4] = *b"LAMP";

impl Bake {
    /// The contents of a `.bake` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer(MAGIC.to_vec());
        out.words(&[VERSION]);
        let BakedLight {
            size,
            scale,
            texels,
            grids,
        } = &*self.light;
        out.chunk(IMAGE, |out| {
            out.words(&size.to_array()).floats(&[*scale]);
            out.0.extend(
                texels
                    .as_flattened()
                    .iter()
                    .flat_map(|channel| channel.to_le_bytes()),
            );
        });
        for Sheet {
            shape,
            corners,
            copies,
        } in &self.sheets
        {
            out.chunk(SHEET, |out| {
                out.words(&[
                    shape.triangles,
                    shape.checksum,
                    shape.sides,
                    copies.len() as u32,
                ]);
                for copy in copies {
                    out.floats(&copy.matrix.to_cols_array())
                        .words(&copy.origin.to_array());
                }
                out.floats(bytemuck::cast_slice(corners));
            });
        }
        for ProbeGrid {
            corner,
            cell,
            counts,
            row,
        } in grids
        {
            out.chunk(GRID, |out| {
                out.floats(&corner.to_array())
                    .floats(&cell.to_array())
                    .words(&counts.to_array())
                    .words(&[*row]);
            });
        }
        for LampMark {
            kind,
            position,
            axis,
        } in &self.lamps
        {
            out.chunk(LAMP, |out| {
                _ = out
                    .words(&[*kind])
                    .floats(&position.to_array())
                    .floats(&axis.to_array())
            });
        }
        out.words(&[crc32fast::hash(&out.0)]);
        out.0
    }

    /// Reads the contents of a `.bake` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BakeError> {
        crate::lfs::refuse_pointer(bytes).map_err(BakeError::Damaged)?;
        let mut file = Reader(bytes.strip_prefix(MAGIC).ok_or(BakeError::NotABake)?);
        let [version] = file.words()?;
        if !(1..=VERSION).contains(&version) {
            return Err(BakeError::Version(version));
        }
        let (chunks, checksum) = file.0.split_last_chunk().ok_or(CUT_SHORT)?;
        let is_whole = crc32fast::hash(&bytes[..bytes.len() - 4]) == u32::from_le_bytes(*checksum);
        require(
            is_whole,
            "its checksum is wrong, so it was cut short or changed",
        )?;

        let mut file = Reader(chunks);
        let (mut image, mut sheets, mut grids, mut lamps) =
            (None, Vec::new(), Vec::new(), Vec::new());
        while !file.0.is_empty() {
            let [tag, length] = file.words()?;
            let mut chunk = Reader(file.bytes(length.into())?);
            match (tag.to_le_bytes(), &image) {
                (IMAGE, None) => image = Some(chunk.image()?),
                (SHEET, Some(image)) => sheets.push(chunk.sheet(image.size)?),
                (GRID, Some(image)) => grids.push(chunk.grid(image.size)?),
                (LAMP, _) => lamps.push(chunk.lamp(version)?),
                ([b'a'..=b'z', ..], _) => continue,
                _ => return Err(Damaged("a chunk is unknown or out of order")),
            }
            require(chunk.0.is_empty(), "a chunk is too long")?;
        }
        require(
            grids.len() <= BakedLight::MOST_GRIDS,
            "it has too many probe grids",
        )?;
        let light = BakedLight {
            grids,
            ..image.ok_or(Damaged("it has no image"))?
        };
        Ok(Self {
            sheets,
            lamps,
            light: Arc::new(light),
        })
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn words(&mut self, words: &[u32]) -> &mut Self {
        self.0
            .extend(words.iter().flat_map(|word| word.to_le_bytes()));
        self
    }

    fn floats(&mut self, floats: &[f32]) -> &mut Self {
        self.words(bytemuck::cast_slice(floats))
    }

    fn chunk(&mut self, tag: [u8; 4], write: impl FnOnce(&mut Self)) {
        let mut body = Self(Vec::new());
        write(&mut body);
        self.words(&[u32::from_le_bytes(tag), body.0.len() as u32])
            .0
            .extend(body.0);
    }
}

const CUT_SHORT: BakeError = Damaged("it is cut short");

fn require(holds: bool, otherwise: &'static str) -> Result<(), BakeError> {
    if holds {
        Ok(())
    } else {
        Err(Damaged(otherwise))
    }
}

/// Lists grow only as their bytes are read, so no count in a file can make it allocate more than
/// the file holds.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: u64) -> Result<&'a [u8], BakeError> {
        usize::try_from(count)
            .ok()
            .and_then(|count| self.0.split_off(..count))
            .ok_or(CUT_SHORT)
    }

    fn words<const N: usize>(&mut self) -> Result<[u32; N], BakeError> {
        let words = self.bytes(4 * N as u64)?.as_chunks().0;
        Ok(std::array::from_fn(|index| {
            u32::from_le_bytes(words[index])
        }))
    }

    fn floats<const N: usize>(&mut self) -> Result<[f32; N], BakeError> {
        let floats = self.words()?.map(f32::from_bits);
        require(
            floats.iter().all(|float| float.is_finite()),
            "a number isn't finite",
        )
        .map(|()| floats)
    }

    fn image(&mut self) -> Result<BakedLight, BakeError> {
        let (size, [scale]) = (UVec2::from(self.words()?), self.floats()?);
        let fits = size.min_element() > 0 && size.max_element() <= BakedLight::MOST_SIDE;
        require(
            fits && scale > 0.0,
            "the image's size or scale is out of range",
        )?;
        let channels = self
            .bytes(8 * u64::from(size.element_product()))?
            .as_chunks()
            .0;
        let texels: Vec<[f16; 4]> = channels
            .as_chunks()
            .0
            .iter()
            .map(|texel| texel.map(f16::from_le_bytes))
            .collect();
        let is_light = |channel: &f16| channel.is_finite() && *channel >= f16::ZERO;
        require(
            texels.as_flattened().iter().all(is_light),
            "a texel is negative or not finite",
        )?;
        Ok(BakedLight {
            size,
            scale,
            texels,
            grids: Vec::new(),
        })
    }

    fn sheet(&mut self, size: UVec2) -> Result<Sheet, BakeError> {
        let [triangles, checksum, sides, copies] = self.words()?;
        require(sides <= 2, "a mesh has more than two sides")?;
        let copy = |_| {
            let (matrix, origin) = (
                Affine3A::from_cols_array(&self.floats()?),
                UVec2::from(self.words()?),
            );
            require(
                origin.cmplt(size).all(),
                "a lightmap lies outside the image",
            )
            .map(|()| Instance { matrix, origin })
        };
        let copies = (0..copies).map(copy).collect::<Result<_, _>>()?;
        let corners = 0..if sides == 0 {
            0
        } else {
            3 * u64::from(triangles)
        };
        let corners = corners
            .map(|_| self.floats().map(Vec2::from))
            .collect::<Result<_, _>>()?;
        Ok(Sheet {
            shape: Shape {
                triangles,
                checksum,
                sides,
            },
            corners,
            copies,
        })
    }

    fn grid(&mut self, size: UVec2) -> Result<ProbeGrid, BakeError> {
        let (corner, cell) = (Vec3::from(self.floats()?), Vec3::from(self.floats()?));
        let (counts, [row]) = (UVec3::from(self.words()?), self.words()?);
        let grid = ProbeGrid {
            corner,
            cell,
            counts,
            row,
        };
        let fits = size.x >= ProbeGrid::TILE && row.saturating_add(grid.rows(size.x)) <= size.y;
        require(
            fits && grid.probes() > 0 && cell.min_element() > 0.0,
            "a probe grid is empty or outside the image",
        )?;
        Ok(grid)
    }

    fn lamp(&mut self, version: u32) -> Result<LampMark, BakeError> {
        let [kind] = self.words()?;
        require(
            kind <= if version == 1 {
                scene::LightType::Spot
            } else {
                scene::LightType::Rectangle
            } as u32,
            "a light is of no known kind",
        )?;
        Ok(LampMark {
            kind,
            position: self.floats()?.into(),
            axis: self.floats()?.into(),
        })
    }
}
