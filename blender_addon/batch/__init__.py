"""Many takes or prompts onto one or many rigs."""

import bpy

from .operators import GenerateList, Retarget, RetargetActions
from .panel import BatchPanel

register, unregister = bpy.utils.register_classes_factory(
    (Retarget, RetargetActions, GenerateList, BatchPanel)
)
