// KHR_draco_mesh_compression, by Google's encoder.

import draco3d from "draco3d";

const EXTENSION = "KHR_draco_mesh_compression";
const KINDS = { POSITION: "POSITION", NORMAL: "NORMAL", TEXCOORD_0: "TEX_COORD", COLOR_0: "COLOR" };
const BITS = { POSITION: 14, NORMAL: 10, TEX_COORD: 12, GENERIC: 8 };

/** Adds a compressed mesh to a file, and returns its primitive. */
export async function compress(file, source, speed) {
  const draco = await draco3d.createEncoderModule({});
  const [mesh, builder, encoder] = [new draco.Mesh(), new draco.MeshBuilder(), new draco.Encoder()];
  builder.AddFacesToMesh(mesh, source.indices.length / 3, Uint32Array.from(source.indices));
  const ids = {};
  for (const [name, { width, values }] of Object.entries(source.attributes)) {
    const add = values instanceof Float32Array ? builder.AddFloatAttribute : builder.AddUInt8Attribute;
    ids[name] = add.call(builder, mesh, draco[KINDS[name] ?? "GENERIC"], values.length / width, width, values);
  }
  for (const [kind, bits] of Object.entries(BITS)) encoder.SetAttributeQuantization(draco[kind], bits);
  encoder.SetSpeedOptions(speed, speed);
  encoder.SetTrackEncodedProperties(true);

  const stream = new draco.DracoInt8Array();
  const length = encoder.EncodeMeshToDracoBuffer(mesh, stream);
  if (length === 0) throw new Error("Draco could not encode the mesh");
  const bufferView = file.view(Int8Array.from({ length }, (_, at) => stream.GetValue(at)));
  file.json.extensionsUsed = file.json.extensionsRequired = [EXTENSION];
  const primitive = file.primitive(source, {
    vertices: { count: encoder.GetNumberOfEncodedPoints() },
    indices: { count: 3 * encoder.GetNumberOfEncodedFaces() },
  });
  return { ...primitive, extensions: { [EXTENSION]: { bufferView, attributes: ids } } };
}
