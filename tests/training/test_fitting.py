"""Training a tiny network. Needs the extra `train`."""

from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="the extra `train` is not installed")

import refree  # noqa: E402
from refree.neural.architecture import Shape  # noqa: E402
from refree.neural.inference import predict  # noqa: E402
from refree.records import Segment  # noqa: E402
from tests.helpers import labelled_rows  # noqa: E402
from training import fitting, pruning, rebuild, validation  # noqa: E402
from training.examples import Example, exactly, standard  # noqa: E402
from training.plans import Plan  # noqa: E402

TINY = Plan(
    Shape("minilm", 2, 1, (1,), reader_layers=1, reader_width=64),
    {"mlqe": 4},
    rank=2,
    rate=2e-3,
    encoder_rate=1e-4,
    fixed_layers=1,
    batch_subwords=400,
)


def pooled():
    examples = [
        Example(
            "mlqe",
            "en-de",
            row["source"],
            row["target"],
            exactly(assessment=standard(row["label"])),
            bad_target=[(0, 5)] * (row["label"] < 70),
            label=row["label"],
            assessment=row["label"],
        )
        for row in labelled_rows()
    ]
    return examples, [index >= 130 for index in range(len(examples))]


@pytest.fixture
def builder(monkeypatch, tmp_path):
    monkeypatch.setenv("REFREE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(rebuild.Rebuild, "_pooled", pooled())
    monkeypatch.setattr(validation, "KINDS", ("mlqe",))
    monkeypatch.setattr(fitting, "_SAMPLE_ROWS", 60)

    def build(folder):
        (tmp_path / folder).mkdir(exist_ok=True)
        return rebuild.Rebuild(tmp_path, tmp_path / folder, "cpu")

    return build


def test_a_pruned_pupil_learns_and_scores_as_it_did_in_pytorch(builder):
    steps = builder("work")
    steps.model("teacher", TINY)
    plan = replace(
        TINY, rank=0, fixed_layers=0, kept_units=256, teacher="teacher", taught_kinds=("mlqe",)
    )
    wide = steps.model("wide", plan).extractor.network.weights
    plan = replace(plan.shortened(0.5), kept_units=None, kept_share=0.5, teacher="wide")
    model = steps.model("pupil", plan)
    slim = model.extractor.network.weights
    assert len(wide["encoder.0.in.bias"]) == 256
    sizes = [sum(w[name].size for name in w if name.startswith("encoder.")) for w in (slim, wide)]
    assert 0.3 < sizes[0] / sizes[1] < 0.7
    assert refree.evaluate(labelled_rows()[130:], model)["pearson"] > 0.3
    segments = [Segment(row["source"], row["target"]) for row in labelled_rows()[130:]]
    ((_, predictions),) = predict(model.extractor.network, [(None, segments)], 1, "cpu")
    in_pytorch = steps._step("pupil", None)[1]["sentence"]
    np.testing.assert_allclose(predictions.outputs["sentence"], in_pytorch, atol=0.2)


def test_an_input_that_repeats_another_is_removed_at_no_loss():
    draw = np.random.default_rng(0)
    x = draw.normal(size=(500, 6))
    x[:, 4:] = 2 * x[:, :2] + 1
    weights = {"a.mix.weight": draw.normal(size=(3, 6)), "a.mix.bias": draw.normal(size=3)}
    ones = np.column_stack([x, np.ones(len(x))])
    first = next(pruning._removals("a.mix", weights, ones.T @ ones, np.eye(3), 2))
    assert {2, 3} < {*first.kept}
    whole = x @ weights["a.mix.weight"].T + weights["a.mix.bias"]
    np.testing.assert_allclose(ones[:, [*first.kept, -1]] @ first.matrix.T, whole, atol=0.3)


def test_a_stopped_run_goes_on_to_the_same_weights(builder, monkeypatch):
    plan = TINY.shortened(0.25)
    whole = builder("whole").model("tiny", plan).extractor.network.weights
    save, saved = torch.save, []

    def save_twice(*arguments):
        if len(saved) == 2:
            raise KeyboardInterrupt
        saved.append(save(*arguments))

    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):
        stopping.setattr(fitting, "_CHECKPOINT_SECONDS", 0)
        stopping.setattr(torch, "save", save_twice)
        builder("stopped").model("tiny", plan)
    resumed = builder("stopped").model("tiny", plan).extractor.network.weights
    for name in whole:
        np.testing.assert_array_equal(resumed[name], whole[name])


def test_a_language_can_be_left_out(builder):
    examples, held_out = pooled()
    examples[:50] = [replace(example, pair="et-en") for example in examples[:50]]
    tensors = rebuild.encode(examples, held_out, builder("work")._subwords(TINY.shape.encoder))
    rows = np.concatenate(fitting.schedule(replace(TINY, without=("et",)), tensors))
    assert set(rows) == set(range(50, 130))
