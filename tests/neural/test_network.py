"""A saved network names its own outputs, and its cached copy has a lasting name."""

from dataclasses import replace

import numpy as np
import pytest

import refree
from refree.neural.heads import FIRST_HEADS
from refree.neural.inference import predict
from refree.neural.sentence_encoder import SentenceEncoder
from refree.records import Segment
from tests.helpers import ROOT

DATA = ROOT / "tests/data"


@pytest.fixture(scope="module")
def with_other_heads():
    return refree.load(DATA / "format-4")


def test_a_network_from_before_format_4_has_the_first_outputs():
    network = refree.load(DATA / "format-2").extractor.network
    assert network.heads == FIRST_HEADS
    assert network.shape.version == 1


def test_feature_columns_follow_the_networks_own_outputs(with_other_heads):
    columns = with_other_heads.columns
    assert "log-odds of a major error" in columns["pretrained.risk"]
    assert "pretrained.hter" not in columns


def test_each_side_gets_its_own_outputs_for_each_subword(with_other_heads):
    network = with_other_heads.extractor.network
    segments = [Segment("A long page. " * 80, "Eine lange Seite. " * 90), Segment("Yes", "")]
    ((_, predictions),) = predict(network, [(None, segments)], 1, "cpu")
    assert list(predictions.source) == ["omitted"]
    assert list(predictions.target) == ["major", "bad"]
    ids = network.runtime().subwords.ids
    for row, segment in enumerate(segments):
        assert len(predictions.source["omitted"][row]) == len(ids(segment.source))
        assert len(predictions.target["major"][row]) == len(ids(segment.target))
    assert not np.allclose(predictions.target_errors[0], predictions.target["major"][0])


def test_cached_copies_keep_their_released_names():
    """Otherwise a machine with no network would lose its prepared cache in an upgrade."""
    assert SentenceEncoder().cache_name == "network-ef9bf4a6fa4dc49d"
    network = refree.load(DATA / "format-2").extractor.network
    assert network.cache_name == "network-a675b2245ce989f2"


def test_another_network_does_not_share_a_cached_copy():
    network = refree.load("lite").extractor.network
    turned = {name: weight.reshape(weight.shape[::-1]) for name, weight in network.weights.items()}
    others = [
        replace(network, weights=turned),
        replace(network, shape=replace(network.shape, version=2)),
        replace(network, shape=replace(network.shape, layers_apart=2)),
    ]
    assert len({one.cache_name for one in [network, *others]}) == 4
