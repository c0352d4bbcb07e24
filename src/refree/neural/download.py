"""Fetch the public encoder from Hugging Face, and say why if that fails."""

import errno
import os
from pathlib import Path

from refree._util.progress import note
from refree.errors import DownloadError, ModelError
from refree.formats.streams import sha256_of
from refree.neural.encoders import Encoder


def fetch(encoder: Encoder, name: str) -> Path:
    """Return a checked file of the pinned revision. Hugging Face's own cache is tried first."""
    path = _download(encoder, name, force=False)
    if sha256_of(path) != encoder.checksums[name]:
        note(f"{path} is damaged, so it is fetched again.")
        path = _download(encoder, name, force=True)
        if sha256_of(path) != encoder.checksums[name]:
            raise DownloadError(
                f"{name} of {encoder.repository} arrived with the wrong checksum. Check any proxy "
                "or mirror (HF_ENDPOINT) that stands between this machine and Hugging Face."
            )
    return path


def _download(encoder: Encoder, name: str, *, force: bool) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants, hf_hub_download

    try:
        # The repository is public, so the user's token is not sent.
        found = hf_hub_download(
            encoder.repository, name, revision=encoder.revision, token=False, force_download=force
        )
    except Exception as error:
        # The hub's errors come from whichever HTTP library its release uses, with no common base.
        causes = _causes(error)
        on_disk = (
            errno.ENOSPC,
            errno.EDQUOT,
            errno.EACCES,
            errno.EROFS,
            errno.ENOTDIR,
            errno.EFBIG,
        )
        for cause in causes:
            if isinstance(cause, OSError) and cause.errno in on_disk:
                raise ModelError(
                    f"cannot store {encoder.repository} in {constants.HF_HUB_CACHE}: "
                    f"{cause.strerror}. Make {encoder.size} of room there, or set HF_HUB_CACHE to "
                    "a writable folder that has it."
                ) from error
        reason = " ".join(str(causes[-1]).split()).rstrip(".") or type(causes[-1]).__name__
        raise DownloadError(
            f"cannot download {encoder.repository} from {constants.ENDPOINT}: {reason}. "
            "Check the connection and run again. For a machine with no network, run "
            "`refree download -o DIR` on another, copy DIR over and set REFREE_CACHE to it."
        ) from error
    return Path(str(found))


def _causes(error: BaseException) -> list[BaseException]:
    return [error, *(_causes(error.__cause__) if error.__cause__ else [])]
