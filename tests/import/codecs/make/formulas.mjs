// The model and the image. `../torus.rs` and `../images.rs` hold the same formulas.

import { crc32, deflateSync } from "node:zlib";

const { sin, cos, floor, round, PI } = Math;
const TAU = 2 * PI;
// Draco uses its valence coder from 1,000 triangles up.
const AROUND = 32;
const ACROSS = 16;
const TUBE = 0.4;
const JOINTS = 5;

const range = (count) => [...Array(count).keys()];
const eachVertex = (formula) =>
  range(ACROSS + 1).flatMap((row) => range(AROUND + 1).flatMap((column) => formula(column / AROUND, row / ACROSS)));

const normal = (u, v) => [cos(TAU * v) * cos(TAU * u), cos(TAU * v) * sin(TAU * u), sin(TAU * v)];
const position = (u, v) => normal(u, v).map((out, axis) => [cos(TAU * u), sin(TAU * u), 0][axis] + TUBE * out);
const color = (u, v) => [u, v, 1 - u * v, 1 - v / 2].map((channel) => round(255 * channel));
const firstJoint = (u) => Math.min(floor(4 * u), 3);
const share = (u) => 4 * u - firstJoint(u);
const cell = (corner) => [0, 1, AROUND + 2, 0, AROUND + 2, AROUND + 1].map((step) => corner + step);

export const torus = {
  indices: Uint16Array.from(range(ACROSS).flatMap((row) => range(AROUND).flatMap((column) => cell(row * (AROUND + 1) + column)))),
  attributes: {
    POSITION: { width: 3, values: Float32Array.from(eachVertex(position)) },
    NORMAL: { width: 3, values: Float32Array.from(eachVertex(normal)) },
    TEXCOORD_0: { width: 2, values: Float32Array.from(eachVertex((u, v) => [u, v])) },
    COLOR_0: { width: 4, values: Uint8Array.from(eachVertex(color)), normalized: true },
    JOINTS_0: { width: 4, values: Uint8Array.from(eachVertex((u) => [firstJoint(u), firstJoint(u) + 1, 0, 0])) },
    WEIGHTS_0: { width: 4, values: Float32Array.from(eachVertex((u) => [1 - share(u), share(u), 0, 0])) },
  },
};

/** The file's bytes: the skinned torus, a zigzag of lines, and a clip that turns the first joint. */
export function scene(file, primitive, { morphs }) {
  const floats = (width, values) => file.accessor({ width, values: Float32Array.from(values) });
  if (morphs) primitive.targets = [{ POSITION: floats(3, eachVertex((u, v) => [0.1 * v, 0, -0.2 * u])) }];
  const zigzag = file.primitive({
    indices: Uint16Array.from(range(8).flatMap((line) => [line, line + 1])),
    attributes: { POSITION: { width: 3, values: Float32Array.from(range(9).flatMap((at) => [at / 8, at % 2, 0])) } },
  });
  // It turns about (2, 3, 6) / 7 by two radians a second.
  const times = range(31).map((frame) => frame / 30);
  const turns = times.flatMap((time) => [...[2, 3, 6].map((part) => (part / 7) * sin(time)), cos(time)]);
  const identity = range(16).map((at) => (at % 5 === 0 ? 1 : 0));
  const joints = range(JOINTS).map((joint) => 3 + joint);
  return file.finish({
    scenes: [{ nodes: [0, 1, 2] }],
    nodes: [
      { name: "torus", mesh: 0, skin: 0 },
      { name: "zigzag", mesh: 1 },
      { name: "skeleton", children: joints },
      ...range(JOINTS).map((joint) => ({ name: `joint ${joint}` })),
    ],
    meshes: [{ primitives: [{ ...primitive, material: 0 }] }, { primitives: [{ ...zigzag, mode: 1 }] }],
    skins: [{ joints, inverseBindMatrices: floats(16, joints.flatMap(() => identity)) }],
    animations: [
      {
        samplers: [{ input: floats(1, times), output: floats(4, turns) }],
        channels: [{ sampler: 0, target: { node: joints[0], path: "rotation" } }],
      },
    ],
    // gltfpack keeps UVs only for a texture, and alpha only for a blended material.
    materials: [{ alphaMode: "BLEND", pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0 }],
    images: [{ bufferView: file.view(whitePixel()), mimeType: "image/png" }],
  });
}

function whitePixel() {
  const word = (number) => Buffer.from(Uint32Array.of(number).buffer).reverse();
  const chunk = (tag, bytes) => {
    const body = Buffer.concat([Buffer.from(tag), Buffer.from(bytes)]);
    return [word(bytes.length), body, word(crc32(body))];
  };
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    ...chunk("IHDR", [0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0]),
    ...chunk("IDAT", deflateSync(Buffer.of(0, 255))),
    ...chunk("IEND", []),
  ]);
}

/** A TGA image: ramps of red, green and alpha, under squares of blue and diagonal stripes of brightness. */
export function ramps() {
  const [width, height] = [48, 32];
  const pixel = (x, y) => {
    const stripe = (x + y) % 4 < 2 ? 48 : 0;
    const square = (floor(x / 8) + floor(y / 8)) % 2;
    const [red, green, blue] = [20 + 3 * x, 180 - 4 * y, 30 + 150 * square].map((channel) => channel + stripe);
    return [blue, green, red, 255 - 2 * x - 3 * y];
  };
  const header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, width, 0, height, 0, 32, 0x28];
  return Buffer.from([...header, ...range(height).flatMap((y) => range(width).flatMap((x) => pixel(x, y)))]);
}
