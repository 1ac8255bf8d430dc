// Draws a GLB, when something changes and no more often.
import { type AnimationClip, AnimationMixer, LoadingManager, type Material, Mesh, NeutralToneMapping } from "three";
import { type Object3D, PMREMGenerator, Scene, Texture, WebGLRenderer } from "three";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { counted, find, option } from "./dom.js";
import { Lighting } from "./lighting.js";
import { Orbit } from "./orbit.js";

const canvas = find<HTMLCanvasElement>("#view");
const [play, lights, clipChoice] = [find("#play"), find("#lights"), find<HTMLSelectElement>("#clip")];

/** The clips that can play at once, since no two of them move the same thing. */
function together(clips: AnimationClip[]): AnimationClip[] {
  const moved = new Set<string>();
  return clips.filter(({ tracks }) => {
    const isFree = !tracks.some((track) => moved.has(track.name));
    if (isFree) for (const track of tracks) moved.add(track.name);
    return isFree;
  });
}

/** three.js keeps this extension, but does not act on it. */
function isHidden({ userData }: Object3D): boolean {
  const extensions = userData.gltfExtensions as { KHR_node_visibility?: { visible?: boolean } } | undefined;
  return extensions?.KHR_node_visibility?.visible === false;
}

function meshesOf(model: Object3D): Mesh[] {
  const meshes: Mesh[] = [];
  model.traverse((object) => object instanceof Mesh && meshes.push(object as Mesh));
  return meshes;
}

export class Viewer {
  readonly #renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
  readonly #scene = new Scene();
  readonly #orbit = new Orbit(canvas, () => this.#invalidate());
  #shown: { model: Object3D; lighting: Lighting; mixer: AnimationMixer; clips: AnimationClip[] } | undefined;
  #isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  #isDue = false;
  #lastFrame: number | undefined;
  #loads = 0;

  constructor() {
    this.#renderer.toneMapping = NeutralToneMapping;
    this.#renderer.shadowMap.enabled = true;
    // Metal would be black with nothing to reflect.
    this.#scene.environment = new PMREMGenerator(this.#renderer).fromScene(new RoomEnvironment(), 0.04, 0.1, 100, { size: 64 }).texture;
    this.#scene.environmentIntensity = 0.25;
    new ResizeObserver(() => this.#invalidate()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => this.#invalidate());
    canvas.addEventListener("keydown", (event) => event.key === " " && (event.preventDefault(), play.click()));
    find("#reset").onclick = () => this.#orbit.reset();
    play.onclick = () => this.#setPlaying(!this.#isPlaying);
    clipChoice.onchange = () => this.#startClips();
    lights.onclick = () => this.#useLights(lights.ariaPressed !== "true");
  }

  /** Shows a GLB, and returns what it holds in words. */
  async show(glb: Uint8Array, keepsView: boolean): Promise<string[]> {
    const load = ++this.#loads;
    // The GLB is whole, so any other address in it is one that a stranger's model brought along.
    const manager = new LoadingManager().setURLModifier((url) => (url.startsWith("blob:") ? url : "blob:"));
    const { scene: model, animations: clips } = await new GLTFLoader(manager).parseAsync(glb.buffer as ArrayBuffer, "");
    if (load !== this.#loads) return [];
    this.clear();
    model.traverse((object) => (object.visible = !isHidden(object)));
    let triangles = 0;
    model.traverseVisible((object) => {
      if (!(object instanceof Mesh)) return;
      const { index, attributes } = (object as Mesh).geometry;
      object.castShadow = object.receiveShadow = true;
      triangles += Math.floor((index?.count ?? attributes.position?.count ?? 0) / 3);
    });
    model.updateMatrixWorld(true);
    const lighting = new Lighting(model);
    this.#shown = { model, lighting, mixer: new AnimationMixer(model), clips };
    this.#scene.add(model, lighting);
    if (!keepsView) this.#orbit.frame(model);

    [play.hidden, clipChoice.hidden, lights.hidden] = [clips.length === 0, clips.length < 2, lighting.count === 0];
    clipChoice.replaceChildren(option("", "Auto"), ...clips.map((clip, at) => option(String(at), clip.name)));
    this.#startClips();
    this.#setPlaying(this.#isPlaying);
    this.#useLights(lights.ariaPressed === "true");
    const lit = counted(lighting.count, "light") + (lighting.isPartial ? " (the brightest are drawn)" : "");
    return [counted(triangles, "triangle"), lit, counted(clips.length, "animation")];
  }

  clear(): void {
    this.#loads++;
    play.hidden = clipChoice.hidden = lights.hidden = true;
    if (!this.#shown) return;
    for (const mesh of meshesOf(this.#shown.model)) {
      mesh.geometry.dispose();
      for (const material of [mesh.material].flat() as Material[]) {
        for (const value of Object.values(material)) if (value instanceof Texture) value.dispose();
        material.dispose();
      }
    }
    for (const light of this.#shown.lighting.children) (light as { dispose?(): void }).dispose?.();
    this.#scene.clear();
    this.#shown = undefined;
    this.#invalidate();
  }

  #startClips(): void {
    if (!this.#shown) return;
    const { mixer, clips } = this.#shown;
    const chosen = clipChoice.value === "" ? together(clips) : clips.filter((_, at) => String(at) === clipChoice.value);
    mixer.stopAllAction();
    for (const clip of chosen) mixer.clipAction(clip).play();
    this.#invalidate();
  }

  #setPlaying(isPlaying: boolean): void {
    this.#isPlaying = isPlaying;
    play.textContent = isPlaying ? "Pause" : "Play";
    this.#invalidate();
  }

  #useLights(own: boolean): void {
    lights.ariaPressed = String(own);
    this.#shown?.lighting.use(own);
    this.#invalidate();
  }

  #invalidate(): void {
    if (!this.#isDue) requestAnimationFrame((now) => this.#draw(now));
    this.#isDue = true;
  }

  #draw(now: number): void {
    this.#isDue = false;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (width === 0 || height === 0) return;
    const ratio = Math.min(devicePixelRatio, 2);
    const [across, down] = [Math.floor(width * ratio), Math.floor(height * ratio)];
    if (canvas.width !== across || canvas.height !== down) this.#renderer.setSize(across, down, false);
    const moves = this.#isPlaying && !!this.#shown?.clips.length;
    this.#shown?.mixer.update(moves ? (now - (this.#lastFrame ?? now)) / 1000 : 0);
    this.#lastFrame = moves ? now : undefined;
    this.#orbit.project(width / height);
    this.#shown?.lighting.aim(this.#orbit.focus);
    this.#renderer.render(this.#scene, this.#orbit.camera);
    if (moves) this.#invalidate();
  }
}
