"""Live update: let go of a pin or a block, and the last shot is made again. A newer change drops the request."""

from dataclasses import dataclass, replace

import bpy

from ..actions.contents import checksum
from ..actions.hand_edits import is_as_written
from ..actions.playing import playing_action
from ..actions.slots import action_of
from ..engine import status
from ..engine.jobs import Job, Steps, running
from ..registration import Part
from ..sets.messages import set_state
from .blocks import block_messages
from .cue_states import cue_state
from .pins import pins_of
from .remaking import make_again
from .shot_plans import Shot

_POLL_SECONDS = 0.1
"""Short enough to feel immediate."""

_DRAGGING_OPERATORS = ("TRANSFORM_OT", "GIZMOGROUP_OT", "MOTIONWRIGHT_OT_drag_block")

_WATCHED_SETTINGS = ("enabled", "bone", "frame", "use_range", "until", "placed", "use_heading", "hand_shape")


@dataclass
class _FollowedShot:
    """Names and numbers only, so that undo cannot leave it pointing at freed data."""

    armature_name: str
    shot: Shot
    action_name: str
    watched: list[object]
    job: Job | None = None


_last: _FollowedShot | None = None


def remember(armature: bpy.types.Object, shot: Shot, actions: list[bpy.types.Action]) -> None:
    """Makes this the shot that follows the pins, if it made a single new action."""
    global _last
    _last = None
    if len(actions) > 1 or shot.continued:
        return
    (action,) = actions
    _last = _FollowedShot(armature.name, shot, action.name, _watched(armature, shot))


def followed(context: bpy.types.Context) -> bpy.types.Object | None:
    """The character whose last shot is still the motion that it plays."""
    armature = context.scene.objects.get(_last.armature_name) if _last else None
    if _last is None or armature is None or armature.type != "ARMATURE":
        return None
    playing = playing_action(armature, _last.shot.timing.scene_frame(_last.shot.first_frame))
    return armature if playing and playing.action.name == _last.action_name else None


def follow() -> Job | None:
    """A job that makes the shot again, if the pins have changed and are at rest."""
    context = bpy.context
    armature = followed(context)
    if _last is None or armature is None or armature.mode == "EDIT" or _is_dragging(context):
        return None
    watched = _watched(armature, _last.shot)
    is_busy = any(job is not _last.job for job in running)
    if watched == _last.watched or is_busy:
        return None
    if _last.job:
        _last.job.cancel()
    _last.watched = watched
    _last.job = Job(_remake(armature, _last), "Following the pins", armature)
    return _last.job


def _remake(armature: bpy.types.Object, last: _FollowedShot) -> Steps:
    """The action that it replaces is deleted only if nobody has edited it or used it elsewhere."""
    shot = _with_present_blocks(armature, last.shot)
    playing = playing_action(armature, last.shot.timing.scene_frame(last.shot.first_frame))
    assert playing is not None
    made = yield from make_again(armature, shot, playing)
    (action,) = made.actions
    old = playing.action
    is_unused = old.users == int(old.use_fake_user)
    if is_unused and is_as_written(armature, old):
        bpy.data.actions.remove(old)
        action.name = last.action_name
    last.shot = shot
    last.action_name = action.name
    return None


def _with_present_blocks(armature: bpy.types.Object, shot: Shot) -> Shot:
    """A shot that was made from the blocks, with the frames and the prompts that they have now."""
    if isinstance(shot.request["prompt"], str) or not armature.motionwright_blocks:
        return shot
    request = shot.request.copy()
    request["prompt"] = blocks = block_messages(armature)
    request["seconds"] = sum(block["seconds"] for block in blocks)
    first = min(block.frame_start for block in armature.motionwright_blocks)
    return replace(shot, request=request, first_frame=shot.timing.action_frames(first, first).start)


def pin_states(armature: bpy.types.Object) -> list[object]:
    """A value that changes whenever the user changes any of the character's pins."""
    return [_pin_state(pin_object, armature) for pin_object in pins_of(bpy.context.scene, armature)]


def _watched(armature: bpy.types.Object, shot: Shot) -> list[object]:
    """The state of the pins and the set, and of the blocks if the shot was made from them."""
    blocks = () if isinstance(shot.request["prompt"], str) else armature.motionwright_blocks
    block_states = [(block.prompt, block.frame_start, block.frame_end) for block in blocks]
    return [*pin_states(armature), *block_states, *set_state(shot.set_choice)]


def _pin_state(pin_object: bpy.types.Object, armature: bpy.types.Object) -> list[object]:
    """What the user can change. Playback must not count, so nothing animated is read at the current frame."""
    pin = pin_object.motionwright_pin
    state: list[object] = [getattr(pin, name) for name in _WATCHED_SETTINGS]
    state += [*pin.position_axes, *pin.rotation_axes, *cue_state(pin)]

    thing = pin_object
    while thing and thing != armature:  # The character's own action changes with each update.
        action = action_of(thing)
        state.append(checksum(thing, action) if action else thing.matrix_basis.copy())
        thing = thing.parent

    if pin_object.type == "CURVE":
        for spline in pin_object.data.splines:
            state += [(*point.co, *point.handle_left, *point.handle_right) for point in spline.bezier_points]
            state += [tuple(point.co) for point in spline.points]
    return state


def _is_dragging(context: bpy.types.Context) -> bool:
    operators = (operator for window in context.window_manager.windows for operator in window.modal_operators)
    return any(operator.bl_idname.startswith(_DRAGGING_OPERATORS) for operator in operators)


def _finished(job: Job) -> None:
    status.show_error(job.error)
    if not (job.error or job.cancelled):
        bpy.ops.ed.undo_push(message="Live Update")


def _tick() -> float:
    if bpy.context.window_manager.motionwright_live and (job := follow()):
        job.in_background(_finished)
    return _POLL_SECONDS


def _forget(*_: object) -> None:
    global _last
    _last = None


def _after_undo(*_: object) -> None:
    """Pins that undo moves are no request: a new undo step would wipe out redo."""
    armature = followed(bpy.context)
    if _last and armature:
        _last.watched = _watched(armature, _last.shot)


_SWITCH = bpy.props.BoolProperty(
    name="Live Update", description="Make the last shot again whenever you let go of a pin"
)

PART = Part(
    stored=[(bpy.types.WindowManager, "motionwright_live", _SWITCH)],
    handlers=[
        (bpy.app.handlers.load_pre, _forget),
        (bpy.app.handlers.undo_post, _after_undo),
        (bpy.app.handlers.redo_post, _after_undo),
    ],
    timers=[_tick],
)
