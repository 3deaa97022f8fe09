"""An FBX file's takes: for each, the layers of curves that move its models."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..node_trees import Seconds
from .curves import Curve, curve_from_arrays, curve_from_list
from .document import Fbx, FbxObject
from .records import Record

TRANSLATION = "Lcl Translation"
ROTATION = "Lcl Rotation"
SCALING = "Lcl Scaling"

_PROPERTIES_BY_LETTER = {"T": TRANSLATION, "R": ROTATION, "S": SCALING}
"""What FBX 6 calls them in a take."""

_AXES = "XYZ"

_CLASSIC_TICKS_A_SECOND = 46_186_158_000
_RECENT_TICKS_A_SECOND = 141_120_000
"""Files since 2019 may count time in these, and then say so in their header."""
_CLASSIC_TIME_CODE = 127

_FIRST_VERSION_WITH_SLOPES_AS_BITS = 7200


@dataclass(frozen=True, eq=False)
class Track:
    """One animated property of one model."""

    curves: dict[int, Curve]
    constants: dict[int, float]
    """The take's own values for the axes that have no curve."""

    def at(self, times: Seconds, unanimated: Float[np.ndarray, " 3"]) -> Float[np.ndarray, "times 3"]:
        values = np.tile(unanimated, (len(times), 1))
        for axis, constant in self.constants.items():
            values[:, axis] = constant
        for axis, curve in self.curves.items():
            values[:, axis] = curve.at(times)
        return values


@dataclass(frozen=True, eq=False)
class Layer:
    tracks: dict[FbxObject, dict[str, Track]]
    weight: float = 1.0
    is_additive: bool = False
    adds_euler_angles: bool = False
    """Otherwise an additive layer's rotation is multiplied onto the one below."""


@dataclass(frozen=True, eq=False)
class Take:
    name: str
    layers: list[Layer]
    stated_seconds: float


def read_takes(fbx: Fbx) -> list[Take]:
    if fbx.is_version_6:
        return [_listed_take(fbx, record) for record in fbx.top["Takes"].all("Take")]
    driven = defaultdict(list)
    for connection in fbx.connections:
        if connection.property in _PROPERTIES_BY_LETTER.values():
            driven[connection.source].append((connection.target, connection.property))
    return [_stacked_take(fbx, stack, driven) for stack in fbx.of_kind("AnimationStack")]


def _ticks_a_second(fbx: Fbx) -> int:
    time_code = fbx.top["FBXHeaderExtension"]["OtherFlags"]["TCDefinition"].value(_CLASSIC_TIME_CODE)
    return _CLASSIC_TICKS_A_SECOND if time_code == _CLASSIC_TIME_CODE else _RECENT_TICKS_A_SECOND


def _listed_take(fbx: Fbx, record: Record) -> Take:
    """A take of FBX 6, which holds its own curves and has one layer."""
    tracks: dict[FbxObject, dict[str, Track]] = defaultdict(dict)
    for model in record.all("Model"):
        transforms = [channel for channel in model.all("Channel") if channel.value() == "Transform"]
        for channel in (channel for transform in transforms for channel in transform.all("Channel")):
            if model.value() in fbx.objects and channel.value() in _PROPERTIES_BY_LETTER:
                name = _PROPERTIES_BY_LETTER[channel.value()]
                tracks[fbx.objects[model.value()]][name] = _listed_track(channel)
    start, stop = record["LocalTime"].values or (0, 0)
    return Take(str(record.value("")), [Layer(tracks)], (stop - start) / _CLASSIC_TICKS_A_SECOND)


def _listed_track(channel: Record) -> Track:
    track = Track({}, {})
    for component in channel.all("Channel"):
        axis = _AXES.index(component.value())
        if component["Default"].values:
            track.constants[axis] = component["Default"].value()
        if curve := curve_from_list(component["Key"].values, _CLASSIC_TICKS_A_SECOND):
            track.curves[axis] = curve
    return track


def _stacked_take(fbx: Fbx, stack: FbxObject, driven: dict[FbxObject, list[tuple[FbxObject, str]]]) -> Take:
    """A take of FBX 7. `driven` gives the models and properties that each curve node moves."""
    layers = []
    for index, (layer, _, _) in enumerate(fbx.into(stack, "AnimationLayer")):
        tracks: dict[FbxObject, dict[str, Track]] = defaultdict(dict)
        for curve_node, _, _ in fbx.into(layer, "AnimationCurveNode"):
            for model, name in driven.get(curve_node, ()):
                tracks[model][name] = _connected_track(fbx, curve_node)
        if index == 0:
            layers.append(Layer(tracks))
        elif not layer.number("Mute", 0):
            weight = layer.number("Weight", 100) / 100
            is_additive = layer.number("BlendMode", 0) == 0
            layers.append(
                Layer(tracks, weight, is_additive, layer.number("RotationAccumulationMode", 0) == 1)
            )
    stated_ticks = stack.number("LocalStop", 0) - stack.number("LocalStart", 0)
    return Take(stack.name, layers, stated_ticks / _ticks_a_second(fbx))


def _connected_track(fbx: Fbx, curve_node: FbxObject) -> Track:
    axes = {f"d|{letter}": axis for axis, letter in enumerate(_AXES)}
    constants = {
        axis: curve_node.number(name, 0) for name, axis in axes.items() if name in curve_node.properties
    }
    slopes_are_bits = fbx.is_text and fbx.version >= _FIRST_VERSION_WITH_SLOPES_AS_BITS
    curves = {}
    for source, _, name in fbx.into(curve_node, "AnimationCurve"):
        curve = curve_from_arrays(source.record, _ticks_a_second(fbx), slopes_are_bits)
        if curve and name in axes:
            curves[axes[name]] = curve
    return Track(curves, constants)
