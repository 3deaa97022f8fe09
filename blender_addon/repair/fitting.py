"""A new action from a file of joint positions or 2D keypoints."""

from pathlib import Path

import bpy

from ..actions.layers import beneath_layers
from ..actions.playback import play_new
from ..actions.timing import first_new_frame, scene_rate, scene_timing
from ..actions.write import building, check_animatable
from ..buttons import character_of
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps, ask
from ..errors import UserError
from ..rigs.describe import describe_rig
from ..rigs.settings import curve_options


class FitFile(JobOperator):
    """Make an action from joint positions (.npy), or from 2D keypoints (a JSON file, or a folder of them)"""

    bl_idname = "motionwright.fit_file"
    bl_label = "Fit Positions or Keypoints"
    filepath: bpy.props.StringProperty(
        description="The file, or a folder of one a frame", subtype="FILE_PATH"
    )
    filter_glob: bpy.props.StringProperty(default="*.json;*.npy;*.npz", options={"HIDDEN"})
    fps: bpy.props.FloatProperty(
        name="Frame Rate", description="The rate at which it was recorded", default=30, min=1, max=1000
    )
    image_size: bpy.props.IntVectorProperty(
        name="Picture", description="The keypoints' picture in pixels", size=2, default=(1920, 1080), min=1
    )
    focal: bpy.props.FloatProperty(
        name="Focal Length", description="In pixels. At 0 the picture's diagonal stands in", min=0
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def steps(self, context: bpy.types.Context) -> Steps:
        if not self.filepath:
            raise UserError("Choose a file of joint positions or keypoints.")
        armature = character_of(context)
        check_animatable(armature)
        path = Path(bpy.path.abspath(self.filepath)).absolute()
        first = first_new_frame(context.scene)
        timing = scene_timing(context.scene)
        with beneath_layers(armature):
            rig = describe_rig(armature)
        width, height = self.image_size
        request = wire.repair.FitRequest(
            rig=rig,
            path=str(path),
            file_fps=self.fps if self.was_given("fps") else None,
            fps=scene_rate(context.scene),
            width=width,
            height=height,
            focal=self.focal or None,
            keying=curve_options(context),
        )
        reply = yield from ask(wire.repair.FIT, request)
        curves = reply["curves"]
        action = yield from building(armature, path.stem, curves, first)
        self.warn(list(dict.fromkeys(reply["notes"] + curves["notes"] + play_new(armature, action))))
        last = first + curves["frames"] - 1
        return f'Made "{action.name}", frames {timing.scene_frame(first)} to {timing.scene_frame(last)}.'
