"""One long shot on three builds, with its set and without: `python -m benchmarks.long_shot [SHEET.png] [RIG...]`.

Through a door, round a table, up and down stairs, pick up a mug, sit, drink, look at someone. Everything is
measured on the skin as Blender deforms it, against the boxes that the set is made of.
"""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np
import psutil
from mathutils import Vector
from PIL import Image

from examples.studio import addon, quiet
from motionwright.body.easing import runs
from motionwright.body.skeleton import ANKLES, CONTACT_JOINTS, JOINTS, TOES

from . import prop_meshes
from .pairs import MANNEQUIN, add_rig, select
from .skins import Skin

BUILDS = {"ue_quaternius_male.glb": 1.85, "kaykit_knight.glb": 1.75, MANNEQUIN: 1.35}
"""Each rig's height in metres: a tall man, a knight who is half head, and a child."""
WALKS = dict(zip(BUILDS, ((16, 3.5), (34, 6), (19, 4)), strict=True))
"""The seconds that each has for the way to the mug, and for that to the chair. Short legs need longer."""
FPS = 30

_RISE = 0.17
_TREAD = 0.28
_STEPS = 4
_STAIRS = (-5.4, -8.3)
"""Where they begin and end along Y. They fill the corridor."""
_STANDING_SPEED = 0.15
"""Metres a second. A slower ball of the foot bears weight."""
_LOW_METRES = 0.005
"""A shoe that is nearer to the floor should not move."""
_PICTURE = (180, 200)
_PICTURED_PLACES = (-2.4, -3.9, -5.9, -7.9)
"""Along Y: past the door, beside the table, going up and going down."""


def _furniture(x: tuple[float, float], y: tuple[float, float], height: float) -> list[tuple]:
    """A top on four legs."""
    corners = [(leg_x, leg_y) for leg_x in (x[0], x[1] - 0.05) for leg_y in (y[0], y[1] - 0.05)]
    legs = [((leg_x, leg_y, 0), (leg_x + 0.05, leg_y + 0.05, height - 0.04)) for leg_x, leg_y in corners]
    return [((x[0], y[0], height - 0.04), (x[1], y[1], height)), *legs]


GROUND = [((-2.2, -13, -0.2), (2.6, 1.5, 0))] + [
    ((-2.2, _STAIRS[1] + step * _TREAD, 0), (2.6, _STAIRS[0] - step * _TREAD, (step + 1) * _RISE))
    for step in range(_STEPS)
]
WALL = [
    ((-2.2, -2.1, 0), (0.6, -2, 2.5)),
    ((1.9, -2.1, 0), (2.6, -2, 2.5)),
    ((0.6, -2.1, 2.1), (1.9, -2, 2.5)),
]
TABLES = _furniture((0.2, 2.2), (-4.3, -3.5), 0.75) + _furniture((-0.1, 0.9), (-11.2, -10.5), 0.7)
CHAIR = [*_furniture((-1.75, -1.3), (-11.1, -10.55), 0.45), ((-1.75, -11.15, 0.45), (-1.3, -11.1, 0.9))]
"""Boxes, each as its lowest and its highest corner."""


def _add_object(name: str, triangles: np.ndarray, collection: bpy.types.Collection) -> bpy.types.Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(triangles.reshape(-1, 3), [], np.arange(3 * len(triangles)).reshape(-1, 3))
    thing = bpy.data.objects.new(name, mesh)
    collection.objects.link(thing)
    return thing


def _add_character(rig: str, metres: float, location: tuple[float, float, float]) -> bpy.types.Object:
    armature = add_rig(rig, location)
    top = armature.parent or armature
    top.scale *= metres / Skin(armature).vertices()[:, 2].max()
    bpy.context.view_layer.update()
    return armature


def _blocks(rig: str) -> list[tuple[str, int, int]]:
    """Each block's prompt, first frame and last."""
    to_the_mug, to_the_chair = WALKS[rig]
    prompts = ("walk", "pick up a mug", "walk", "sit down", "drink from a mug", "sit")
    edges = (np.cumsum([0, to_the_mug, 3, to_the_chair, 2.5, 4, 3]) * FPS).round().astype(int).tolist()
    return [(prompt, start + 1, stop) for prompt, (start, stop) in zip(prompts, pairwise(edges), strict=True)]


def _middle(rig: str, block: int) -> int:
    _prompt, first, last = _blocks(rig)[block]
    return (first + last) // 2


def _stage(rig: str) -> bpy.types.Object:
    """The character, active, in a fresh scene with the set, the blocks, the mug and the look."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.fps = FPS
    room = bpy.data.collections.new("Room")
    scene.collection.children.link(room)
    pieces: dict[str, list] = {"Ground": GROUND, "Wall": WALL, "Tables": TABLES, "Chair": CHAIR}
    for name, boxes in pieces.items():
        _add_object(name, np.concatenate([prop_meshes.box(*corners) for corners in boxes]), room)
    _add_object("Mug", prop_meshes.mug(), room).location = (0.3, -10.62, 0.7)
    someone = _add_character(MANNEQUIN, 1.75, (2.2, -9.2, 0))
    armature = _add_character(rig, BUILDS[rig], (0, 0, 0))
    select(armature)

    for prompt, first, last in _blocks(rig):
        block = armature.motionwright_blocks.add()
        block.prompt = prompt
        block.frame_start = first
        block.frame_end = last
    bpy.ops.motionwright.add_prop(prop="Mug", bone="hand.R", frame=_middle(rig, 1))
    select(armature)
    looks = _middle(rig, -1)
    bpy.ops.motionwright.add_look_at(target=someone.name, bone="head", frame=looks - 15, until=looks + 30)
    select(armature)
    return armature


def _depths(boxes: list[tuple], points: np.ndarray) -> np.ndarray:
    """How far each point is inside the deepest box; negative outside."""
    lows, highs = np.array(boxes).swapaxes(0, 1)
    return np.minimum(points[:, None] - lows, highs - points[:, None]).min(-1).max(-1)


def _floor_under(points: np.ndarray) -> np.ndarray:
    lows, highs = np.array(GROUND).swapaxes(0, 1)
    is_over = ((points[..., None, :2] >= lows[:, :2]) & (points[..., None, :2] <= highs[:, :2])).all(-1)
    return (is_over * highs[:, 2]).max(-1)


def _measured(armature: bpy.types.Object) -> str:
    scene = bpy.context.scene
    skin = Skin(armature)
    bones = [skin.character.bones[joint] for joint in JOINTS if joint in skin.character.bones]
    feet = [skin.character.bones[JOINTS[joint]] for joint in CONTACT_JOINTS]
    shoes = [skin.on(foot) for foot in zip(ANKLES, TOES, strict=True)]
    joints, contacts, soles, in_ground, in_things = [], [], [], [], []
    for frame in range(1, int(armature.animation_data.action.frame_range[1]) + 1):
        scene.frame_set(frame)
        places = {bone: armature.matrix_world @ armature.pose.bones[bone].head for bone in bones}
        joints.append(list(places.values()))
        contacts.append([places[bone] for bone in feet])
        vertices = skin.vertices()
        soles.append([vertices[shoe, 2].min() for shoe in shoes])
        if frame % 3 == 0:
            in_ground.append(_depths(GROUND, vertices[shoes[0] | shoes[1]]).max())
            in_things.append(_depths(WALL + TABLES, vertices[::3]).max())

    balls = np.array(contacts)[:, 1::2]
    speeds = np.linalg.norm(np.diff(balls, axis=0), axis=-1) * FPS
    # A foot that rolls keeps its heel or its ball still.
    slides = np.linalg.norm(np.diff(contacts, axis=0), axis=-1).reshape(-1, 2, 2).min(-1) * FPS
    gaps = (soles - _floor_under(balls))[1:]
    on_stairs = (balls[1:, :, 1] < _STAIRS[0]) & (balls[1:, :, 1] > _STAIRS[1])
    stances = [
        (run, side)
        for side in (0, 1)
        for run in runs((speeds < _STANDING_SPEED)[:, side] & on_stairs[:, side])
    ]
    stances = sorted(
        ((run, side) for run, side in stances if run.stop - run.start > 2), key=lambda each: each[0].start
    )
    middles = [((run.start + run.stop) // 2, side) for run, side in stances]
    treads = [round(_floor_under(balls[frame, side]) / _RISE) for frame, side in middles]
    off_tread = max((abs(gaps[frame, side]) for frame, side in middles), default=np.nan)
    jerk = np.linalg.norm(np.diff(joints, 3, axis=0), axis=-1).mean() * FPS**3
    return (
        f"treads {''.join(map(str, treads))}, sole to tread {100 * off_tread:.1f} cm, "
        f"shoes in the ground {100 * max(*in_ground, 0):.1f} cm, "
        f"skin in wall or table {100 * max(*in_things, 0):.1f} cm, "
        f"skate {100 * slides[abs(gaps) < _LOW_METRES].mean():.1f} cm/s, jerk {jerk:.0f} m/s3"
    )


def _pictures(armature: bpy.types.Object, rig: str, path: Path) -> np.ndarray:
    """A row of stills, from the side and a little ahead."""
    scene = bpy.context.scene
    hips = Skin(armature).character.bones["pelvis"]
    slate = bpy.data.materials.new("Slate")
    slate.diffuse_color = (0.2, 0.28, 0.38, 1)
    for name in ("Ground", "Wall"):
        scene.objects[name].data.materials.append(slate)
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.35, 0.38, 0.45)
    bpy.ops.object.light_add(type="SUN", rotation=(0.5, 0.6, 0))
    bpy.context.object.data.energy = 3
    bpy.ops.object.camera_add()
    scene.camera = bpy.context.object
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 10
    scene.cycles.max_bounces = 1
    scene.cycles.use_denoising = False
    scene.render.resolution_x, scene.render.resolution_y = _PICTURE
    scene.render.filepath = str(path)

    def hips_on(frame: int) -> np.ndarray:
        scene.frame_set(frame)
        return np.array(armature.matrix_world @ armature.pose.bones[hips].head)

    walking = range(1, _middle(rig, 1), 4)
    along = np.array([hips_on(frame)[1] for frame in walking])
    on_the_way = [walking[(along < place).argmax()] for place in _PICTURED_PLACES]
    row = []
    for frame in [*on_the_way, *(_middle(rig, block) for block in (1, 3, 4, 5))]:
        aim = hips_on(frame)
        aim[2] = _floor_under(aim) + 0.85
        eye = aim + ((-3.4, -1.2, 0.6) if frame in on_the_way else (-2.4, 2.4, 0.8))
        scene.camera.location = eye
        scene.camera.rotation_euler = Vector(aim - eye).to_track_quat("-Z", "Y").to_euler()
        bpy.ops.render.render(write_still=True)
        row.append(np.array(Image.open(path).convert("RGB")))
    return np.hstack(row)


def _cpu_seconds() -> float:
    """Of Blender and the engine together."""
    blender = psutil.Process()
    return sum(sum(process.cpu_times()[:2]) for process in (blender, *blender.children(recursive=True)))


def _generated(**arguments: str) -> float:
    """The processor's seconds that the shot takes."""
    bpy.context.scene.frame_set(1)
    start = _cpu_seconds()
    bpy.ops.motionwright.generate_blocks(**arguments)
    return _cpu_seconds() - start


def main() -> None:
    sheet = next((word for word in sys.argv[1:] if word.endswith(".png")), None)
    wanted = [word for word in sys.argv[1:] if word != sheet]
    rows = []
    with tempfile.TemporaryDirectory() as scratch, addon():
        _stage(MANNEQUIN)
        _generated()  # Starts the engine.
        for rig in (rig for rig in BUILDS if not wanted or any(word in rig for word in wanted)):
            for arguments in ({}, {"set": "Room", "seat": "Chair"}):
                armature = _stage(rig)
                seconds = _generated(**arguments)
                print(
                    f"{rig}, {'with' if arguments else 'without'} the set: {_measured(armature)}, {seconds:.1f} s"
                )
            if sheet:
                with quiet():
                    rows.append(_pictures(armature, rig, Path(scratch, "still.png")))
        if sheet:
            Image.fromarray(np.vstack(rows)).save(sheet)


if __name__ == "__main__":
    main()
