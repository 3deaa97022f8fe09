"""Adding fingers to an action in Blender."""

from ...engine import Engine
from ...errors import InputError
from ...hands.fingers import KEPT_NOTE
from ...hands.hand_shape import NO_FINGERS, HandShape
from ...progress import Progress
from ...rigs.character import Character
from ...rigs.keyframes import key_changes
from ...rigs.posed_hands import hands_with_fingers_among
from ...rigs.samples import Samples
from ...wire import hands as wire
from ..hand_shapes import hand_shapes
from ..loops import as_loop, with_closing_frame
from . import served


def add(engine: Engine, request: wire.AddRequest, progress: Progress) -> wire.AddReply:
    """Curves for the fingers alone, over all the sampled frames."""
    character = Character.from_message(request["rig"])
    if character.resting_hands is None:
        raise InputError(
            f"{character.armature.name} has no finger bones, so there are no fingers to animate."
        )
    samples = Samples.from_message(request["pose"])
    before = character.read(samples)
    edited = [] if request["overwrite"] else hands_with_fingers_among(character, request["edited_bones"])
    motion = engine.add_hands(
        as_loop(before) if request["loop"] else before,
        request["prompt"],
        pins=hand_shapes(character, request["shapes"]) + [HandShape(hand, NO_FINGERS) for hand in edited],
        overwrite=request["overwrite"],
        body=character,
    )
    after = with_closing_frame(motion) if request["loop"] else motion
    keyframes = key_changes(character, after, samples, joints=[])
    return {"curves": keyframes.to_message(), "notes": [*motion.notes, *map(KEPT_NOTE.format, edited)]}


JOBS = served(wire.ADD, add)
