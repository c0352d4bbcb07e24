"""A few steps of training. Needs the extra `train`."""

from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="the extra `train` is not installed")

import refree  # noqa: E402
from refree.neural.heads import FIRST_HEADS  # noqa: E402
from tests.helpers import labelled_rows  # noqa: E402
from training import first_stage, fitting, rebuild, sets  # noqa: E402
from training.examples import Example, Tags, exactly, standard  # noqa: E402
from training.int8 import FrozenLinear  # noqa: E402
from training.plans import HEADS, SCORINGS, Plan  # noqa: E402
from training.pooling import Pool  # noqa: E402

TINY = Plan({"mlqe": 20}, steps=4, decay_steps=2, rate=1e-3, encoder_rate=1e-4, batch_subwords=200)


def examples():
    found = []
    for row in labelled_rows():
        label = row["label"]
        example = Example("mlqe", "en-de", row["source"], row["target"], label=label)
        example.bounds = exactly(assessment=standard(label), risk=label < 70)
        example.target_tags = {"bad": Tags.at([(0, 5)] if label < 70 else [])}
        found.append(replace(example, assessment=label))
    return found


@pytest.fixture
def builder(monkeypatch, tmp_path):
    """The shipped `lite`, without its newer outputs, stands in for the first stage."""
    lite = refree.load("lite").extractor.network
    weights = dict(lite.weights)
    for layer, names in (
        ("sentence", FIRST_HEADS.sentence),
        ("subwords", FIRST_HEADS.subword_names),
    ):
        for name in (f"{layer}.weight", f"{layer}.bias"):
            weights[name] = weights[name][: len(names)]
    first = replace(lite, weights=weights, heads=FIRST_HEADS, calibration=None)
    monkeypatch.setattr(first_stage, "network", lambda folder, name: first)
    rated = examples()
    others = [replace(one, kind="good" if one.label > 80 else "mqm") for one in rated]
    pool = Pool([[one] for one in rated[:100]], [[one] for one in rated[100:] + others])
    monkeypatch.setenv("REFREE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(rebuild.Rebuild, "pool", pool)
    monkeypatch.setattr(sets, "scale_rows", lambda data: {"chat24": rated[:40]})

    def build(folder):
        (tmp_path / folder).mkdir(exist_ok=True)
        return rebuild.Rebuild(tmp_path, tmp_path / folder, "cpu")

    return build


def test_a_trained_model_is_saved_with_its_new_outputs_and_ranks(builder, tmp_path):
    scoring = replace(SCORINGS["lite"], low_knots=((0, 0), (10, 10)))
    builder("work").model("lite", TINY, scoring).save(tmp_path / "model")
    model = refree.load(tmp_path / "model")
    assert model.extractor.network.heads == HEADS
    assert refree.evaluate(labelled_rows()[100:], model)["pearson"] > 0.3


def test_a_stopped_run_goes_on_to_the_same_weights(builder, monkeypatch):
    monkeypatch.setattr(rebuild, "_BATCHES_FOR_RANGES", 1)
    whole = builder("whole").weights("lite", TINY)
    save, saved = torch.save, []

    def save_twice(*arguments):
        if len(saved) == 2:
            raise KeyboardInterrupt
        saved.append(save(*arguments))

    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):
        stopping.setattr(fitting, "_CHECKPOINT_SECONDS", 0)
        stopping.setattr(torch, "save", save_twice)
        builder("stopped").weights("lite", TINY)
    resumed = builder("stopped").weights("lite", TINY)
    for name in whole:
        np.testing.assert_array_equal(resumed[name], whole[name])


def test_a_product_in_8_bits_and_its_gradient_are_near_the_exact_ones():
    torch.manual_seed(0)
    matrix, x = torch.randn(48, 32), torch.randn(2, 5, 32, requires_grad=True)
    # Subwords' gradients differ greatly in size.
    gradient = torch.randn(2, 5, 48) * torch.logspace(-6, 0, 5)[:, None]
    product = FrozenLinear(matrix.numpy(), np.full(32, 4), follows_gelu=False)(x)
    product.backward(gradient)
    for found, exact in ((product, x @ matrix.T), (x.grad, gradient @ matrix)):
        assert ((found - exact).norm(dim=2) < 0.05 * exact.norm(dim=2)).all()
