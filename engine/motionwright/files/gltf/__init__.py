"""glTF 2.0, and VRM and VRMA, which are glTF with a map of the humanoid's bones."""
