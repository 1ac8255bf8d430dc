import { loadLevel, openPackage } from "scenekeep/three";
import * as THREE from "three";

const game = await openPackage("1.0.skpack", { patches: ["1.1.skpack"] });
const level = await loadLevel("levels/main.world", { from: game });
document.title = level.entities.get("fountain").components.landmark.title;

const scene = new THREE.Scene().add(level.scene, new THREE.HemisphereLight(0xcfe3ff, 0x6b5a45, 1.2));
scene.background = new THREE.Color(...level.settings.sky);
const [camera] = level.cameras;
camera.aspect = innerWidth / innerHeight;
camera.updateProjectionMatrix();

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.toneMapping = THREE.ACESFilmicToneMapping;
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

const mixer = new THREE.AnimationMixer(level.scene);
for (const clip of level.animations) mixer.clipAction(clip).play();
const planter = level.object("south-planter");
renderer.setAnimationLoop((time) => {
  planter.rotation.y = time / 1000;
  mixer.setTime(time / 1000);
  renderer.render(scene, camera);
});
