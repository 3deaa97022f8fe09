import numpy as np

from builders.corpora import two_actions
from motionwright.body import quaternions
from motionwright.repair.prior import load_prior
from motionwright_training.config_files import read_config
from motionwright_training.trainer import train


def test_the_pose_prior_learns_two_poses(tmp_path):
    config = read_config(
        "pose",
        [
            "train={steps=150,warmup=5,learning_rate=1e-2,ema=0.5}",
            "data.clips=64",
            "network={width=192,layers=2}",
        ],
    )
    poses = load_prior(train(config, two_actions(), tmp_path, "cpu")).sample(16)
    known = np.stack([clip.rotations[0, 1:] for clip in two_actions()])
    angles = np.linalg.norm(quaternions.difference(poses[:, None], known), axis=-1).mean(-1).min(1)
    assert angles.mean() < 0.8  # the source is 1.6 rad away
