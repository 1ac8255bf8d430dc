// `node convert.js IN OUT` converts a scene on the disk to one GLB. The benchmark times it, and the tarball must run it.
import { writeFileSync } from "node:fs";

import { convert } from "scenekeep";
import { nodeHost } from "scenekeep/node";

const [source, destination] = process.argv.slice(2);
const { files } = await convert(nodeHost(), source, { to: "glb" });
writeFileSync(destination, files.get("scene.glb"));
