"""A model on disk: `model.json`, and the file of arrays that it names."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from refree._util.schema import damaged_model
from refree._util.storage import pack, unpack
from refree._util.version import __version__
from refree.errors import ModelError, OutputError
from refree.formats.file_guard import (
    current_use,
    guarding_files,
    recall_inputs,
    record_output,
)
from refree.formats.permissions import inherited_mode
from refree.formats.streams import PathLike, sha256_of
from refree.formats.temporary import is_temporary, private_folder
from refree.formats.writing import make_folder, reporting_write_errors, write_whole
from refree.model.array_file import read_arrays

FORMAT = "refree-model"
FORMAT_VERSION = 4
PRETRAINED_FOLDER = Path(__file__).parent / "pretrained"

_MANIFEST = "model.json"
_ARRAYS = re.compile(r"arrays-([0-9a-f]{16})\.npz")


def check_destination(path: PathLike) -> None:
    """Refuse a place where saving would fail, or would mix a model in with other things."""
    folder = Path(path).resolve()
    with reporting_write_errors(str(path)):
        if folder.exists() and not _is_model_or_empty(folder):
            raise OutputError(
                f"{path} exists and is not a refree model, so it is left alone. "
                "Name a new or empty folder."
            )
        for file in files_of_model(folder):
            record_output(file)
        nearest = next(place for place in (folder, *folder.parents) if place.exists())
        with private_folder(nearest):
            pass


@guarding_files()
def write_model(model: object, path: PathLike) -> None:
    """Save so that, at every moment, the folder holds the whole old model or the whole new one."""
    # A loaded model may be saved over itself.
    recall_inputs(model, with_files=False)
    check_destination(path)
    folder = Path(path).resolve()
    with reporting_write_errors(str(path)):
        if folder.exists():
            _write_into(folder, model)
            return
        make_folder(folder.parent)
        with private_folder(folder.parent, folder.name) as private:
            make_folder(new := private / "model")
            _write_into(new, model)
            new.rename(folder)


def files_of_model(path: PathLike) -> list[Path]:
    return [Path(path, _MANIFEST), *_arrays_in(Path(path))]


def holds_model(path: PathLike) -> bool:
    return (Path(path) / _MANIFEST).is_file()


def read_model(
    path: PathLike, wanted: str = "base, lite, large or a folder from `refree train`"
) -> Any:
    folder = Path(path)
    if not holds_model(path):
        raise ModelError(f"{path} is not a model: it has no {_MANIFEST}. Name {wanted}.")
    try:
        manifest = _read_manifest(folder)
        if manifest["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"{path} has model format {manifest['format_version']}, and this release reads "
                f"up to {FORMAT_VERSION}. Upgrade refree."
            )
        if manifest["checksum"] != _checksum(manifest["model"]):
            raise ValueError(f"{_MANIFEST} has been changed")
        named = _ARRAYS.fullmatch(manifest["arrays"])
        if named is None or named[1] != _digest(file := _own_file(folder, named[0])):
            raise ValueError("its arrays are cut short or changed")
        return unpack(manifest["model"], read_arrays(file))
    except PermissionError as error:
        raise ModelError(
            f"cannot read {error.filename}: {error.strerror}. Give this user the right to read it."
        ) from error
    except MemoryError as error:
        raise ModelError(f"{path} does not fit in the memory that is free.") from error
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise damaged_model(error, path) from error


def _own_file(folder: Path, name: str) -> Path:
    """An installer may link the package's own files, but no other model may lead elsewhere."""
    path = folder / name
    stays = folder.is_relative_to(PRETRAINED_FOLDER) or path.resolve().parent == folder.resolve()
    if not (stays and path.is_file()):
        raise ValueError(f"{name} is missing, or is a link that leads out of the folder")
    return path


def _read_manifest(folder: Path) -> dict[str, Any]:
    manifest = json.loads(_own_file(folder, _MANIFEST).read_bytes())
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ValueError(f"its {_MANIFEST} is not refree's")
    return manifest


def _is_model_or_empty(folder: Path) -> bool:
    if not folder.is_dir():
        return False
    names = [entry.name for entry in folder.iterdir() if not is_temporary(entry)]
    try:
        return not names or bool(_read_manifest(folder))
    except (OSError, ValueError):
        # A damaged model may be replaced, as long as the folder holds nothing else.
        arrays = [name for name in names if _ARRAYS.fullmatch(name)]
        return bool(arrays) and set(names) <= {_MANIFEST, *arrays}


def _write_into(folder: Path, model: object) -> None:
    """Add the new arrays under a name of their own; replacing the manifest is the one switch."""
    tree, arrays = pack(model)
    before = set(_arrays_in(folder))
    with private_folder(folder, "arrays") as private:
        with write_whole(staged := private / "arrays") as stream:
            np.savez(stream, allow_pickle=False, **arrays)
        if holds_model(folder):
            current_use().readers.limit(staged, inherited_mode(staged, folder / _MANIFEST))
        named = staged.replace(folder / f"arrays-{_digest(staged)}.npz")
    try:
        manifest = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "refree_version": __version__,
            "arrays": named.name,
            "checksum": _checksum(tree),
            "model": tree,
        }
        with write_whole(folder / _MANIFEST) as stream:
            stream.write(json.dumps(manifest, indent=1).encode() + b"\n")
    except BaseException:
        if named not in before:
            named.unlink(missing_ok=True)
        raise
    for old in before - {named}:
        old.unlink()


def _arrays_in(folder: Path) -> list[Path]:
    return [entry for entry in folder.glob("arrays-*") if _ARRAYS.fullmatch(entry.name)]


def _checksum(tree: Any) -> str:
    return hashlib.sha256(json.dumps(tree).encode()).hexdigest()[:16]


def _digest(path: Path) -> str:
    return sha256_of(path)[:16]
