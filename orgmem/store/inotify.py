"""Knowing that nothing in the store has changed, without looking at every file. Linux only; elsewhere we look.

The kernel queues an event before the change that caused it returns, so an empty queue proves the last scan
current. watchdog cannot give that proof: it delivers from a thread, late, and drops an overflow unannounced.
"""

from __future__ import annotations

import ctypes
import os
import struct
import sys
import weakref
from collections.abc import Iterable
from pathlib import Path

# Modify, attributes, close after writing, moves, create, delete, and the folder's own deletion or move.
_CHANGES = 0x2 | 0x4 | 0x8 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
_EVENT = struct.Struct("iIII")
# On a network or shared file system, another machine's changes raise no event.
_LOCAL = ("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay", "bcachefs")


class Inotify:
    """Raises OSError where it cannot be relied on."""

    def __init__(self, top: Path, folders: Iterable[str]) -> None:
        if sys.platform != "linux" or _file_system(top) not in _LOCAL:
            raise OSError("no inotify here")
        library = ctypes.CDLL(None)
        self._descriptor = library.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor < 0:
            raise OSError("too many inotify instances")
        weakref.finalize(self, os.close, self._descriptor)
        self.folders = set(folders)
        self._top, self._identity = top, self._identify(top)
        for folder in self.folders:
            if library.inotify_add_watch(self._descriptor, os.fsencode(top / folder), _CHANGES) < 0:
                raise OSError("cannot watch a folder")

    def is_quiet(self) -> bool:
        """Tell whether nothing has happened since it was made. Once false, it is of no more use."""
        try:
            if self._identify(self._top) != self._identity:
                return False
            while True:
                if any(map(_matters, _names(os.read(self._descriptor, 1 << 16)))):
                    return False
        except BlockingIOError:
            return True
        except OSError:
            return False

    @staticmethod
    def _identify(top: Path) -> tuple[int, int]:
        """Return what tells this process and this folder from others.

        A forked child would take its parent's events, and a replaced parent folder raises none.
        """
        return os.getpid(), os.stat(top).st_ino


def _names(data: bytes) -> Iterable[bytes]:
    offset = 0
    while offset < len(data):
        length = _EVENT.unpack_from(data, offset)[3]
        offset += _EVENT.size + length
        yield data[offset - length : offset].rstrip(b"\0")


def _matters(name: bytes) -> bool:
    """Tell whether an event concerns the store. An event with no name is about a folder itself, or is an overflow."""
    return not name.startswith(b".") and name != b"index.json"


def _file_system(folder: Path) -> str:
    device = os.stat(folder).st_dev
    number = f"{os.major(device)}:{os.minor(device)}"
    mounts = [line.split() for line in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines()]
    return next((fields[fields.index("-") + 1] for fields in mounts if fields[2] == number), "")
