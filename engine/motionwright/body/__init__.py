"""A body and motion on it. Metres, Y up, facing +Z, +X to the body's left, quaternions wxyz."""
