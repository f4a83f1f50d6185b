"""How long a caller can wait for commits to be read."""

from typing import NamedTuple

MAX_COMMITS = 50_000


class Patience(NamedTuple):
    """How much a caller can wait for. With more `commits` unread, it reads none."""

    seconds: float = float("inf")
    commits: int = MAX_COMMITS


IN_A_HOOK = Patience(seconds=0.7, commits=200)
AT_SESSION_START = Patience(seconds=0.9)
IN_PASSING = Patience(seconds=10.0)
"""For a caller whose main job is another. The next one goes on from where this one stopped."""
