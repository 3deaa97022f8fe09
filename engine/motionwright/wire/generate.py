"""The messages of generating. Places are in Blender's world, and frames count from the clip's first."""
