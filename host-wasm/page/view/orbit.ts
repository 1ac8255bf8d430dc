// The camera: where it starts, and how the pointer and the keys move it.
import { Box3, type Object3D, PerspectiveCamera, Raycaster, Sphere, Spherical, Vector2, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const STEP = Math.PI / 24;
const ARROWS: Record<string, [number, number]> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOMS: Record<string, number> = { "+": 0.85, "=": 0.85, "-": 1 / 0.85 };

export class Orbit {
  readonly camera = new PerspectiveCamera();
  readonly #controls: OrbitControls;
  #bounds = new Sphere(new Vector3(), 1);
  /** The vertical field of view in a window that is wide enough. */
  #fov = 40;

  constructor(canvas: HTMLCanvasElement, moved: () => void) {
    this.#controls = new OrbitControls(this.camera, canvas);
    this.#controls.addEventListener("change", moved);
    canvas.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.#press(event)) event.preventDefault();
    });
  }

  /** What is being looked at. */
  get focus(): Sphere {
    const { target } = this.#controls;
    const radius = this.camera.position.distanceTo(target) * 1.3;
    return radius < this.#bounds.radius ? new Sphere(target.clone(), radius) : this.#bounds;
  }

  /** Takes the model's size, and leaves the camera where it is. */
  measure(model: Object3D): void {
    const box = new Box3().setFromObject(model);
    this.#bounds = box.isEmpty() ? new Sphere(new Vector3(), 1) : box.getBoundingSphere(new Sphere());
    this.#bounds.radius ||= 1;
  }

  /** Looks through the measured model's own camera if it has one, and otherwise at all of it. */
  frame(model: Object3D): void {
    const { center, radius } = this.#bounds;
    const own = model.getObjectByProperty("isPerspectiveCamera", true) as PerspectiveCamera | undefined;
    const { position } = this.camera;
    this.#fov = own?.fov ?? 40;
    if (own) {
      const caster = new Raycaster();
      caster.setFromCamera(new Vector2(), own);
      own.getWorldPosition(position);
      const distance = caster.intersectObject(model)[0]?.distance ?? (position.distanceTo(center) || radius);
      caster.ray.at(distance, this.#controls.target);
    } else {
      position.set(0.55, 0.45, 0.9).setLength(radius * 3.1).add(center);
      this.#controls.target.copy(center);
    }
    this.#controls.update();
    this.#controls.saveState();
  }

  reset(): void {
    this.#controls.reset();
  }

  /** Fits the lens to the window and to the distance from the scene. */
  project(aspect: number): void {
    const { camera } = this;
    const widening = Math.max(1, 1.45 / aspect);
    camera.aspect = aspect;
    camera.fov = (Math.atan(Math.tan((this.#fov * Math.PI) / 360) * widening) * 360) / Math.PI;
    camera.far = (camera.position.distanceTo(this.#bounds.center) + this.#bounds.radius) * 2;
    camera.near = camera.position.distanceTo(this.#controls.target) / 100;
    camera.updateProjectionMatrix();
  }

  #press({ key, shiftKey }: KeyboardEvent): boolean {
    if (key === "Home") return (this.reset(), true);
    if (!(key in ARROWS || key in ZOOMS)) return false;
    const [x, y] = ARROWS[key] ?? [0, 0];
    const [{ position, quaternion }, { target }] = [this.camera, this.#controls];
    const arm = new Spherical().setFromVector3(position.clone().sub(target));
    arm.radius *= ZOOMS[key] ?? 1;
    if (shiftKey) target.addScaledVector(new Vector3(x, y, 0).applyQuaternion(quaternion), arm.radius / 20);
    else arm.set(arm.radius, arm.phi - y * STEP, arm.theta + x * STEP).makeSafe();
    position.setFromSpherical(arm).add(target);
    this.#controls.update();
    return true;
  }
}
