"""An index is built from a corpus's captions, and reads back as it was written."""

import numpy as np
import pytest

from motionwright.catalogue.index import ActionIndex
from motionwright.catalogue.matching import match
from motionwright.catalogue.sentences import sentence_vector
from motionwright.errors import InputError
from motionwright_training.catalogue.building import build_index, captions_of, sentence_vectors
from motionwright_training.catalogue.calibration import calibrate
from motionwright_training.corpus.clip import Clip, Span

SPANS = (
    Span(0, 40, ("punch", "throw a jab")),
    Span(0, 60, ("a punch", "hit him")),
    Span(0, 200, ("walk", "stroll along"), steady=True),
    Span(0, 200, ("someone else's sentence about swimming",), "humanml3d"),
)
CLIPS = [Clip("own/take", np.zeros((200, 3)), np.zeros((200, 22, 4)), np.zeros((200, 4), bool), SPANS)]


def test_an_index_joins_wordings_and_ships_no_one_elses_text(tmp_path):
    build_index(CLIPS, sentence_vectors(captions_of(CLIPS))).write(tmp_path)
    index = ActionIndex.read(tmp_path)

    listing = index.listing
    categories = [listing["categories"][number] for number in listing["category_of"]]
    assert dict(zip(listing["names"], categories, strict=True)) == {"walk": "Walking", "punch": "Fighting"}
    np.testing.assert_array_equal(index.seconds, [np.nan, 2.5, np.nan])
    np.testing.assert_array_equal(index.ongoing, [1, 0, np.nan])

    matches = match(index, "throw a jab", sentence_vector("throw a jab"))
    assert matches.nearest_caption[1] == pytest.approx(1, abs=0.02)
    assert matches.coverage.tolist() == pytest.approx([0, 1, 0])


def test_a_small_corpus_cannot_be_calibrated():
    with pytest.raises(InputError, match="too small"):
        calibrate(CLIPS, sentence_vectors(captions_of(CLIPS)))
