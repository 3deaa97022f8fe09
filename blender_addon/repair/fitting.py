"""A new action from a file of joint positions or 2D keypoints."""

from pathlib import Path

import bpy

from ..actions.sample import scene_rate
from ..actions.write import check_animatable, write_action
from ..buttons import character_of
from ..engine.job_operator import JobOperator
from ..engine.jobs import Request, Steps
from ..errors import UserError
from ..rigs.describe import describe_rig
from ..rigs.settings import curve_options


class FitFile(JobOperator):
    """Make an action from joint positions (.npy), or from OpenPose or COCO keypoints (a JSON file, or a folder)"""

    bl_idname, bl_label = "motionwright.fit_file", "Fit Positions or Keypoints"
    filepath: bpy.props.StringProperty(
        description="The file, or a folder of one a frame", subtype="FILE_PATH"
    )
    filter_glob: bpy.props.StringProperty(default="*.json;*.npy", options={"HIDDEN"})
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
        armature, first = character_of(context), context.scene.frame_current
        path, (width, height) = Path(bpy.path.abspath(self.filepath)), self.image_size
        check_animatable(armature)
        message = {
            "rig": describe_rig(armature),
            "path": str(path.absolute()),
            "file_fps": self.fps,
            "fps": scene_rate(context.scene),
            "camera": {"width": width, "height": height, "focal": self.focal or None},
            "keys": curve_options(context),
        }
        curves = (yield Request("repair.fit", message))["curves"]
        action = write_action(armature, path.stem, curves, first)
        self.warn(curves["notes"])
        return f'Made "{action.name}", frames {first} to {first + curves["frames"] - 1}.'
