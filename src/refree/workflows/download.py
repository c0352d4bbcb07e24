"""Prepare a model for a machine with no network."""

import shutil
from functools import partial
from pathlib import Path

from refree._util.cache import cache_folder, verify
from refree._util.keywords import checked_keywords
from refree._util.progress import note
from refree.errors import InputError
from refree.formats.streams import PathLike
from refree.formats.writing import reporting_write_errors
from refree.model.model import Model, load
from refree.text.languages import prepare_identifier


@checked_keywords
def download(
    model: Model | PathLike | None = None, folder: PathLike | None = None, *, device: str = "cpu"
) -> Path:
    """Put a model's runnable copy in `folder`, by default the cache, and return the folder.

    A copy that is there already is checked in full, and made again if it is damaged.
    """
    extractor = load(model).extractor
    networks = list(extractor.runnables.values())
    if extractor.network and extractor.network.entailment:
        networks.append(extractor.network.entailment)
    if not networks:
        raise InputError(f"{model} has no pretrained network, so it needs no download.")
    cache = cache_folder() if folder is None else Path(folder)
    steps = [partial(network.prepare, device, cache) for network in networks]
    for prepare in (*steps, partial(prepare_identifier, cache)):
        copy = prepare()
        try:
            verify(copy)
        except (OSError, ValueError):
            note(f"{copy} is damaged, so it is made again.")
            with reporting_write_errors(str(copy)):
                shutil.rmtree(copy)
            prepare()
    return cache
