"""Shots for a rig in Blender. Requests are in its world and count frames from the clip's first."""

from dataclasses import asdict, replace

import numpy as np

from ...body.motion import Motion
from ...body.skeleton import JOINTS, joint_mask
from ...directing.blocks import Block, plan_blocks
from ...directing.paths import Route
from ...engine import IN_PLACE_PINS, Engine, Prompt
from ...files.prompt_lists import prompt_lines
from ...pins.goals import MET_METRES
from ...pins.pin import KeyPose, Pin
from ...progress import Progress
from ...rigs.character import Character
from ...rigs.sampled import Sampled
from ...wire.protocol import Message
from . import Job


def _route(character: Character, entry: Message) -> Route:
    """Heights within a millimetre of the floor are the floor."""
    points, headings = character.to_engine(entry["points"]), []
    points[:, 1] *= abs(points[:, 1]) > 1e-3
    for facing in entry.get("facings", ()):
        x, _, z = character.to_engine(facing or (0, 0, 0)) - character.to_engine((0, 0, 0))
        headings.append(float(np.degrees(np.arctan2(x, z))) if facing else None)
    rest = {key: value for key, value in entry.items() if key not in ("kind", "points", "facings")}
    return Route(points, headings=headings or None, **rest)


def _direction(character: Character, entry: Message) -> Pin | KeyPose | Route:
    if entry["kind"] == "route":
        return _route(character, entry)
    if entry["kind"] == "pose":
        pose = character.read(Sampled(**entry["pose"]))[np.zeros(entry["frames"], int)]
        return KeyPose(entry["frame"], pose, entry["placed"], name=entry["name"])
    return character.pin(**{key: value for key, value in entry.items() if key != "kind"})


def directions(
    character: Character, entries: list[Message], start: Motion | None = None
) -> list[Pin | KeyPose | Route]:
    """A path that only gives heights counts if it has any, and if the body is on it at the `start`, or else now."""
    floors = [
        replace(_route(character, entry), followed=False) for entry in entries if entry["kind"] == "floor"
    ]
    raised = [route for route in floors if np.asarray(route.points)[:, 1].any()]
    return [
        *(_direction(character, entry) for entry in entries if entry["kind"] != "floor"),
        *(route for route in raised if route.bears(start or character.standing)),
    ]


def _prompt(request: Message) -> Prompt:
    prompt = request["prompt"]
    return prompt if isinstance(prompt, str) else [Block(**block) for block in prompt]


def _take(character: Character, motion: Motion, curves: Message) -> Message:
    misses = [asdict(replace(miss, metres=miss.metres * character.scale)) for miss in motion.misses]
    return {"curves": curves, "misses": misses, "notes": [*motion.notes, *curves["notes"]]}


def _reply(character: Character, request: Message, takes: list[Message]) -> Message:
    """Only Blender knows exactly where its IK leaves a knee or an elbow, so it is told which pins to measure."""
    located = [entry for entry in request.get("pins", []) if "location" in entry]
    unsure = {entry["name"]: bone for entry in located if (bone := character.placed_by_ik(entry["bone"]))}
    return {"takes": takes, "unsure": unsure, "tolerance": MET_METRES * character.scale}


def shot(engine: Engine, request: Message, progress: Progress) -> Message:
    """With `after`, the sampled end of an action, the curves are made to be spliced onto it."""
    character = Character.from_message(request["rig"])
    after = Sampled(**request["after"]) if "after" in request else None
    before = character.read(after) if after else None
    motions = engine.variations(
        _prompt(request),
        **request["options"],
        pins=directions(character, request.get("pins", []), before[-1:] if before else None),
        after=before,
        body=character,
        progress=progress,
    )
    keys = request["keys"]
    later = any(
        entry["kind"] == "route" or entry.get("frame") or entry.get("until")
        for entry in request.get("pins", [])
    )
    if later and keys.get("root_motion") == "in_place" and not after:
        motions = [replace(motion, notes=(*motion.notes, IN_PLACE_PINS)) for motion in motions]
    if after:
        keys = {"over": after[np.full(len(motions[0]), -1)]}
    return _reply(character, request, [_take(character, m, character.curves(m, **keys)) for m in motions])


def again(engine: Engine, request: Message, progress: Progress) -> Message:
    """Frames `start` to `end` of a sampled pose, for a body part or for the joints of some bones."""
    character, pose = Character.from_message(request["rig"]), Sampled(**request["pose"])
    joints = request["parts"] or [JOINTS[character.joint_of(bone)] for bone in request["bones"]] or None
    before = character.read(pose)
    motion = engine.regenerate(
        before,
        _prompt(request),
        **request["options"],
        joints=joints,
        toe_length=character.toe_length,
        pins=directions(character, request["pins"], before),
        progress=progress,
    )
    frames = slice(request["options"]["start"], request["options"]["end"] + 1)
    curves = character.curves(
        motion[frames], joints=np.flatnonzero(joint_mask(joints)).tolist(), over=pose[frames]
    )
    return _reply(character, request, [_take(character, motion, curves)])


def plan(engine: Engine, request: Message, progress: Progress) -> Message:
    return {"blocks": [asdict(block) for block in plan_blocks(request["prompt"], request["seconds"])]}


def listed(engine: Engine, request: Message, progress: Progress) -> Message:
    return {"lines": prompt_lines(request["text"])}


JOBS: dict[str, Job] = {"shot": shot, "again": again, "plan": plan, "list": listed}
