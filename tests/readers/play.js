// node play.js FILE FPS: what three.js and the Khronos validator make of an exported file, as JSON.
import { readFileSync } from "node:fs";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import { VRMHumanoid } from "@pixiv/three-vrm";
import validator from "gltf-validator";
import { AnimationMixer, Box3, LoopOnce, Vector3 } from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [path, fps] = [process.argv[2], Number(process.argv[3])];
const bytes = new Uint8Array(readFileSync(path));
const nameOf = (node) => node.userData.name ?? node.userData.originalName ?? node.name;

// three.js turns a file that says Z is up, and warns of more than four weights a vertex.
console.warn = () => {};

async function load() {
  if (path.endsWith(".fbx")) {
    const scene = new FBXLoader().parse(bytes.buffer, "");
    // With no mesh, three.js makes the armature the scene. Its still keys would undo the turn that makes Y up.
    for (const clip of scene.animations) {
      clip.tracks = clip.tracks.filter((track) => !track.name.startsWith(`${scene.name}.`));
    }
    return { scene, clips: scene.animations, problems: [] };
  }
  // Blender hangs skins from their armature. That draws a warning, and is harmless while it has no transform.
  const { issues } = await validator.validateBytes(bytes, { ignoredIssues: ["NODE_SKINNED_MESH_NON_ROOT"] });
  const problems = issues.messages.filter((issue) => issue.severity < 2).map((issue) => issue.code);
  const loader = new GLTFLoader().register((parser) => new VRMAnimationLoaderPlugin(parser));
  const { scene, animations, userData } = await loader.parseAsync(bytes.buffer, "");
  if (!userData.vrmAnimations) return { scene, clips: animations, problems };

  // The file's own skeleton stands in for an avatar, and is posed only through the humanoid's bones.
  const bones = {};
  scene.traverse((node) => node !== scene && (bones[node.name] = { node }));
  const humanoid = new VRMHumanoid(bones);
  scene.add(humanoid.normalizedHumanBonesRoot);
  const clip = createVRMAnimationClip(userData.vrmAnimations[0], { humanoid, meta: { metaVersion: "1" } });
  return { scene, clips: [clip], problems, update: () => humanoid.update() };
}

const { scene, clips, problems, update } = await load();
const nodes = [];
scene.traverse((node) => node !== scene && nodes.push(node));
const meshes = nodes.filter((node) => node.isMesh);

function skinBounds() {
  const box = new Box3();
  for (const mesh of meshes) box.expandByObject(mesh, true);
  return meshes.length ? [box.min.toArray(), box.max.toArray()] : null;
}

function describe(node) {
  const { position, quaternion, scale, parent, userData } = node;
  const transform = { position: position.toArray(), turn: quaternion.toArray(), scale: scale.toArray() };
  return [nameOf(node), { ...transform, parent: parent === scene ? null : nameOf(parent), userData }];
}

function play(clip) {
  const mixer = new AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(LoopOnce).play();
  action.clampWhenFinished = true;
  const places = new Map(nodes.map((node) => [node, []]));
  for (let frame = 0; frame <= Math.round(clip.duration * fps); frame++) {
    mixer.update(frame ? 1 / fps : 0);
    update?.();
    scene.updateMatrixWorld(true);
    for (const [node, track] of places) track.push(node.getWorldPosition(new Vector3()).toArray());
  }
  const heads = Object.fromEntries([...places].map(([node, track]) => [nameOf(node), track]));
  const played = { heads, lastBounds: skinBounds(), events: clip.userData?.events ?? [] };
  mixer.stopAllAction();
  return [clip.name, played];
}

scene.updateMatrixWorld(true);
const rest = { nodes: Object.fromEntries(nodes.map(describe)), bounds: skinBounds(), meshes: meshes.map(nameOf) };
process.stdout.write(JSON.stringify({ problems, ...rest, clips: Object.fromEntries(clips.map(play)) }));
