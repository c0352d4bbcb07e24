"""Predict the quality of translations and parses, and sentence similarity, without a reference."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from refree._util.version import __version__
from refree.errors import InputError, ModelError, OutputError, RefreeError, TranslatorError
from refree.records import Arc, Bracket, ErrorSpan, Estimate, Excerpt, Finding, Sentence, Span

if TYPE_CHECKING:
    from refree.formats.pairing import read_aligned
    from refree.formats.tables.quest import QuestFiles
    from refree.metrics.edit_rate import hter
    from refree.model.model import Model, load
    from refree.model.parser import Parser, load_parser, train_parser
    from refree.report import write_report
    from refree.server import serve
    from refree.translators.memory import clear_translations
    from refree.workflows.best import best
    from refree.workflows.check import check
    from refree.workflows.check.results import CheckResult, Problem
    from refree.workflows.compare import compare
    from refree.workflows.download import download
    from refree.workflows.estimate import estimate
    from refree.workflows.evaluate import evaluate
    from refree.workflows.filter_corpus import filter_corpus
    from refree.workflows.label import label
    from refree.workflows.plan import plan
    from refree.workflows.sample import sample
    from refree.workflows.score_file import score_file
    from refree.workflows.select import select
    from refree.workflows.summarise import summarise
    from refree.workflows.train import train
    from refree.workflows.triage import triage

__all__ = [
    "Arc",
    "Bracket",
    "CheckResult",
    "ErrorSpan",
    "Estimate",
    "Excerpt",
    "Finding",
    "InputError",
    "Model",
    "ModelError",
    "OutputError",
    "Parser",
    "Problem",
    "QuestFiles",
    "RefreeError",
    "Sentence",
    "Span",
    "TranslatorError",
    "__version__",
    "best",
    "check",
    "clear_translations",
    "compare",
    "download",
    "estimate",
    "evaluate",
    "filter_corpus",
    "hter",
    "label",
    "load",
    "load_parser",
    "plan",
    "read_aligned",
    "sample",
    "score_file",
    "select",
    "serve",
    "summarise",
    "train",
    "train_parser",
    "triage",
    "write_report",
]

# NumPy and Numba load on first use, so that `refree --help` answers at once.
_HOMES = {
    "CheckResult": "workflows.check.results",
    "Model": "model.model",
    "Parser": "model.parser",
    "Problem": "workflows.check.results",
    "QuestFiles": "formats.tables.quest",
    "best": "workflows.best",
    "check": "workflows.check",
    "clear_translations": "translators.memory",
    "compare": "workflows.compare",
    "download": "workflows.download",
    "estimate": "workflows.estimate",
    "evaluate": "workflows.evaluate",
    "filter_corpus": "workflows.filter_corpus",
    "hter": "metrics.edit_rate",
    "label": "workflows.label",
    "load": "model.model",
    "load_parser": "model.parser",
    "plan": "workflows.plan",
    "read_aligned": "formats.pairing",
    "sample": "workflows.sample",
    "score_file": "workflows.score_file",
    "select": "workflows.select",
    "serve": "server",
    "summarise": "workflows.summarise",
    "train": "workflows.train",
    "train_parser": "model.parser",
    "triage": "workflows.triage",
    "write_report": "report",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'refree' has no attribute '{name}'")
    return getattr(import_module(f"refree.{_HOMES[name]}"), name)
