"""Unit quaternions, wxyz, over any batch axes, for numpy and torch alike."""

import numpy as np
from jaxtyping import Float

from .arrays import Array, cross, dot, join, length, library, split, unit

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])


def multiply(a: Float[Array, "*#b 4"], b: Float[Array, "*#b 4"]) -> Float[Array, "*b 4"]:
    """The rotation `b` followed by `a`."""
    aw, ax, ay, az = split(a)
    bw, bx, by, bz = split(b)
    return join(
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


def inverse(q: Float[Array, "*b 4"]) -> Float[Array, "*b 4"]:
    return library(q).concatenate([q[..., :1], -q[..., 1:]], -1)


def rotate(q: Float[Array, "*#b 4"], v: Float[Array, "*#b 3"]) -> Float[Array, "*b 3"]:
    twice = 2 * cross(q[..., 1:], v)
    return v + q[..., :1] * twice + cross(q[..., 1:], twice)


def exp(rotvec: Float[Array, "*b 3"]) -> Float[Array, "*b 4"]:
    """The rotation about this vector by its length, in radians."""
    xp = library(rotvec)
    angle = length(rotvec)
    return xp.concatenate([xp.cos(angle / 2), rotvec * (xp.sin(angle / 2) / angle)], -1)


def log(q: Float[Array, "*b 4"]) -> Float[Array, "*b 3"]:
    """The rotation vector of the shorter way round."""
    xp = library(q)
    sine = length(q[..., 1:])
    w = q[..., :1]
    gain = 2 * xp.arctan2(sine, abs(w)) / sine
    return q[..., 1:] * xp.where(w < 0, -gain, gain)


def difference(a: Float[Array, "*#b 4"], b: Float[Array, "*#b 4"]) -> Float[Array, "*b 3"]:
    """The rotation vector `r` with `exp(r) * a = b`. Its length is the angle between the two."""
    return log(multiply(b, inverse(a)))


def turned(q: Float[Array, "*#b 4"], rotvec: Float[Array, "*#b 3"]) -> Float[Array, "*b 4"]:
    """`exp(rotvec) * q`: undoes `difference`."""
    return multiply(exp(rotvec), q)


def slerp(a: Float[Array, "*#b 4"], b: Float[Array, "*#b 4"], share: Array) -> Float[Array, "*b 4"]:
    """The rotation `share` of the way from `a` to `b`: a number, or an array with a last axis of one."""
    return turned(a, share * difference(a, b))


def between(a: Float[Array, "*#b 3"], b: Float[Array, "*#b 3"]) -> Float[Array, "*b 4"]:
    """The smallest rotation that turns direction `a` into direction `b`."""
    xp = library(a)
    a = unit(a)
    b = unit(b)
    w = 1 + dot(a, b)
    # Between opposite directions, half a turn about any perpendicular axis will do.
    x, y, z = split(a)
    perpendicular = xp.where((abs(x) > abs(z))[..., None], join(-y, x, 0 * x), join(0 * x, -z, y))
    return unit(xp.concatenate([w, xp.where(w < 1e-9, perpendicular, cross(a, b))], -1))


def yaw(angle: Float[Array, "*b"]) -> Float[Array, "*b 4"]:
    """A turn about +Y; positive is to the body's left."""
    xp = library(angle)
    return join(xp.cos(angle / 2), 0 * angle, xp.sin(angle / 2), 0 * angle)


def heading(q: Float[Array, "*b 4"]) -> Float[Array, "*b"]:
    """The turn away from facing +Z, read from the left axis so that it holds for a body that bends over."""
    w, x, y, z = split(q)
    return library(q).arctan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z))


def to_matrix(q: Float[Array, "*b 4"]) -> Float[Array, "*b 3 3"]:
    w, x, y, z = split(q)
    entries = join(
        *(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        *(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        *(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    )
    return entries.reshape(*q.shape[:-1], 3, 3)


def from_matrix(m: Float[Array, "*b 3 3"]) -> Float[Array, "*b 4"]:
    """Shepperd's method: of four multiples of the quaternion, take the one with the largest pivot."""
    xp = library(m)
    xx, xy, xz, yx, yy, yz, zx, zy, zz = split(m.reshape(*m.shape[:-2], 9))
    by_w = join(1 + xx + yy + zz, zy - yz, xz - zx, yx - xy)
    by_x = join(zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx)
    by_y = join(xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy)
    by_z = join(yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz)
    x_or_y = xp.where((xx > yy)[..., None], by_x, by_y)
    z_or_w = xp.where((xx < -yy)[..., None], by_z, by_w)
    return unit(xp.where((zz < 0)[..., None], x_or_y, z_or_w))


def continuous(q: Float[Array, "*b frames joints 4"]) -> Float[Array, "*b frames joints 4"]:
    """The same rotations with no change of sign from frame to frame, starting with w >= 0."""
    xp = library(q)
    first_w = q[..., :1, :, :1]
    with_frame_before = dot(q[..., 1:, :, :], q[..., :-1, :, :])
    flips_so_far = (xp.concatenate([first_w, with_frame_before], -3) < 0).cumsum(-3)
    return xp.where(flips_so_far % 2 == 1, -q, q)
