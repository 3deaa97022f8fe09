"""Making motion for a rig in Blender, and making part of it again."""

import numpy as np

from ...adjusting.source import goals_to_hold
from ...body.skeleton import JOINTS, joint_mask
from ...directing.blocks import Block, Prompt
from ...directing.phases import from_phase
from ...engine import Engine
from ...engine.generating import IN_PLACE_PINS
from ...progress import Progress
from ...rigs.character import Character
from ...rigs.keyframes import KeyingOptions, key_changes, key_motion
from ...rigs.samples import Samples
from ...wire import generate as wire
from ...wire.rig import Curves
from ..directions import directions
from ..hand_edits import kept_of
from ..hand_shapes import hand_shapes
from ..loops import as_loop, with_closing_frame
from ..plans import blocks_of
from ..takes import miss_messages, pin_check
from . import served
from .sets import surroundings


def shot(engine: Engine, request: wire.ShotRequest, progress: Progress) -> wire.ShotReply:
    """A take for each variation."""
    character = Character.from_message(request["rig"])
    keying = KeyingOptions.from_message(request["keying"])
    sampling = request["sampling"]
    lead_in = Samples.from_message(request["after"]) if "after" in request else None
    before = character.read(lead_in) if lead_in else None
    kept = kept_of(character, request.get("edits"), in_place=keying.root_motion == "in_place")
    pins = [*directions(character, request["pins"], before[-1:] if before else None), *kept.pins]

    motions = engine.variations(
        blocks_of(request["steps"]) if request.get("steps") else _prompt(request["prompt"]),
        request["count"],
        request["seconds"],
        sampling["seed"],
        fps=request["fps"],
        pins=pins
        + hand_shapes(character, request.get("hands", []))
        + surroundings(character, request.get("surroundings", [])),
        loop=request["loop"],
        after=before,
        body=character,
        plant=request["plant"],
        progress=progress,
        model=sampling["model"],
        steps=sampling["steps"],
        guidance=sampling["guidance"],
        sampler=sampling["sampler"],
    )

    takes = []
    for made in motions:
        motion = kept.carried_to(made, pins, character)
        if not pins:
            motion = from_phase(motion, request.get("phase", 0.0))
        notes = list(motion.notes)
        if lead_in:
            last_pose_held = lead_in[np.full(len(motion), -1)]
            keyframes = key_changes(character, motion, last_pose_held)
        else:
            held = goals_to_hold(motion, pins, character)[0] if keying.tolerance else None
            keyframes = key_motion(character, motion, keying, pins=held)
            if keying.root_motion == "in_place" and any(map(_is_after_the_start, request["pins"])):
                notes.append(IN_PLACE_PINS)
        notes += keyframes.notes
        takes.append(
            wire.Take(curves=keyframes.to_message(), misses=miss_messages(character, motion), notes=notes)
        )
    tolerance = None if lead_in else keying.tolerance
    return {"takes": takes, "check": pin_check(character, request["pins"], tolerance)}


def again(engine: Engine, request: wire.AgainRequest, progress: Progress) -> wire.AgainReply:
    """New curves for a range of the sampled frames. A loop's closing frame changes with its first."""
    character = Character.from_message(request["rig"])
    samples = Samples.from_message(request["pose"])
    sampling = request["sampling"]
    joints = request["parts"] or [JOINTS[character.joint_of(bone)] for bone in request["bones"]] or None
    before = character.read(samples)
    source = as_loop(before) if request["loop"] else before
    kept = kept_of(character, request.get("edits"))

    motion = engine.regenerate(
        source,
        _prompt(request["prompt"]),
        start=request["start"],
        end=request["end"],
        joints=joints,
        keep=kept.mask_of(source),
        pins=directions(character, request["pins"], before)
        + kept.pins
        + surroundings(character, request.get("surroundings", []))
        + hand_shapes(character, request.get("hands", [])),
        seed=sampling["seed"],
        body=character,
        progress=progress,
        model=sampling["model"],
        steps=sampling["steps"],
        guidance=sampling["guidance"],
        sampler=sampling["sampler"],
    )

    after = with_closing_frame(motion) if request["loop"] else motion
    joint_indices = np.flatnonzero(joint_mask(joints)).tolist()

    def curves_of(frames: slice) -> Curves:
        return key_changes(character, after[frames], samples[frames], joint_indices).to_message()

    curves = curves_of(slice(request["start"], request["end"] + 1))
    take = wire.Take(curves=curves, misses=miss_messages(character, motion), notes=list(motion.notes))
    reply = wire.AgainReply(take=take, check=pin_check(character, request["pins"], None))
    if request["loop"] and request["start"] == 0:
        reply["closing_frame"] = curves_of(slice(-1, None))
    return reply


def _prompt(prompt: str | list[wire.Block]) -> Prompt:
    if isinstance(prompt, str):
        return prompt
    return [
        Block(block["prompt"], block["seconds"], block.get("seed"), abrupt=block.get("abrupt", False))
        for block in prompt
    ]


def _is_after_the_start(pin: wire.Pin) -> bool:
    """Whether it holds on a frame by which the character may have travelled."""
    if pin["kind"] == "bone" or pin["kind"] == "pose":
        return pin["until"] > 0
    if pin["kind"] == "prop":
        return pin["frame"] > 0 or pin["until"] is not None
    return pin["kind"] != "floor"


JOBS = served(wire.SHOT, shot) | served(wire.AGAIN, again)
