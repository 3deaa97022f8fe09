import inspect
import os
import subprocess
import sys

import numpy as np
import pytest

from motionwright import Engine, MotionwrightError
from motionwright.body import quaternions
from motionwright.errors import Cancelled


@pytest.mark.parametrize(("model", "fps"), [("direct", 20), ("direct", 29.97), ("manifold", 60)])
def test_a_walk_starts_at_the_origin_and_goes_forward(engine, model, fps):
    motion = engine.generate("walk", seconds=3, fps=fps, model=model)
    assert motion.positions.shape == (round(3 * fps), 22, 3)
    assert motion.root[0, ::2] == pytest.approx(0, abs=1e-3)
    assert quaternions.heading(motion.rotations[0, 0]) == pytest.approx(0, abs=0.01)
    assert motion.root[-1, 2] > 2
    assert ((motion.rotations[1:] * motion.rotations[:-1]).sum(-1) > 0).all()


def test_the_seed_decides_the_clip_at_any_rate_and_in_any_batch(engine):
    first, again, other = (engine.generate("dance", 2, seed) for seed in (3, 3, 4))
    assert np.array_equal(first.rotations, again.rotations)
    assert abs(first.positions - other.positions).max() > 0.2
    assert abs(engine.generate("dance", 2, 3, fps=60).positions[::3] - first.positions).mean() < 0.01
    assert abs(engine.variations("dance", 6, 2, 0)[4].positions - other.positions).mean() < 0.02


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(({"seconds": seconds}, "length") for seconds in (0, -1, float("nan"), 1e9, "long")),
        ({"seconds": 0.01}, "frames"),
        ({"prompt": "走る"}, "look like English"),
        ({"fps": 0}, "frame rate"),
        ({"seed": -1}, "seed"),
        ({"steps": 0}, "Steps"),
        ({"guidance": float("inf")}, "Guidance"),
        ({"model": "huge"}, "neither"),
        ({"pins": [("head", 3)]}, "must be a Pin"),
    ],
)
def test_unusable_arguments_are_named(engine, arguments, message):
    with pytest.raises(MotionwrightError, match=message):
        engine.generate(**{"prompt": "walk"} | arguments)


def test_progress_rises_and_can_cancel(engine):
    seen = []
    engine.generate("walk, then jump", 2, progress=seen.append)
    assert len(seen) > 2
    assert seen == sorted(seen)

    def cancel(done):
        raise Cancelled

    with pytest.raises(Cancelled):
        engine.generate("walk", 2, progress=cancel)


def test_torch_is_not_imported_until_a_model_is_needed():
    code = "import sys, motionwright, motionwright.cli.main; motionwright.Engine(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("method", [name for name in dir(Engine) if not name.startswith("_")])
def test_public_methods_name_every_argument(method):
    member = getattr(Engine, method)
    parameters = inspect.signature(getattr(member, "fget", member)).parameters.values()
    assert not [p.name for p in parameters if p.kind in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]


def test_torchs_settings_are_in_place_before_it_loads():
    environment = {name: value for name, value in os.environ.items() if name != "GOMP_SPINCOUNT"}
    code = "import motionwright.engine, os, sys; sys.exit('torch' in sys.modules or 'GOMP_SPINCOUNT' not in os.environ)"
    assert subprocess.run([sys.executable, "-c", code], env=environment, check=False).returncode == 0
