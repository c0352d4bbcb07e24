"""Predict the quality of translations and parses, and sentence similarity, without a reference."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from refree.errors import InputError, ModelError, OutputError, RefreeError, TranslatorError
from refree.segment import Arc, Bracket, Estimate, Span
from refree.version import __version__

if TYPE_CHECKING:
    from refree.formats.lines import read_aligned
    from refree.formats.quest import QuestFiles
    from refree.metrics.edit_rate import hter
    from refree.model import Model, load
    from refree.parser import Parser, load_parser, train_parser
    from refree.report import write_report
    from refree.server import serve
    from refree.translators.memory import clear_translations
    from refree.workflows.comparing import compare
    from refree.workflows.downloading import download
    from refree.workflows.estimating import estimate
    from refree.workflows.evaluation import evaluate
    from refree.workflows.filtering import filter_corpus
    from refree.workflows.labelling import label
    from refree.workflows.planning import plan
    from refree.workflows.sampling import sample
    from refree.workflows.scoring import score_file
    from refree.workflows.selecting import select
    from refree.workflows.summaries import summarise
    from refree.workflows.training import train
    from refree.workflows.triage import triage

__all__ = [
    "Arc",
    "Bracket",
    "Estimate",
    "InputError",
    "Model",
    "ModelError",
    "OutputError",
    "Parser",
    "QuestFiles",
    "RefreeError",
    "Span",
    "TranslatorError",
    "__version__",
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
    "Model": "model",
    "Parser": "parser",
    "QuestFiles": "formats.quest",
    "clear_translations": "translators.memory",
    "compare": "workflows.comparing",
    "download": "workflows.downloading",
    "estimate": "workflows.estimating",
    "evaluate": "workflows.evaluation",
    "filter_corpus": "workflows.filtering",
    "hter": "metrics.edit_rate",
    "label": "workflows.labelling",
    "load": "model",
    "load_parser": "parser",
    "plan": "workflows.planning",
    "read_aligned": "formats.lines",
    "sample": "workflows.sampling",
    "score_file": "workflows.scoring",
    "select": "workflows.selecting",
    "serve": "server",
    "summarise": "workflows.summaries",
    "train": "workflows.training",
    "train_parser": "parser",
    "triage": "workflows.triage",
    "write_report": "report",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'refree' has no attribute '{name}'")
    return getattr(import_module(f"refree.{_HOMES[name]}"), name)
