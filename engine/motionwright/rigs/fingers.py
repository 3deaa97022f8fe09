"""Former names."""

from ..body.motion import HandPoses as HandPoses
