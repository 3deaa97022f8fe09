"""Pin Action's Keys: a key pose for each of an action's keyframes or, if every frame is one, for its extremes."""

import numpy as np

from ..actions.audition import sample_frames
from ..actions.contents import is_muted, key_times
from ..actions.hand_edits import changed_keys
from ..actions.playing import PlayingAction
from ..actions.slots import fcurves_of
from ..errors import UserError
from .key_poses import telling_rows

MAX_KEY_POSES = 100
"""More would bury the character in stick figures."""

_BAKED_SHARE = 0.4
"""An action with keys on more than this share of its frames has no in-betweens left to make."""

_MOST_POSES_IN_A_ROW = 12
"""Up to this many keyframes are poses that someone chose, however close together they lie."""


def poses_to_pin(playing: PlayingAction) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """T_world_armature and T_armature_bone of each pose, by its frame in the scene."""
    armature = playing.armature
    times = [key_times(curve) for curve in fcurves_of(armature, playing.action) if not is_muted(curve)]
    keyed = np.unique(np.concatenate([[], *times]).round()).astype(int).tolist()
    if not keyed:
        raise UserError('The action has no keys. Key a few poses, or pin them one by one with "Pin Pose".')

    pose = sample_frames(playing, keyed)
    rows = list(range(len(keyed)))
    most_chosen = min(MAX_KEY_POSES, max(_MOST_POSES_IN_A_ROW, _BAKED_SHARE * (keyed[-1] - keyed[0])))
    if len(keyed) > most_chosen:
        T_world_bone = pose["world"][:, None] @ pose["matrices"]
        rows = telling_rows(armature, T_world_bone, _edited_rows(playing, keyed), MAX_KEY_POSES)
    return {
        playing.timing.scene_frame(keyed[row]): (pose["world"][row], pose["matrices"][row]) for row in rows
    }


def _edited_rows(playing: PlayingAction, keyed: list[int]) -> list[int]:
    """Those of the frames that the user has changed, unless that is too many to be single poses."""
    edited = set().union(*changed_keys(playing.armature, playing.action).values())
    rows = [row for row, frame in enumerate(keyed) if frame in edited]
    return rows if len(rows) <= _BAKED_SHARE * min(len(keyed), MAX_KEY_POSES) else []
