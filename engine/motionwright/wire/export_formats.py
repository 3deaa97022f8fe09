"""The formats in which a character is exported with one action. To add one, add a row to `EXPORT_FORMATS`.

The add-on's menus and the command line's choices both come from that table.
"""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class ExportContents:
    """What an exporter needs to know. The scene spans the action's frames, and the armature plays it."""

    collection: str
    """The name of a collection that holds the objects to export and no others."""
    take_name: str
    has_modifiers: bool
    """Whether any mesh gets its shape from a modifier, such as Mirror."""
    has_held_objects: bool
    """Whether any object follows the rig by a constraint, and so moves with no keys of its own."""


@dataclass(frozen=True)
class ExportFormat:
    suffix: str
    label: str
    addon: str
    """The add-on of Blender's that has the exporter."""
    operator: str
    options: Callable[[ExportContents], dict[str, object]]
    """The operator's arguments, apart from `filepath`."""
    writes_current_pose: bool = False
    """Whether the skeleton in the file stands as on the current frame, where others write the rest pose."""

    @property
    def identifier(self) -> str:
        """What scripts pass as `export`, such as "FBX"."""
        return self.suffix.removeprefix(".").upper()


def _fbx_options(contents: ExportContents) -> dict[str, object]:
    """The take gets the scene's name."""
    return {
        "collection": contents.collection,
        "add_leaf_bones": False,
        "use_armature_deform_only": True,
        "bake_anim_use_nla_strips": False,
        "bake_anim_use_all_actions": False,
        "bake_anim_simplify_factor": 0,
        "path_mode": "COPY",
        "embed_textures": True,
    }


def _gltf_options(contents: ExportContents) -> dict[str, object]:
    return {
        "collection": contents.collection,
        "use_active_scene": True,
        "export_apply": contents.has_modifiers,
        "export_def_bones": True,
        "export_animation_mode": "ACTIVE_ACTIONS",
        "export_nla_strips_merged_animation_name": contents.take_name,
        "export_bake_animation": contents.has_held_objects,
        "export_frame_range": True,
        "export_anim_slide_to_zero": True,
        "export_anim_single_armature": False,  # Some releases would merge in every action of the file.
        "export_reset_pose_bones": False,  # That would undo what the user has posed by hand.
    }


EXPORT_FORMATS = (
    ExportFormat(".fbx", "FBX", "io_scene_fbx", "export_scene.fbx", _fbx_options, writes_current_pose=True),
    ExportFormat(".glb", "glTF", "io_scene_gltf2", "export_scene.gltf", _gltf_options),
)
"""New rows go last: a .blend stores the chosen format by its place in the table."""

BY_SUFFIX = {export_format.suffix: export_format for export_format in EXPORT_FORMATS}
