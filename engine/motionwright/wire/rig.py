"""A rig, its sampled poses and the curves that animate it, as they cross the wire."""

from typing import Any

RigDescription = dict[str, Any]
SampledPose = dict[str, Any]
Curves = dict[str, Any]
