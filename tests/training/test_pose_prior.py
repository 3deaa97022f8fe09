import numpy as np
import torch

from builders.corpora import two_actions
from motionwright.body import quaternions
from motionwright.body.skeleton import joint_index, joint_mask
from motionwright.networks.checkpoint import read_checkpoint
from motionwright.networks.limb_net import LimbNet, limb_features
from motionwright.repair.prior import load_prior
from motionwright_training.config_files import read_config
from motionwright_training.corpus.held_out import takes_of, without_actions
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


def test_the_limb_network_learns_and_saves_its_rate(tmp_path):
    settings = ["train={steps=100,warmup=5,learning_rate=1e-2,ema=0.5}", "data.clips=4", "network={width=32}"]
    checkpoint = read_checkpoint(train(read_config("limbs", settings), two_actions(), tmp_path, "cpu"))
    network = LimbNet(**checkpoint.sections["config"]).eval()
    checkpoint.fill(network)

    clip = two_actions()[0]
    root = torch.from_numpy(clip.root[None])
    rotations = torch.from_numpy(clip.rotations[None])
    hidden = torch.from_numpy(joint_mask(["right_arm"])).expand(rotations.shape[:3])
    poses = network(limb_features(root, rotations, hidden), torch.ones(root.shape[:2], dtype=bool))
    errors = quaternions.difference(poses, rotations[:, :, 1:]).norm(dim=-1)
    assert (
        errors[..., joint_index("right_shoulder") - 1].max() < 0.4
    )  # It is raised by 1.2, as the left one is.
    assert checkpoint.sections["fps"] == clip.fps


def test_a_held_out_action_is_scored_and_never_trained_on():
    clips = two_actions()
    word = clips[0].spans[0].texts[0].split()[0].upper()
    assert takes_of(clips, word) == clips[:1]
    assert without_actions(clips, [word]) == clips[1:]
