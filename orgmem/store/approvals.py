"""What the user has allowed a repository to make orgmem do. Kept outside the repository."""

from __future__ import annotations

import hashlib
from pathlib import Path

from orgmem.store.user_folders import data_folder, writing_data


def is_approved(project: Path, subject: str, content: str) -> bool:
    return _marker(data_folder(project), subject, content).is_file()


def approve(project: Path, subject: str, content: str) -> None:
    """Allow exactly this content; any change to it needs approving again."""
    marker = _marker(data_folder(project, create=True), subject, content)
    with writing_data(marker):
        marker.parent.mkdir(exist_ok=True)
        marker.write_text(content, encoding="utf-8")


def _marker(folder: Path, subject: str, content: str) -> Path:
    return folder / "approvals" / f"{subject}-{hashlib.sha256(content.encode()).hexdigest()}"
