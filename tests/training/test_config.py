import pytest

from builders.corpora import tiny, two_actions
from motionwright.errors import InputError
from motionwright_training.config_files import bundled_configs, read_config
from motionwright_training.tasks.registry import TASKS
from motionwright_training.trainer import train


def test_every_bundled_config_reads_and_every_task_has_one():
    assert {read_config(name).task for name in bundled_configs()} == set(TASKS)


def test_a_config_extends_a_bundled_one(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('extends = "cpu/distil"\ndata.shares.keyed = 0', "utf-8")
    config = read_config(str(path))
    assert (config.task, config.train.minutes) == ("distil", 38)
    assert (config.data.shares["keyed"], config.data.shares["layered"]) == (0, 9)
    path.write_text('extends = "mine.toml"', "utf-8")
    with pytest.raises(InputError, match="not one of"):
        read_config(str(path))


def test_the_later_of_steps_and_minutes_holds():
    assert read_config("cpu/teacher", ["train.steps=5"]).train.minutes == 0
    assert read_config("finetune", ["train.minutes=2"]).train.minutes == 2


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("train.stepz=3", "no setting train.stepz.* steps, minutes"),
        ("sede=3", "no setting sede.* task, seed"),
        ("train=3", "train cannot be 3"),
        ("train.steps=0", "train.steps cannot be 0"),
        ("train.steps='many'", "integer"),
        ("train.steps=true", "integer"),
        ("data.shares.user='most'", "data.shares.user"),
        ("data.shares.user=-1", "data.shares.user"),
        ("space.name=xyz", "needs quotes"),
        ("space.name='voxels'", "must be one of"),
        ("network.depth=3", "depth"),
        ("network.heads=5", "heads"),
        ("train.minutes=inf", "train.minutes cannot be"),
        ("loss.jionts=1", "no setting loss.jionts.* joints, steps"),
        ("loss.joints=-1", "loss.joints cannot be -1"),
        ("model.corrections=['polish']", "no correction 'polish'"),
        ("model.longest_seconds=0.5", "longest clip"),
        ("task='distil'", "needs a teacher"),
    ],
)
def test_a_bad_setting_is_named(change, words, tmp_path):
    with pytest.raises(InputError, match=words):
        train(tiny("direct", change), two_actions(), tmp_path, "cpu")


@pytest.mark.parametrize("name", ["pose", "retrieval"])
@pytest.mark.parametrize(("change", "words"), [("network.depth=3", "depth"), ("start='direct'", "scratch")])
def test_a_setting_that_a_task_has_no_use_for_is_refused(name, change, words, tmp_path):
    with pytest.raises(InputError, match=words):
        train(read_config(name, ["train.steps=1", "data.clips=2", change]), two_actions(), tmp_path, "cpu")


def test_a_config_file_must_be_utf_8_and_may_have_a_byte_order_mark(tmp_path):
    path, text = tmp_path / "mine.toml", "seed = 3  # café\r\ndata.longest_travel = inf"
    path.write_bytes(text.encode("utf-8-sig"))
    assert (read_config(str(path)).seed, read_config(str(path)).data.longest_travel) == (3, float("inf"))
    path.write_bytes(text.encode("latin-1"))
    with pytest.raises(InputError, match="not UTF-8"):
        read_config(str(path))
