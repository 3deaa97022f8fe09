"""Locomotion sets of several gaits, measured: `python -m benchmarks.locomotion [SEED]`.

Each figure is the worst of the eight directions, or of the eight blends of neighbours.
"""

import sys
import time

import numpy as np

from motionwright import Engine, Motion, events_of
from motionwright.body.twisting import chest_headings, mean_heading
from motionwright.game.blending import blended, skate_speed
from motionwright.game.stances import leg_distances

GAITS = (
    ("walk", 1.3),
    ("jog", 2.4),
    ("run", 4.5),
    ("sneak", 0.8),
    ("limp", 0.7),
    ("zombie walk", 0.6),
    ("walk with a rifle", 1.5),
)
_FPS = 30


def _row(loops: dict[int, Motion], speed: float) -> list[str]:
    clips = list(loops.values())
    neighbours = zip(clips, [*clips[1:], clips[0]], strict=True)
    velocities = [
        np.asarray(loop.stride) * _FPS / len(loop) - speed * np.array([np.sin(turn), 0, np.cos(turn)])
        for turn, loop in zip(np.radians(list(loops)), clips, strict=True)
    ]
    footfalls = {
        tuple(event for event in events_of(loop) if event.name.startswith("footfall")) for loop in clips
    }
    return [
        "/".join(str(frames) for frames in {len(loop) for loop in clips}),
        f"{100 * np.linalg.norm(velocities, axis=1).max():.1f}",
        "yes" if len(footfalls) == 1 else "no",
        f"{max(abs(np.degrees(mean_heading(chest_headings(loop)))) for loop in clips):.0f}",
        f"{100 * min(leg_distances(loop)[0].min() for loop in clips):.0f}",
        f"{100 * max(np.ptp(loop.root[:, 1]) for loop in clips):.0f}",
        f"{100 * max(map(skate_speed, clips)):.1f}",
        f"{100 * max(skate_speed(blended(one, other)) for one, other in neighbours):.1f}",
    ]


def main() -> None:
    seed = int(sys.argv[1]) if sys.argv[1:] else 0
    engine = Engine("cpu")
    engine.generate("walk", 1)
    print(
        "| Gait | m/s | Frames | Velocity error, cm/s | Same footfalls | Chest, ° | Ankles apart, cm | Hip bob, cm "
        "| Skate, cm/s | Blend's skate, cm/s | CPU, s |"
    )
    for prompt, speed in GAITS:
        started = time.process_time()
        loops = engine.locomotion(prompt, speed, _FPS, seed)
        seconds = time.process_time() - started
        print("|", " | ".join([prompt, f"{speed:g}", *_row(loops, speed), f"{seconds:.1f}"]), "|")


if __name__ == "__main__":
    main()
