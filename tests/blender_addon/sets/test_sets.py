import bpy
import numpy as np
import pytest

from blender_addon.directing import live
from blender_addon.sets import reading
from blender_addon.sets.members import scenery_among
from builders.sets import box, chair, floor, moved, stairs, wall

one_blender = pytest.mark.one_blender


def add_mesh(collection, meshes, name="Part"):
    """An object of meshes that are given in the engine's axes, so that +Z there is -Y here."""
    vertices = np.concatenate([vertices for vertices, _ in meshes])[:, [0, 2, 1]] * (1, -1, 1)
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
    faces = [
        np.add(face, start).tolist() for (_, own), start in zip(meshes, starts, strict=False) for face in own
    ]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices.tolist(), [], faces)
    thing = bpy.data.objects.new(name, mesh)
    collection.objects.link(thing)
    return thing


def add_collection(name, parent=None):
    collection = bpy.data.collections.new(name)
    (parent or bpy.context.scene.collection).children.link(collection)
    return collection


def track(armature, bone):
    first, last = map(int, armature.animation_data.action.frame_range)
    points = []
    for frame in range(first, last + 1):
        bpy.context.scene.frame_set(frame)
        points.append(armature.matrix_world @ armature.pose.bones[bone].head)
    bpy.context.scene.frame_set(first)
    return np.array(points)


def read(collection, armature):
    return reading.read_set(scenery_among(collection.all_objects, armature), "The set")


def test_a_set_is_what_blender_evaluates_less_the_character(mannequin):
    room = add_collection("Room")
    for thing in (mannequin, *mannequin.children):
        room.objects.link(thing)
    unit_box = [box((0, 1), (0, 1), (0, 1))]
    arrayed = add_mesh(add_collection("Nested", room), unit_box)
    arrayed.modifiers.new("Array", "ARRAY").count = 3
    arrayed.scale = (-2, 1, 1)
    source = bpy.data.collections.new("Source")
    original = add_mesh(source, unit_box)
    instancer = bpy.data.objects.new("Instancer", None)
    instancer.instance_type = "COLLECTION"
    instancer.instance_collection = source
    instancer.location.z = 5
    room.objects.link(instancer)
    add_mesh(room, unit_box, "Hidden").hide_set(True)

    first = read(room, mannequin)
    assert len(first.meshes.triangles) == 4 * 12
    assert first.meshes.vertices.min(0) == pytest.approx((-6, -1, 0))
    assert first.meshes.vertices.max(0) == pytest.approx((1, 0, 6))

    mannequin.location.x = 1
    bpy.context.scene.frame_set(7)
    assert read(room, mannequin) is first
    original.data.vertices[0].co.z = -9
    original.data.update()
    assert read(room, mannequin).meshes.vertices[:, 2].min() == pytest.approx(-4)
    arrayed.modifiers[0].count = 4
    assert len(read(room, mannequin).meshes.triangles) == 5 * 12
    instancer.location.z = 20
    assert read(room, mannequin).meshes.vertices[:, 2].max() == pytest.approx(21)


@one_blender
def test_curves_count_and_cutters_do_not(mannequin):
    room = add_collection("Room")
    cut = add_mesh(room, wall(2))
    cutter = add_mesh(room, [box((-0.5, 0.5), (-1, 2), (1, 3))])
    cut.modifiers.new("Door", "BOOLEAN").object = cutter
    assert read(room, mannequin).meshes.vertices[:, 2].min() == pytest.approx(0)

    text = bpy.data.objects.new("Sign", bpy.data.curves.new("Sign", "FONT"))
    text.data.body = "O"
    text.location.z = 9
    room.objects.link(text)
    assert read(room, mannequin).meshes.vertices[:, 2].max() == pytest.approx(9)


@one_blender
def test_a_hidden_collection_of_stand_ins_counts(mannequin):
    room = add_collection("Room")
    add_mesh(room, wall(2)).hide_set(True)
    assert len(read(room, mannequin).meshes.triangles) == 12


@one_blender
def test_a_scaled_and_turned_character_climbs_the_set_and_keeps_to_it_when_made_again(mannequin):
    add_mesh(add_collection("Hall"), moved([floor(), *stairs(1.2, 3, landing=6)], 90, (3, 2, 0)))
    mannequin.location = (3, 0, 2)
    mannequin.rotation_euler.z = np.pi / 2
    mannequin.scale = (0.9, 0.9, 0.9)
    bpy.ops.motionwright.generate(prompt="walk", seconds=4, set="Hall")
    assert track(mannequin, "toe.L")[-12:, 2].min() == pytest.approx(2.51 + 0.02, abs=0.02)

    before = track(mannequin, "toe.L")
    bpy.ops.motionwright.regenerate(prompt="walk", frame_start=45, frame_end=96, seed=3, set="Hall")
    after = track(mannequin, "toe.L")
    assert after[:44] == pytest.approx(before[:44], abs=1e-4)
    assert after[-24:, 2].min() == pytest.approx(2.53, abs=0.02)


@one_blender
def test_live_update_follows_the_sidebars_set_and_seat(scene, mannequin):
    seat = add_mesh(scene.collection, chair(), "Chair")
    seat.location.y = -2
    seat.rotation_euler.z = np.pi / 2
    scene.motionwright_scenery.seat = seat
    bpy.ops.motionwright.generate(prompt="sit down")
    assert track(mannequin, "hips")[-1] == pytest.approx((0, -2, 0.6), abs=0.07)
    assert track(mannequin, "shin.L")[-1, 0] > 0.25
    assert live.follow() is None

    seat.location.x = 1
    bpy.context.view_layer.update()
    live.follow().wait()
    assert track(mannequin, "hips")[-1] == pytest.approx((1, -2, 0.6), abs=0.07)


@one_blender
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"set": "Nowhere"}, "no collection"),
        ({"set": "Empty"}, "no surfaces"),
        ({"seat": "Throne"}, "no object"),
    ],
)
def test_a_set_or_seat_that_is_not_there_is_refused(mannequin, arguments, message):
    add_collection("Empty")
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.motionwright.generate(prompt="walk", **arguments)
    assert not bpy.data.actions
