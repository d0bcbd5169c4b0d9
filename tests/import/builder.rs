//! Writes glTF files in memory, and spawns them.

use std::io::Cursor;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytemuck::{Pod, cast_slice};
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use lampwick::{
    Assets, Handle, Map, Material, Mesh, Model, Name, Parent, Prefab, Transform,
    glam::Vec3,
    hecs::{Component, Entity, World},
};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

pub const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// A file with this JSON, to which the version and the buffer are added.
    pub fn new(mut json: Value) -> Self {
        json["asset"] = json!({"version": "2.0"});
        json["buffers"] = json!([{"byteLength": 0}]);
        Self {
            json,
            binary: Vec::new(),
        }
    }

    /// Takes a `.glb` file apart, to be edited.
    pub fn from_glb(glb: &[u8]) -> Self {
        let (json, rest) =
            glb[20..].split_at(bytemuck::pod_read_unaligned::<u32>(&glb[12..16]) as usize);
        Self {
            json: serde_json::from_slice(json).unwrap(),
            binary: rest[8..].to_vec(),
        }
    }

    /// One node, called "node", that draws accessor 0 with material 0.
    pub fn with_positions(positions: &[Vec3]) -> Self {
        let mut file = Self::new(json!({
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "node", "mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}, "material": 0}]}],
            "materials": [{}],
        }));
        file.attribute("POSITION", F32, "VEC3", positions);
        file
    }

    pub fn triangle() -> Self {
        Self::with_positions(&TRIANGLE)
    }

    /// A triangle whose albedo is this image.
    pub fn with_image(image: &[u8]) -> Self {
        let mut file = Self::triangle();
        let texture = file.texture(image);
        file.with(
            "/materials/0/pbrMetallicRoughness/baseColorTexture/index",
            texture,
        )
    }

    /// Sets the value at a JSON pointer, and makes the objects on the way to it.
    pub fn set(&mut self, pointer: &str, value: impl Into<Value>) {
        let place = pointer
            .split('/')
            .skip(1)
            .fold(&mut self.json, |json, key| match key.parse::<usize>() {
                Ok(index) => &mut json[index],
                Err(_) => &mut json[key],
            });
        *place = value.into();
    }

    pub fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        self.set(pointer, value);
        self
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self
            .json
            .as_object_mut()
            .unwrap()
            .entry(list)
            .or_insert(json!([]))
            .as_array_mut()
            .unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.set("/buffers/0/byteLength", self.binary.len());
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Pod>(&mut self, component: u32, shape: &str, elements: &[T]) -> usize {
        let view = self.view(cast_slice(elements));
        let json = json!({"bufferView": view, "componentType": component, "type": shape, "count": elements.len()});
        self.push("accessors", json)
    }

    /// Gives the first primitive an attribute, and returns its accessor.
    pub fn attribute<T: Pod>(
        &mut self,
        name: &str,
        component: u32,
        shape: &str,
        elements: &[T],
    ) -> &mut Value {
        let accessor = self.accessor(component, shape, elements);
        self.primitive()["attributes"][name] = accessor.into();
        &mut self.json["accessors"][accessor]
    }

    pub fn with_indices<T: Pod>(mut self, component: u32, indices: &[T]) -> Self {
        self.primitive()["indices"] = self.accessor(component, "SCALAR", indices).into();
        self
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn texture(&mut self, image: &[u8]) -> usize {
        let view = self.view(image);
        let image = self.push("images", json!({"bufferView": view}));
        self.push("textures", json!({"source": image}))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [
            *b"glTF",
            word(2),
            word(28 + json.len() + self.binary.len()),
            word(json.len()),
            *b"JSON",
        ];
        [
            header.as_flattened(),
            &json,
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }

    /// A `.gltf` whose buffer is a data URI.
    pub fn text(&self) -> String {
        format!(
            "{:#}",
            self.clone()
                .with("/buffers/0/uri", data_uri(&self.binary))
                .json
        )
    }

    pub fn spawn(&self) -> Spawned {
        Spawned::new(Model::from_bytes(&self.glb()).unwrap())
    }

    /// Checks that loading fails, with one line that holds these words.
    #[track_caller]
    pub fn fails_with(&self, words: &str) {
        let message = Model::from_bytes(&self.glb()).unwrap_err().to_string();
        assert!(
            message.contains(words) && !message.contains('\n'),
            "wanted {words:?}, got {message:?}"
        );
    }
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!(
        "data:application/octet-stream;base64,{}",
        BASE64_STANDARD.encode(bytes)
    )
}

/// An image of one colour, two pixels wide and one high.
pub fn image(format: ImageFormat, color: [u8; 4]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    DynamicImage::from(RgbaImage::from_pixel(2, 1, Rgba(color)))
        .write_to(&mut file, format)
        .unwrap();
    file.into_inner()
}

/// A model in a world of its own.
pub struct Spawned {
    pub world: World,
    pub assets: Assets,
    pub prefab: Prefab,
    pub root: Entity,
    pub warnings: String,
}

impl Spawned {
    pub fn new(model: Model) -> Self {
        let (mut world, mut assets, warnings) =
            (World::new(), Assets::new(), model.warnings().join("\n"));
        let prefab = model.add_to(&mut assets);
        let root = prefab.spawn(&mut world, Transform::IDENTITY);
        Self {
            world,
            assets,
            prefab,
            root,
            warnings,
        }
    }

    pub fn find(&self, name: &str) -> Option<Entity> {
        self.world
            .query::<(Entity, &Name)>()
            .iter()
            .find(|(_, found)| &*found.0 == name)
            .map(|(entity, _)| entity)
    }

    /// A component of the node with this name.
    pub fn get<T: Component + Clone>(&self, name: &str) -> T {
        T::clone(&self.world.get::<&T>(self.find(name).unwrap()).unwrap())
    }

    /// A component of each child of the node with this name, in the order they were spawned.
    pub fn of_children<T: Component + Clone>(&self, name: &str) -> Vec<T> {
        let (node, mut query) = (
            self.find(name).unwrap(),
            self.world.query::<(Entity, &Parent, &T)>(),
        );
        let mut children: Vec<_> = query
            .iter()
            .filter(|(_, parent, _)| parent.0 == node)
            .collect();
        children.sort_by_key(|(entity, ..)| entity.id());
        children
            .into_iter()
            .map(|(.., component)| component.clone())
            .collect()
    }

    pub fn mesh(&self) -> &Mesh {
        self.assets.get(self.get::<Handle<Mesh>>("node")).unwrap()
    }

    pub fn material(&self) -> &Material {
        self.assets
            .get(self.get::<Handle<Material>>("node"))
            .unwrap()
    }

    pub fn pixels(&self, map: Option<Map>) -> &[[u8; 4]] {
        self.assets.get(map.unwrap().texture).unwrap().pixels()
    }

    pub fn albedo_pixels(&self) -> &[[u8; 4]] {
        self.pixels(self.material().maps.albedo)
    }
}
