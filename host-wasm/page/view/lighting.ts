// The scene's own lights, and those that stand in for a sky and for a scene that has none.
import { DirectionalLight, Group, HemisphereLight, Light, type Object3D, type Sphere, Vector3 } from "three";

/** Each light costs a shader some of its few uniforms. */
const MOST_LIGHTS = 16;
/** A real sun is some 100,000 lux, so brighter scenes are scaled to this, as an eye would. */
const BRIGHTEST_SUN = 4.5;

export class Lighting extends Group {
  /** How many lights the scene has. */
  readonly count: number;
  readonly #own: Light[] = [];
  readonly #sun: DirectionalLight | undefined;
  readonly #key = new DirectionalLight(0xfff4e4, 2.6);
  /** Towards the light that casts shadows. */
  #towards = new Vector3();
  readonly #studio = new Vector3(0.5, 0.8, 0.6).normalize();

  constructor(model: Object3D) {
    super();
    const isSun = (light: Light): light is DirectionalLight => light instanceof DirectionalLight;
    model.traverseVisible((object) => object instanceof Light && this.#own.push(object));
    this.count = this.#own.length;
    this.#own.sort((a, b) => Number(isSun(b)) - Number(isSun(a)) || b.intensity - a.intensity);
    for (const light of this.#own.splice(MOST_LIGHTS)) light.layers.disableAll();
    this.#sun = this.#own.find(isSun);
    const scale = Math.min(1, BRIGHTEST_SUN / (this.#sun?.intensity || 1));
    for (const light of this.#own) light.intensity *= scale;
    // The key light stands in for the sun, since it can be moved to where shadows are needed.
    this.#sun?.layers.disableAll();
    this.#key.castShadow = true;
    this.#key.shadow.mapSize.setScalar(2048);
    this.#key.shadow.radius = 2;
    this.add(new HemisphereLight(0xcfe0ff, 0x8a7a62, 1.1), this.#key, this.#key.target);
  }

  /** How many of the scene's lights are drawn. */
  get drawn(): number {
    return this.#own.length;
  }

  use(own: boolean): void {
    const sun = own ? this.#sun : undefined;
    for (const light of this.#own) if (light !== this.#sun) light.layers.mask = Number(own);
    this.#key.color.set(sun?.color ?? 0xfff4e4);
    this.#key.intensity = sun?.intensity ?? 2.6;
    this.#towards = sun?.getWorldDirection(new Vector3()) ?? this.#studio;
  }

  /** Casts shadows within `focus`. */
  aim({ center, radius }: Sphere): void {
    this.#key.target.position.copy(center);
    this.#key.position.copy(center).addScaledVector(this.#towards, radius * 2);
    const { shadow } = this.#key;
    Object.assign(shadow.camera, { left: -radius, right: radius, top: radius, bottom: -radius, near: 0, far: radius * 4 });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = radius / 400;
  }
}
