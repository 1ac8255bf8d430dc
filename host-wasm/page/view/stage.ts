// Draws a model, when something changes and no more often.
import { type AnimationClip, AnimationMixer, NeutralToneMapping, type Object3D, Scene, type WebGLRenderer } from "three";

import type { Activity } from "../activity.js";
import { find, option } from "../dom.js";
import { environment } from "./environment.js";
import { Lighting } from "./lighting.js";
import { dispose } from "./model.js";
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

export class Stage {
  /** The scene that the camera was set up for. It stays where it is for another version of that one. */
  framed: string | undefined;
  readonly #renderer: WebGLRenderer;
  readonly #scene = new Scene();
  readonly #orbit = new Orbit(canvas, () => this.#invalidate());
  #shown: { model: Object3D; lighting: Lighting; mixer: AnimationMixer; clips: AnimationClip[] } | undefined;
  #isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  #isDue = false;
  #lastFrame: number | undefined;
  #isHeld = false;
  /** The clip that the user chose. */
  #clipName: string | undefined;

  constructor(renderer: WebGLRenderer) {
    this.#renderer = renderer;
    this.#renderer.toneMapping = NeutralToneMapping;
    this.#renderer.shadowMap.enabled = true;
    this.#scene.environment = environment();
    this.#scene.environmentIntensity = 0.4;
    new ResizeObserver(() => this.#invalidate()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => this.#invalidate());
    canvas.addEventListener("keydown", (event) => event.key === " " && (event.preventDefault(), play.click()));
    find("#reset").onclick = () => this.#orbit.reset();
    play.onclick = () => this.#setPlaying(!this.#isPlaying);
    clipChoice.onchange = () => {
      this.#clipName = clipChoice.value === "" ? undefined : this.#shown?.clips[Number(clipChoice.value)]?.name;
      this.#startClips();
    };
    lights.onclick = () => this.#useLights(lights.ariaPressed !== "true");
  }

  /** Shows the scene at `path`, and returns its lighting. */
  async show(model: Object3D, clips: AnimationClip[], path: string, activity: Activity): Promise<Lighting> {
    const lighting = new Lighting(model);
    await this.#compile(model, lighting, activity);
    const time = this.#shown?.mixer.time ?? 0;
    this.clear();
    const mixer = new AnimationMixer(model);
    this.#shown = { model, lighting, mixer, clips };
    this.#scene.add(model, lighting);
    this.#orbit.measure(model);
    if (this.framed !== path) {
      this.#orbit.frame(model);
      this.#clipName = undefined;
    }
    this.framed = path;

    find(".tools").hidden = false;
    [play.hidden, clipChoice.hidden, lights.hidden] = [clips.length === 0, clips.length < 2, lighting.count === 0];
    clipChoice.replaceChildren(option("", "Auto"));
    for (const [at, { name }] of clips.entries()) clipChoice.append(option(String(at), name));
    clipChoice.selectedIndex = clips.findIndex((clip) => clip.name === this.#clipName) + 1;
    this.#startClips();
    mixer.setTime(time);
    this.#setPlaying(this.#isPlaying);
    this.#useLights(lights.ariaPressed === "true");
    return lighting;
  }

  /** Stops the animation for a while, so that a scene that is slow to draw does not hold up the page's work. */
  hold(isHeld: boolean): void {
    this.#isHeld = isHeld;
    if (!isHeld && this.#isPlaying) this.#invalidate();
  }

  clear(): void {
    if (!this.#shown) return;
    dispose(this.#shown.model);
    for (const light of this.#shown.lighting.children) (light as { dispose?(): void }).dispose?.();
    this.#scene.clear();
    this.#shown = undefined;
    this.#invalidate();
  }

  /** A first frame would freeze the page until the GPU has compiled its shaders, which can take seconds. */
  async #compile(model: Object3D, lighting: Lighting, activity: Activity): Promise<void> {
    const context = this.#renderer.getContext() as WebGL2RenderingContext;
    const scene = Object.assign(new Scene(), { environment: this.#scene.environment }).add(model, lighting);
    lighting.use(lights.ariaPressed === "true");
    this.#renderer.compile(scene, this.#orbit.camera);
    const fence = context.fenceSync(context.SYNC_GPU_COMMANDS_COMPLETE, 0);
    context.flush();
    try {
      while (fence && context.getSyncParameter(fence, context.SYNC_STATUS) === context.UNSIGNALED) {
        await activity.wait(new Promise((resolve) => setTimeout(resolve, 10)));
      }
    } catch (error) {
      dispose(model);
      throw error;
    } finally {
      context.deleteSync(fence);
    }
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
    const moves = this.#isPlaying && !this.#isHeld && !!this.#shown?.clips.length;
    this.#shown?.mixer.update(moves ? (now - (this.#lastFrame ?? now)) / 1000 : 0);
    this.#lastFrame = moves ? now : undefined;
    this.#orbit.project(width / height);
    this.#shown?.lighting.aim(this.#orbit.focus);
    this.#renderer.render(this.#scene, this.#orbit.camera);
    if (moves) this.#invalidate();
  }
}
