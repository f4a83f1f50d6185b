"""One comment on a pull or merge request, kept up to date through the forge's REST API."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from orgmem.errors import OrgmemError
from orgmem.forges.payloads import Data

if TYPE_CHECKING:
    import httpx2

Outcome = Literal["created", "updated", "unchanged", "absent"]

_MAX_PAGES, _TIMEOUT_SECONDS = 50, 10


class CommentError(OrgmemError):
    """The forge refused, or did not answer. `status` is 0 unless it refused for a reason other than a rate limit."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Thread(NamedTuple):
    """Where a request's comments are, and how its forge spells things. Paths follow `api`."""

    api: str
    comments: str
    comment: str  # followed by an id
    update_method: str
    author: tuple[str, str]  # the comment's key for its author, and the author's key for the name
    needs: str  # what the token must be allowed
    job_user: str = ""  # who writes with a token that may not ask for its own name
    query: Mapping[str, str] = {}
    authority: str = ""  # a file with the certificate of a private CA, which is trusted beside the usual ones


def keep_comment(thread: Thread, token: str, marker: str, text: str, *, create: bool = True) -> Outcome:
    """Put `text` in the comment that the token's user wrote with `marker`. Raises CommentError, and never retries."""
    import httpx2

    if not re.fullmatch("[!-~]+", token):
        raise CommentError("The token holds a space or a character outside ASCII. Copy it again.")
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json", "User-Agent": "orgmem"}
    try:
        trust = httpx2.create_ssl_context()
        if thread.authority:
            trust.load_verify_locations(thread.authority)
        # No redirect is followed, so the token goes to this address alone.
        with httpx2.Client(base_url=thread.api, headers=headers, timeout=_TIMEOUT_SECONDS, verify=trust) as client:
            return _Comments(client, thread).keep(marker, f"{marker}\n\n{text}", create)
    except (httpx2.HTTPError, httpx2.InvalidURL, ImportError, OSError, ValueError) as error:
        raise CommentError(f"No usable answer came from {thread.api} ({type(error).__name__}).") from None


class _Comments:
    def __init__(self, client: httpx2.Client, thread: Thread) -> None:
        self._client, self._thread = client, thread

    def keep(self, marker: str, body: str, create: bool) -> Outcome:
        ours = self._find(marker)
        if ours:
            if ours.text("body").splitlines() == body.strip().splitlines():
                return "unchanged"
            try:
                self._send(self._thread.update_method, f"{self._thread.comment}/{int(ours.text('id'))}", body)
                return "updated"
            except CommentError as error:
                if error.status != 404:  # else it was deleted a moment ago
                    raise
        if not create:
            return "absent"
        self._send("POST", self._thread.comments, body)
        return "created"

    def _find(self, marker: str) -> Data | None:
        """Return our earlier comment, if any. Anyone can write the marker, so the author counts too."""
        author, name = self._thread.author
        me = self._own_name()
        mine = (comment for comment in self._all() if (comment / author).text(name) == me)
        return next((comment for comment in mine if marker in comment.text("body").splitlines()), None)

    def _own_name(self) -> str:
        try:
            return Data(self._send("GET", "/user").json()).text(self._thread.author[1])
        except CommentError as error:
            if error.status == 403 and self._thread.job_user:
                return self._thread.job_user
            raise

    def _all(self) -> Iterator[Data]:
        for page in range(1, _MAX_PAGES + 1):
            reply = self._send("GET", self._thread.comments, **self._thread.query, per_page="100", page=str(page))
            yield from Data(reply.json()).items()
            if "next" not in reply.links:  # on GitLab, a short page need not be the last
                return
        raise CommentError(f"The request has more than {_MAX_PAGES} pages of comments.")

    def _send(self, method: str, path: str, body: str = "", /, **query: str) -> httpx2.Response:
        reply = self._client.request(method, path, params=query, json={"body": body} if body else None)
        if reply.is_success:
            return reply
        status, headers = reply.status_code, reply.headers
        used_up = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
        if status == 429 or (status == 403 and (used_up or "rate limit" in reply.text)):
            raise CommentError(f"The rate limit is reached (HTTP {status}). The next run tries again.")
        hint = f" The token needs {self._thread.needs}." if status in (401, 403, 404) else ""
        raise CommentError(f"{method} {path} was answered with HTTP {status}.{hint}", status)
