// Writes the sources for gltfpack and basisu, and the Draco files. `scripts/make-codec-files` runs it.

import { writeFileSync } from "node:fs";
import { compress } from "./draco.mjs";
import { ramps, torus, scene } from "./formulas.mjs";
import { Glb } from "./glb.mjs";

writeFileSync("ramps.tga", ramps());

const plain = new Glb();
writeFileSync("torus.glb", scene(plain, plain.primitive(torus), { morphs: true }));

// The speed picks the traversal and the predictors. Only the sequential method keeps the vertices' order, which a
// morph target needs.
for (const [name, speed] of Object.entries({ valence: 0, edgebreaker: 5, sequential: 10 })) {
  const file = new Glb();
  writeFileSync(`draco-${name}.glb`, scene(file, await compress(file, torus, speed), { morphs: speed === 10 }));
}
