"""Writing a result to a file that the user names, without destroying what is there."""

from __future__ import annotations

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

from orgmem.errors import ConflictError, StoreError
from orgmem.git.left_out import explain_left_out, left_out_files
from orgmem.store.atomic import drafted, sync_folder
from orgmem.store.user_folders import data_folder, is_writable, path_key

# In the data folder: for each file that was written, the digest of what it held.
_RECEIPTS = "written"


def write_named_file(project: Path, target: Path, data: bytes, *, force: bool = False) -> None:
    """Write `target` whole or not at all. Raises StoreError if it cannot be written.

    Without `force`, raises ConflictError if the file holds anything but what this store last wrote there.
    """
    file = Path(os.path.realpath(target))
    try:
        if target.exists() and not file.is_file():  # a pipe or a device, which has no content to lose
            target.write_bytes(data)
            return
        if not file.exists():
            if left_out_files(file):
                raise StoreError(explain_left_out(file, file.parent))
        elif not is_writable(file):
            raise StoreError(f"Cannot write {target}: it is read-only.")
        elif not force and not _is_replaceable(project, file, data):
            raise ConflictError(f"{target} exists, and is not as orgmem last wrote it from here, so it was left alone.")
        with drafted(file.parent, data) as draft:
            with suppress(FileNotFoundError):
                shutil.copymode(file, draft)
            os.replace(draft, file)
        sync_folder(file.parent)
    except OSError as error:
        raise StoreError(f"Cannot write {target}: {error.strerror or error}.") from error
    _keep_receipt(project, file, data)


def _is_replaceable(project: Path, file: Path, data: bytes) -> bool:
    """Tell whether the file is empty, holds `data` already, or is unchanged since it was written."""
    with file.open("rb") as stream:
        present = hashlib.file_digest(stream, "sha256").digest()
    if present in (_digest(b""), _digest(data)):
        return True
    try:
        return present == (data_folder(project) / _RECEIPTS / path_key(file)).read_bytes()
    except OSError:
        return False


def _keep_receipt(project: Path, file: Path, data: bytes) -> None:
    """Note what the file holds. If that fails, the next write only takes the file for someone else's."""
    with suppress(OSError, StoreError):
        folder = data_folder(project, create=True) / _RECEIPTS
        folder.mkdir(exist_ok=True)
        (folder / path_key(file)).write_bytes(_digest(data))


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()
