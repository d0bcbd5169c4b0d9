// Writes a binary glTF file.

const COMPONENTS = { Uint8Array: 5121, Uint16Array: 5123, Float32Array: 5126 };
const SHAPES = { 1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4" };

const padded = (bytes, filler) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, filler)]);

export class Glb {
  json = { asset: { version: "2.0" }, accessors: [], bufferViews: [] };
  binary = Buffer.alloc(0);

  view(values) {
    const bytes = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
    const view = { buffer: 0, byteOffset: this.binary.length, byteLength: bytes.length };
    this.binary = Buffer.concat([this.binary, padded(bytes, 0)]);
    return this.json.bufferViews.push(view) - 1;
  }

  /** `storage` says where the values are. Unless it is given, they are added to the buffer. */
  accessor({ width, values, normalized }, storage = { bufferView: this.view(values) }) {
    const bound = (pick) => Array.from({ length: width }, (_, axis) => pick(...values.filter((_, at) => at % width === axis)));
    // Positions and times must state their bounds.
    const bounds = values instanceof Float32Array && [1, 3].includes(width) && { min: bound(Math.min), max: bound(Math.max) };
    const layout = { componentType: COMPONENTS[values.constructor.name], type: SHAPES[width], normalized };
    return this.json.accessors.push({ ...layout, count: values.length / width, ...bounds, ...storage }) - 1;
  }

  primitive({ indices, attributes }, storage) {
    const accessors = Object.entries(attributes).map(([name, attribute]) => [name, this.accessor(attribute, storage?.vertices)]);
    return { attributes: Object.fromEntries(accessors), indices: this.accessor({ width: 1, values: indices }, storage?.indices) };
  }

  finish(rest) {
    const text = JSON.stringify({ ...this.json, ...rest, buffers: [{ byteLength: this.binary.length }] });
    const json = padded(Buffer.from(text), " ");
    const words = (...numbers) => Buffer.from(Uint32Array.from(numbers).buffer);
    const header = [Buffer.from("glTF"), words(2, 28 + json.length + this.binary.length, json.length), Buffer.from("JSON")];
    return Buffer.concat([...header, json, words(this.binary.length), Buffer.from("BIN\0"), this.binary]);
  }
}
