"""Making a shot again in place of its earlier take, whose hand edits it keeps. They move with their blocks."""

from dataclasses import replace

import bpy
import numpy as np

from ..actions.hand_edits import carry_edits
from ..actions.playing import PlayingAction
from ..actions.retiming import NewFrames, through
from ..engine.jobs import Work
from .kept_edits import kept_edits
from .shot_plans import Shot
from .shots import Made, make_shot

BLOCK_EDGES = "motionwright_block_edges"
"""A custom property of an action that was made from blocks: the frame that each starts on, and the one after all."""


def _block_edges(shot: Shot) -> list[float]:
    """Empty for a shot that is not a new action made from blocks."""
    blocks = shot.request["prompt"]
    if isinstance(blocks, str) or shot.continued:
        return []
    seconds = np.cumsum([0, *(block["seconds"] for block in blocks)])
    return (shot.first_frame + seconds * shot.request["fps"]).round().tolist()


def is_take_of_blocks(action: bpy.types.Action, shot: Shot) -> bool:
    """Whether the action was made from as many blocks as the shot has, so that they are taken to be the same."""
    return len(action.get(BLOCK_EDGES, ())) == len(_block_edges(shot)) > 0


def _new_frames(earlier: bpy.types.Action, shot: Shot) -> NewFrames:
    if not is_take_of_blocks(earlier, shot):
        return np.copy
    return through(np.array(earlier[BLOCK_EDGES]), np.array(_block_edges(shot)))


def make_again(armature: bpy.types.Object, shot: Shot, earlier: PlayingAction | None) -> Work[Made]:
    """Makes and plays the shot, with the user's own keys of the `earlier` take if there is one."""
    if earlier is None:
        made = yield from make_shot(armature, shot)
    else:
        request = shot.request.copy()
        frame_count = (
            round(request["seconds"] * request["fps"]) if request["seconds"] else len(earlier.frames)
        )
        new_frames = _new_frames(earlier.action, shot)
        kept = yield from kept_edits(
            earlier, shot.frames(frame_count), request["rig"], shot.still, new_frames
        )
        if kept.body:
            request["edits"] = kept.body
        made = yield from make_shot(armature, replace(shot, request=request))
        for action in made.actions:
            carry_edits(armature, earlier.action, action, kept.other_paths, new_frames)

    if edges := _block_edges(shot):
        for action in made.actions:
            action[BLOCK_EDGES] = edges
    return made
