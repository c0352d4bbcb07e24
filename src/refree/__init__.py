"""Predict translation quality and sentence similarity without a reference."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from refree.errors import InputError, ModelError, OutputError, RefreeError
from refree.segment import Estimate, Span
from refree.version import __version__

if TYPE_CHECKING:
    from refree.formats.lines import read_aligned
    from refree.metrics.edit_rate import hter
    from refree.model import Model, load
    from refree.workflows.downloading import download
    from refree.workflows.evaluation import evaluate
    from refree.workflows.labelling import label
    from refree.workflows.planning import plan
    from refree.workflows.selecting import select
    from refree.workflows.training import train

__all__ = [
    "Estimate",
    "InputError",
    "Model",
    "ModelError",
    "OutputError",
    "RefreeError",
    "Span",
    "__version__",
    "download",
    "evaluate",
    "hter",
    "label",
    "load",
    "plan",
    "read_aligned",
    "select",
    "train",
]

# NumPy and Numba load on first use, so that `refree --help` answers at once.
_HOMES = {
    "Model": "model",
    "download": "workflows.downloading",
    "evaluate": "workflows.evaluation",
    "hter": "metrics.edit_rate",
    "label": "workflows.labelling",
    "load": "model",
    "plan": "workflows.planning",
    "read_aligned": "formats.lines",
    "select": "workflows.selecting",
    "train": "workflows.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'refree' has no attribute '{name}'")
    return getattr(import_module(f"refree.{_HOMES[name]}"), name)
