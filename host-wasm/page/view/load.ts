// Turns a GLB into three.js objects. What can't be decoded is left out and reported, and the rest is drawn.
import { Group, LoadingManager, type WebGLRenderer } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { type GLTF, GLTFLoader, type GLTFLoaderPlugin, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

import { errorProblem, type Problem } from "../../lib/problem.js";
import type { Activity } from "../activity.js";

interface Json {
  extensionsRequired?: string[];
  images?: { name?: string }[];
  meshes?: { name?: string }[];
}

type Report = (severity: Problem["severity"], code: string, message: string, hint: string) => void;

const DECODERS = new URL("decoders/", import.meta.url).href;
/** The required extensions that the view understands, besides those that the loader has a plugin for. */
const UNDERSTOOD = /^KHR_(draco_mesh_compression|mesh_quantization|texture_transform|node_visibility|materials_unlit)$/;

const called = (item: { name?: string } | undefined, index: number): string => (item?.name ? `\`${item.name}\`` : `number ${index}`);

/** The loader would otherwise build all the nodes of a large level without letting an event in. */
function inSlices(parser: GLTFParser, activity: Activity): GLTFLoaderPlugin {
  let turn = Promise.resolve();
  return { name: "slices", loadNode: (index) => (turn = turn.then(() => activity.pause())).then(() => parser.loadNode(index)) };
}

function tolerant(parser: GLTFParser, report: Report): GLTFLoaderPlugin {
  const json = parser.json as Json;
  const loadImage = parser.loadImageSource.bind(parser);
  // The loader drops such a texture in silence.
  parser.loadImageSource = (index, loader) =>
    loadImage(index, loader).catch((error: unknown) => {
      const message = `the image ${called(json.images?.[index], index)} can't be decoded, so what uses it is drawn without it`;
      report("warning", "malformed", message, "It is damaged, or in a format that this browser lacks. Export the image again.");
      throw error;
    });
  const beforeRoot = (): null => {
    for (const name of json.extensionsRequired ?? []) {
      if (UNDERSTOOD.test(name) || name in parser.plugins) continue;
      report("note", "unsupported", `the view does not know \`${name}\`, so the picture may be wrong`, "Downloads don't depend on the view.");
    }
    return null;
  };
  const loadMesh = (index: number): ReturnType<GLTFParser["loadMesh"]> =>
    parser.loadMesh(index).catch(() => {
      const message = `the mesh ${called(json.meshes?.[index], index)} can't be decoded, so it is not drawn`;
      report("warning", "malformed", message, "Export its model again.");
      return new Group();
    });
  return { name: "tolerant", beforeRoot, loadMesh };
}

/** `path` is the scene's, for the problems. */
export async function load(glb: Uint8Array, path: string, renderer: WebGLRenderer, activity: Activity): Promise<GLTF & { problems: Problem[] }> {
  const problems: Problem[] = [];
  const report: Report = (severity, code, message, hint) => problems.push({ ...errorProblem(code, message, hint, path), severity });
  // The GLB is whole, so any other address in it is one that a stranger's model brought along.
  const manager = new LoadingManager().setURLModifier((url) => (url.startsWith("blob:") ? url : "blob:"));
  const draco = new DRACOLoader().setDecoderPath(DECODERS);
  const basis = new KTX2Loader().setTranscoderPath(DECODERS).detectSupport(renderer);
  const loader = new GLTFLoader(manager).setDRACOLoader(draco).setKTX2Loader(basis).setMeshoptDecoder(MeshoptDecoder);
  loader.register((parser) => inSlices(parser, activity)).register((parser) => tolerant(parser, report));
  try {
    return { ...(await activity.wait(loader.parseAsync(glb.buffer as ArrayBuffer, ""))), problems };
  } finally {
    draco.dispose();
    basis.dispose();
  }
}
