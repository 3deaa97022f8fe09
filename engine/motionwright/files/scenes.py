from pathlib import Path

SCENE_SUFFIXES = (".fbx", ".glb", ".gltf", ".vrm", ".blend")


def read_scene(path: Path) -> dict:
    raise NotImplementedError
