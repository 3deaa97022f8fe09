"""Live update: let go of a pin and the last shot is made again. A newer change drops the request under way."""

import zlib
from dataclasses import dataclass

import bpy

from ..actions.contents import points_of
from ..actions.playing import playing_action
from ..actions.slots import action_of, fcurves_of
from ..engine import status
from ..engine.jobs import Job, Steps, running
from ..registration import Part
from .pins import pins_of
from .shot_plans import Shot
from .shots import make_shot

_POLL_SECONDS = 0.1
"""Short enough to feel immediate."""

_WATCHED_SETTINGS = ("enabled", "bone", "frame", "use_range", "until", "placed", "use_heading")


@dataclass
class _FollowedShot:
    """Names and numbers only, so that undo cannot leave it pointing at freed data."""

    armature_name: str
    shot: Shot
    action_name: str
    fingerprint: int | None
    """The action's, which is not worth taking while Live Update is off."""
    pin_states: list[object]
    job: Job | None = None


_last: _FollowedShot | None = None


def remember(armature: bpy.types.Object, shot: Shot, actions: list[bpy.types.Action]) -> None:
    """Makes this the shot that follows the pins, if it made a single new action."""
    global _last
    _last = None
    if len(actions) > 1 or shot.continued:
        return
    (action,) = actions
    is_on = bpy.context.window_manager.motionwright_live
    fingerprint = _fingerprint(armature, action) if is_on else None
    _last = _FollowedShot(armature.name, shot, action.name, fingerprint, _pin_states(armature))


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
    pin_states = _pin_states(armature)
    is_busy = any(job is not _last.job for job in running)
    if pin_states == _last.pin_states or is_busy:
        return None
    if _last.job:
        _last.job.cancel()
    _last.pin_states = pin_states
    _last.job = Job(_remake(armature, _last), "Following the pins", armature)
    return _last.job


def _remake(armature: bpy.types.Object, last: _FollowedShot) -> Steps:
    """The action that it replaces is deleted only if nobody has edited it or used it elsewhere."""
    made = yield from make_shot(armature, last.shot)
    (action,) = made.actions
    old = bpy.data.actions.get(last.action_name)
    is_unused = old is not None and old.users == int(old.use_fake_user)
    if is_unused and _fingerprint(armature, old) == last.fingerprint:
        bpy.data.actions.remove(old)
        action.name = last.action_name
    last.action_name = action.name
    last.fingerprint = _fingerprint(armature, action)
    return None


def _fingerprint(thing: bpy.types.Object, action: bpy.types.Action) -> int:
    """A checksum of the object's keys in the action."""
    checksum = 0
    for curve in fcurves_of(thing, action):
        checksum = zlib.crc32(points_of(curve).data, checksum)
    return checksum


def _pin_states(armature: bpy.types.Object) -> list[object]:
    return [_pin_state(pin_object, armature) for pin_object in pins_of(bpy.context.scene, armature)]


def _pin_state(pin_object: bpy.types.Object, armature: bpy.types.Object) -> list[object]:
    """What the user can change. Playback must not count, so nothing animated is read at the current frame."""
    pin = pin_object.motionwright_pin
    state: list[object] = [getattr(pin, name) for name in _WATCHED_SETTINGS]
    state += [*pin.position_axes, *pin.rotation_axes]

    thing = pin_object
    while thing and thing != armature:  # The character's own action changes with each update.
        action = action_of(thing)
        state.append(_fingerprint(thing, action) if action else thing.matrix_basis.copy())
        thing = thing.parent

    if pin_object.type == "CURVE":
        for spline in pin_object.data.splines:
            state += [(*point.co, *point.handle_left, *point.handle_right) for point in spline.bezier_points]
            state += [tuple(point.co) for point in spline.points]
    return state


def _is_dragging(context: bpy.types.Context) -> bool:
    operators = (operator for window in context.window_manager.windows for operator in window.modal_operators)
    return any(operator.bl_idname.startswith(("TRANSFORM_OT", "GIZMOGROUP_OT")) for operator in operators)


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
        _last.pin_states = _pin_states(armature)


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
