"""Fetching a model into the Hugging Face cache."""

from __future__ import annotations

import logging
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import HfApi, constants, errors, get_token, hf_hub_download
from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars

from orgmem.embedding.source import MODULES, PINNED, absence_marker, hub_cache, summary, unavailable
from orgmem.errors import OrgmemError
from orgmem.reporting import Reporter

_CONTACT_SECONDS = 5

# Repositories also hold the weights as pickles, ONNX and more, several times the size in all.
# Only a module's folder, such as 1_Pooling, is of use.
_NEEDED = re.compile(
    r"(\d+_\w+/)?("
    r"[\w-]*config[\w-]*\.json|modules\.json|tokenizer\.json|special_tokens_map\.json|added_tokens\.json"
    r"|model(-\d+-of-\d+)?\.safetensors|model\.safetensors\.index\.json)"
)
_RAW_VOCABULARY = re.compile(r"(\d+_\w+/)?(vocab\.(txt|json)|merges\.txt|[\w.]+\.model)")
_PICKLE = re.compile(r"(\d+_\w+/)?pytorch_model\.bin")


def download_model(name: str, reporter: Reporter, hint: str = "") -> None:
    """Fetch the files that the cache lacks. `hint` is added when the hub has no such model."""
    if constants.HF_HUB_OFFLINE:
        raise unavailable(name, "is not downloaded and HF_HUB_OFFLINE is set; unset it or use a model folder")
    reporter.notice(
        f"Downloading the model {name} to {hub_cache()}. "
        "This happens once and may take minutes, as models run to hundreds of MB."
    )
    try:
        with _quiet():
            _fetch_with_or_without_token(name)
    except OrgmemError:
        raise
    except errors.GatedRepoError as error:
        raise unavailable(name, "is gated; accept its terms on the hub and set HF_TOKEN") from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise unavailable(name, f"is not on the hub; check the name, or set HF_TOKEN{hint}") from error
    except Exception as error:  # The HTTP client, and so its errors, differ between hub versions.
        on_disk = isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError)
        way_out = (
            f"make sure that {hub_cache()} is writable and has room, or set HF_HOME"
            if on_disk
            else "try again when online, set HF_ENDPOINT to a mirror, or use a model folder"
        )
        raise unavailable(name, f"could not be downloaded ({summary(error)}); {way_out}") from error


def _needed_files(listed: list[str]) -> list[str]:
    """Return what to fetch, in an order that makes an interrupted download look incomplete."""
    files = [file for file in listed if _NEEDED.fullmatch(file)]
    if not any(file.endswith("tokenizer.json") for file in files):
        files += [file for file in listed if _RAW_VOCABULARY.fullmatch(file)]
    return sorted(files, key=lambda file: (file.endswith(".safetensors"), file == MODULES, file))


def _fetch_with_or_without_token(name: str) -> None:
    """Fetch with the user's token, and without it if the hub refuses it, as it does even for a public model."""
    try:
        _fetch(name, token=None)
    except errors.HfHubHTTPError as error:
        if error.response.status_code not in (401, 403) or not get_token():
            raise
        try:
            _fetch(name, token=False)
        except errors.RepositoryNotFoundError:
            if isinstance(error, errors.GatedRepoError):
                raise error from None
            raise unavailable(name, "is not public, and the hub refused your token; renew HF_TOKEN") from error


def _fetch(name: str, *, token: bool | None) -> None:
    # Unlike the downloads, this request is not retried, so an unreachable hub shows at once.
    info = HfApi().model_info(name, revision=PINNED.get(name), timeout=_CONTACT_SECONDS, token=token)
    listed = [sibling.rfilename for sibling in info.siblings or ()]
    files = _needed_files(listed)
    safe = {file.rpartition("/")[0] for file in files if file.endswith(".safetensors")}
    pickled = {file.rpartition("/")[0] for file in listed if _PICKLE.fullmatch(file)}
    if not safe or pickled - safe:
        raise unavailable(name, "has no safetensors weights, the only kind that is safe; choose another model")
    for file in files:
        with _progress_bars(shown=file.endswith(".safetensors")):
            path = Path(hf_hub_download(name, file, revision=PINNED.get(name), cache_dir=hub_cache(), token=token))
    if MODULES not in files:
        marker = absence_marker(path.parents[file.count("/")], MODULES)
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the hub's advice on tokens, symlinks and retries."""
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


@contextmanager
def _progress_bars(*, shown: bool) -> Iterator[None]:
    hide = not (shown and sys.stderr and sys.stderr.isatty()) and not are_progress_bars_disabled()
    if hide:
        disable_progress_bars()
    try:
        yield
    finally:
        if hide:
            enable_progress_bars()
