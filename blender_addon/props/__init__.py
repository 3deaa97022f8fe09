"""Props in the scene: their meshes, the holds that an action records, and the keys that follow from those."""
