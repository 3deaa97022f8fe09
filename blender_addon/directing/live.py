"""Live update: let go of a pin and the last shot is made again. A newer change drops the request under way."""

import zlib
from dataclasses import dataclass

import bpy

from ..actions.contents import points_of
from ..actions.slots import action_of, fcurves_of
from ..engine import status
from ..engine.jobs import Job, Steps, running
from ..registration import Part
from .pins import pins_of
from .shots import Made, Shot

_POLL_SECONDS = 0.1
_WATCHED = ("enabled", "bone", "frame", "use_range", "until", "placed", "use_heading")


@dataclass
class _Following:
    """Names and numbers only, so that undo cannot leave it pointing at freed data."""

    armature: str
    shot: Shot
    action: str
    keys: int | None
    """The action's fingerprint, which is not worth taking while Live Update is off."""
    pins: list[object]
    job: Job | None = None


_following: list[_Following] = []


def _fingerprint(armature: bpy.types.Object, action: bpy.types.Action) -> int:
    total = 0
    for curve in fcurves_of(armature, action):
        total = zlib.crc32(points_of(curve).data, total)
    return total


def _state_of(pin_object: bpy.types.Object) -> object:
    """What the user can change. Playback must not count, so nothing animated is read at the current frame."""
    pin, places, thing = pin_object.motionwright_pin, [], pin_object
    while thing:
        action = action_of(thing)
        places.append(_fingerprint(thing, action) if action else thing.matrix_basis.copy())
        thing = thing.parent
    for spline in pin_object.data.splines if pin_object.type == "CURVE" else ():
        places += [(*point.co, *point.handle_left, *point.handle_right) for point in spline.bezier_points]
        places += [tuple(point.co) for point in spline.points]
    return places, *pin.position_axes, *pin.rotation_axes, *(getattr(pin, name) for name in _WATCHED)


def _pin_states(armature: bpy.types.Object) -> list[object]:
    return [_state_of(pin_object) for pin_object in pins_of(bpy.context.scene, armature)]


def remember(armature: bpy.types.Object, shot: Shot, made: Made) -> None:
    """Only a single new action is followed."""
    _following.clear()
    if len(made.actions) == 1 and not shot.continues:
        (action,) = made.actions
        keys = _fingerprint(armature, action) if bpy.context.window_manager.motionwright_live else None
        _following.append(_Following(armature.name, shot, action.name, keys, _pin_states(armature)))


def followed(context: bpy.types.Context) -> bpy.types.Object | None:
    """The character whose last shot is still the action that it plays."""
    armature = context.scene.objects.get(_following[0].armature) if _following else None
    action = action_of(armature) if armature else None
    return armature if action and action.name == _following[0].action else None


def _remade(armature: bpy.types.Object, following: _Following) -> Steps:
    """The action that it replaces is deleted only if nobody has edited it or used it elsewhere."""
    (action,) = (yield from following.shot.make(armature)).actions
    old = bpy.data.actions.get(following.action)
    if old and old.users <= old.use_fake_user and _fingerprint(armature, old) == following.keys:
        bpy.data.actions.remove(old)
        action.name = following.action
    following.action, following.keys = action.name, _fingerprint(armature, action)
    return None


def _dragging(context: bpy.types.Context) -> bool:
    operators = (operator for window in context.window_manager.windows for operator in window.modal_operators)
    return any(operator.bl_idname.startswith(("TRANSFORM_OT", "GIZMOGROUP_OT")) for operator in operators)


def _finished(job: Job) -> None:
    status.show_error(job.error)
    if not (job.error or job.cancelled):
        bpy.ops.ed.undo_push(message="Live Update")


def follow() -> Job | None:
    """Starts a job if the pins have changed and are at rest."""
    context = bpy.context
    armature = followed(context)
    if armature is None or armature.mode == "EDIT" or _dragging(context):
        return None
    following, states = _following[0], _pin_states(armature)
    if states == following.pins or any(job is not following.job for job in running):
        return None
    if following.job:
        following.job.cancel()
    following.pins, following.job = states, Job(_remade(armature, following), "Following the pins", armature)
    return following.job


def _tick() -> float:
    if bpy.context.window_manager.motionwright_live and (job := follow()):
        job.in_background(_finished)
    return _POLL_SECONDS


def _forget(*_: object) -> None:
    _following.clear()


def _after_undo(*_: object) -> None:
    """Pins that undo moves are no request: a new undo step would wipe out redo."""
    if armature := followed(bpy.context):
        _following[0].pins = _pin_states(armature)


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
