// The benchmark's peer: a world's placements to one GLB through gltf-transform's API. Each model is read once. A still one
// is merged once and its nodes are cloned; a skinned or animated one is merged for each placement, so that each moves alone.
const fs = require("node:fs");
const path = require("node:path");
const { Document, NodeIO } = require("@gltf-transform/core");
const { ALL_EXTENSIONS } = require("@gltf-transform/extensions");
const { mergeDocuments, unpartition } = require("@gltf-transform/functions");

async function main(world, out) {
  const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);
  const document = new Document();
  const scene = document.createScene();
  const models = new Map();
  const merge = (source) => {
    const copy = mergeDocuments(document, source).get(source.getRoot().listScenes()[0]);
    const roots = copy.listChildren();
    copy.dispose();
    return roots;
  };
  const clone = (node) => {
    const copy = document.createNode(node.getName()).setMesh(node.getMesh());
    copy.setTranslation(node.getTranslation()).setRotation(node.getRotation()).setScale(node.getScale());
    node.listChildren().forEach((child) => copy.addChild(clone(child)));
    return copy;
  };
  for (const { name, components: { transform, mesh } } of JSON.parse(fs.readFileSync(world)).entities) {
    if (!models.has(mesh.asset)) models.set(mesh.asset, { source: await io.read(path.join(path.dirname(world), mesh.asset)) });
    const model = models.get(mesh.asset);
    const moves = model.source.getRoot().listAnimations().length > 0;
    const parts = model.roots && !moves ? model.roots.map(clone) : (model.roots = merge(model.source));
    const node = document.createNode(name).setTranslation(transform.translation).setRotation(transform.rotation);
    parts.forEach((part) => node.addChild(part));
    scene.addChild(node);
  }
  await document.transform(unpartition());
  await io.write(out, document);
}

main(...process.argv.slice(2));
