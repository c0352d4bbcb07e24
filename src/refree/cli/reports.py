"""Results as text for people."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

    from refree.workflows.filter_corpus import Filtered
    from refree.workflows.score_file import Counts
    from refree.workflows.select import Selected

Report = Mapping[str, Any]

_METRICS = ("pearson", "spearman", "kendall", "mae", "rmse", "rae", "maer", "mraer", "delta_avg")
_HEADLINE = ("pearson", "spearman", "mae", "rmse", "rae", "mraer")
_COVERAGE = {"source": "SCOV", "target": "TCOV"}


def _table(rows: Iterable[Sequence[Any]], headers: Sequence[str] = (), **more: Any) -> str:
    from tabulate import tabulate

    return tabulate(
        rows, headers, "simple" if headers else "plain", ".4f", ",", missingval="-", **more
    )


def _paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def two_columns(items: Report) -> str:
    return _table(items.items())


def training(info: Report) -> str:
    report = info["training"]
    members = " + ".join(
        f"{member['weight']:.2f} {member['learner']} ({member['dimensions']} dimensions)"
        for member in report["members"]
    )
    rows = [
        *((f"  {tried['learner']}", tried) for tried in report["candidates"]),
        ("chosen model", report["cross_validated"]),
        ("predicting the mean", report["predicting_the_mean"]),
        (f"chosen, on {report['calibration_rows']:,} held-out rows", report["held_out"]),
    ]
    scale, label = info["scale"], report.get("measure") or info["label"]
    direction = "lower" if scale["lower_is_better"] else "higher"
    return _paragraphs(
        f"Recipe {info['recipe']} for {info['task']}, trained on {report['rows']:,} rows. "
        f"'{label}' runs from {scale['lowest']:g} to {scale['highest']:g}; "
        f"{direction} is better.",
        _corpus(info),
        f"Cross-validated in {report['folds']} folds on {report['tuning_rows']:,} rows:",
        _table(([name, *map(scores.get, _HEADLINE)] for name, scores in rows), ["", *_HEADLINE]),
        f"Chosen: {members}, from {report['informative_columns']} informative columns "
        f"of {report['columns']}.",
        _table(
            ((top["name"], top["pearson"]) for top in report["top_features"]),
            ["top features", "pearson"],
        ),
    )


def _corpus(info: Report) -> str:
    corpus, lines = info["training"]["corpus"], []
    if corpus is not None:
        found = _coverage(corpus["bigram_coverage"], corpus["task_sentences_kept_out"])
        lines.append(f"Selected {corpus['interpretants']:,} interpretants{found}")
    if info["holds_corpus_text"]:
        held = "the words and frequent n-grams of its language models"
        if info["corpus_sentences"]:
            held = f"{info['corpus_sentences']:,} sentences as tokens that can be read back"
        lines.append(f"The model holds corpus text: {held}. Share it as you would that text.")
    else:
        lines.append("The model holds no corpus text.")
    if info["holds_training_terms"]:
        lines.append(
            "It holds hashes of the training rows' n-grams, from which text can be guessed."
        )
    return "\n".join(lines)


def _coverage(coverage: Mapping[Any, float], kept_out: int) -> str:
    shares = ", ".join(f"{_COVERAGE[side]} {share:.3f}" for side, share in coverage.items())
    return f"; bigram coverage {shares}; kept out {kept_out:,} lines that hold task sentences."


def selection(selected: "Selected") -> str:
    found = _coverage(selected.coverage, selected.kept_out)
    return f"Selected {len(selected.lines):,} lines, {selected.words:,} words{found}"


def download(cache: "Path") -> str:
    return (
        f"Ready in {cache}. To score with no network on another machine, copy that folder there "
        "and set REFREE_CACHE to it."
    )


def model(info: Report) -> str:
    facts = {
        "format version": info["format_version"],
        "languages": info["languages"] or "not stated",
        "families": ", ".join(info["families"]) or "none",
        "input columns": ", ".join(info["input_columns"]) or "none",
        **info["resources"],
        "checks that move scores": ", ".join(info["rules"]),
    }
    is_pretrained = "calibrated_pairs" in info["training"]
    return _paragraphs(two_columns(facts), (_pretraining if is_pretrained else training)(info))


def _pretraining(info: Report) -> str:
    report = info["training"]
    return (
        f"Pretrained on {report['rows']:,} examples. Scores run from 0 to 100; higher is better.\n"
        f"Intervals are calibrated for {', '.join(report['calibrated_pairs'])}.\n"
        f"Weights: {report['licence']}. Data: {report['data']}.\n"
        f"Languages: {' '.join(report['languages'])}."
    )


def catalogue(offer: Report) -> str:
    return _paragraphs(
        f"refree {offer['version']}. Tasks: {', '.join(offer['tasks'])}. "
        f"Pretrained models: {', '.join(offer['pretrained'])}.",
        _table(offer["recipes"].items(), ["recipe", ""]),
        _table(offer["families"].items(), ["feature family", ""]),
        f"Learners: {', '.join(offer['learners'])}.",
    )


def evaluation(result: Report) -> str:
    def interval(name: str) -> str | None:
        ends = result["intervals"][name]
        return ends and f"{ends[0]:.4f} to {ends[1]:.4f}"

    baseline, coverage = result["baseline"], result["coverage"]
    rows = ((name, result[name], interval(name), baseline[name]) for name in _METRICS)
    return _paragraphs(
        _table(
            rows,
            [f"{result['n']:,} rows", "", "95% interval", f"predicting {baseline['predicts']}"],
        ),
        None if coverage is None else f"The 90% intervals hold {coverage:.1%} of the labels.",
    )


def total(result: Report) -> str:
    failed = f", of which {result['failed']:,} failed to parse" if result["failed"] else ""
    return (
        f"Expected {result['measure']} of {result['sentences']:,} sentences{failed}: "
        f"{result['score']:.4f}, with 90% confidence {result['low']:.4f} to {result['high']:.4f}."
    )


def _by_reason(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in sorted(counts.items()))


def counts(found: "Counts") -> str:
    left = f"Scored {found.scored:,}; left without a score: {_by_reason(found.skipped)}."
    return "\n".join([left] * bool(found.skipped) + ([total(found.total)] if found.total else []))


def filtered(found: "Filtered") -> str:
    reasons = f" ({_by_reason(found.rejected)})" * bool(found.rejected)
    cutoff = "" if found.cutoff is None else f"The cutoff is {found.cutoff:g}.\n"
    return (
        f"{cutoff}read {found.read} = kept {found.kept} + rejected "
        f"{found.rejected.total()}{reasons}"
    )


def triage(found: Report) -> str:
    promise = (
        f"at most {found['risk']:.0%} of the accepted segments are worse than {found['good']:g}"
    )
    aside = {"that the model was trained on": found["trained_on"], "repeats": found["repeats"]}
    labels = (
        f"{found['labels']:,} labels count, of which {found['bad_labels']:,} are worse"
        + "".join(f"; {count:,} {what} do not" for what, count in aside.items() if count)
    )
    if found["threshold"] is None:
        return (
            f"The labels cannot support the promise that {promise}, so none is accepted. {labels}. "
            f"It takes at least {found['labels_needed']} good ones among the best scores. Label "
            "more rows, or allow a higher --risk."
        )
    return (
        f"Accepted {found['accepted']:,} of {found['segments']:,} segments, from the score "
        f"{found['threshold']:g} on. That saves the review of {found['accepted_words']:,} of "
        f"{found['words']:,} source words "
        f"({found['accepted_words'] / max(found['words'], 1):.0%}).\n"
        f"With 90% confidence, {promise}. {labels}. {found['labels_accepted']:,} would be "
        f"accepted, {found['bad_labels_accepted']:,} of them worse."
    )


def comparison(result: Report) -> str:
    systems = result["systems"]
    chances = {(p["better"], p["worse"]): p["p"] for p in result["pairs"]}
    names = [one["system"] for one in systems]
    rows = (
        [
            one["rank"],
            one["system"],
            one["score"],
            f"{one['low']:.4g} to {one['high']:.4g}",
            chances.get((one["system"], below)),
        ]
        for one, below in zip(systems, [*names[1:], None], strict=True)
    )
    return _paragraphs(
        _table(rows, ["rank", "system", "mean", "95% interval", "p against the next"]),
        f"On {result['n']:,} sources. A rank is 1 plus the systems that are better with p < 0.05.",
    )


def summary(parts: Mapping[str, Report]) -> str:
    def cell(name: str, value: float) -> str:
        if isinstance(value, int):
            return f"{value:,}"
        return f"{value:.2f}" if name == "average_crossing" else f"{value:.2%}"

    names = next(iter(parts.values()), {})
    rows = ([n.replace("_", " "), *(cell(n, part[n]) for part in parts.values())] for n in names)
    return _table(
        rows, ["", *parts], colalign=["left", *["right"] * len(parts)], disable_numparse=True
    )


def plan(result: Report) -> str:
    levels = ((f"{row['rae']:.0%}", row["half_width"], row["labels"]) for row in result["table"])
    return _paragraphs(
        f"{result['n']:,} labels with standard deviation {result['deviation']:.4f} place the mean "
        f"score at {result['mean']:.4f} ± {result['half_width']:.4f}, with 95% confidence.",
        _table(levels, ["RAE", "mean within ±", "labels"]),
        result["note"],
        result["learning_curve"] and _curve(result["learning_curve"]),
    )


def _curve(curve: Report) -> str:
    rows = [(p["labels"], p["mae"], p["pearson"], "") for p in curve["points"]]
    rows += [(p["labels"], p["mae"], None, "extrapolated") for p in curve["forecast"]]
    needed, most = curve["labels_needed"], curve["points"][-1]["labels"]
    if needed is None:
        answer = "No size beats predicting the mean: add labels, or a --corpus."
    elif needed == most:
        answer = f"A predictor needs more than {most:,} labels: the curve is still falling."
    else:
        answer = (
            f"A predictor needs about {needed:,} labels for 90% of the gain that {most:,} give."
        )
    return _paragraphs(
        f"Learning curve of {curve['learner']}, cross-validated; predicting the mean has MAE "
        f"{curve['mae_of_predicting_the_mean']:.4f}:",
        _table(rows, ["labels", "mae", "pearson", ""]),
        answer,
    )
