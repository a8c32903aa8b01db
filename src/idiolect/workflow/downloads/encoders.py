"""Pretrained encoders from the Hugging Face Hub, as plain folders that load with no network."""

from __future__ import annotations

import errno
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from huggingface_hub import HfApi, snapshot_download
from huggingface_hub import errors as hub_errors

from idiolect.errors import IdiolectError
from idiolect.files import files_under, sha256_of, write_json
from idiolect.workflow.downloads.fetch import TransientError, with_retries
from idiolect.workflow.downloads.records import now

if TYPE_CHECKING:
    from idiolect.config.schema import Retrieval

log = logging.getLogger(__name__)

DESCRIPTIONS = (".json", ".txt", ".model", ".codes")
LOCAL_FAULTS = (errno.EACCES, errno.EROFS, errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _wanted(files: list[str], with_weights: bool) -> list[str]:
    """The tokeniser, the config and one copy of the weights, as safetensors if there are any."""
    top = [name for name in files if "/" not in name]
    descriptions = [name for name in top if name.endswith(DESCRIPTIONS)]
    if not with_weights:
        return descriptions
    weights = [name for name in top if name.endswith(".safetensors")] or [
        name for name in top if name.startswith("pytorch_model") and name.endswith(".bin")
    ]
    return weights and weights + descriptions


@contextmanager
def hub_faults(name: str, revision: str | None) -> Iterator[None]:
    """Tells the faults that may pass from those that will not."""
    try:
        yield
    except (hub_errors.RepositoryNotFoundError, hub_errors.RevisionNotFoundError):
        raise IdiolectError(
            f"The Hub has no encoder '{name}' at revision '{revision or 'main'}' that you may "
            "read. A local folder is written with a leading ./ or /."
        ) from None
    # This is the base error of whichever HTTP library the installed Hub client uses.
    except (hub_errors.HTTPError, OSError) as error:  # type: ignore[attr-defined]
        if getattr(error, "errno", None) in LOCAL_FAULTS:
            raise
        raise TransientError(str(error).partition("\n")[0]) from error


def _snapshot(name: str, revision: str | None, folder: Path, with_weights: bool) -> str | None:
    with hub_faults(name, revision):
        info = HfApi().model_info(name, revision=revision)
        wanted = _wanted([file.rfilename for file in info.siblings or []], with_weights)
        if not wanted:
            raise IdiolectError(f"The encoder '{name}' has no PyTorch or safetensors weights.")
        snapshot_download(name, revision=info.sha, local_dir=folder, allow_patterns=wanted)
    return info.sha


def fetch_encoder(
    name: str, revision: str | None, target: Path, settings: Retrieval, with_weights: bool = True
) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f"{target.name}.lock")):
        if (target / "record.json").exists():  # another study fetched it while this one waited
            return
        log.info("Retrieving the encoder %s", name)
        partial = target.with_name(f"{target.name}.partial")
        commit = with_retries(
            lambda: _snapshot(name, revision, partial, with_weights), name, settings
        )
        shutil.rmtree(partial / ".cache", ignore_errors=True)
        checksums = {file.name: sha256_of(file) for file in files_under(partial)}
        record = {"name": name, "revision": commit, "sha256": checksums, "retrieved": now()}
        write_json(partial / "record.json", record)
        partial.replace(target)
