"""Starts the real `orgmem serve` on a project: `with serving(project.root) as server: ...`."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path


class Server:
    """`url` has no final slash. `link` is the printed one, and `link_token` the token in it, if any."""

    def __init__(self, process, errors, link, tokens, stack):
        self.process, self.link, self._errors, self._stack = process, link, errors, stack
        self.url, _, self.link_token = link.partition("/#token=")
        self.url = self.url.rstrip("/")
        self.token, self.read_token = tokens["ORGMEM_TOKEN"] or self.link_token, tokens["ORGMEM_READ_TOKEN"]

    def page(self, token=None):
        """The page's address, signed in with `token`; by default the one that can write."""
        return f"{self.url}/#token={token or self.token}"

    def client(self, token=None):
        """An httpx client for the routes under /api, closed with the server."""
        import httpx

        headers = {"Authorization": f"Bearer {token or self.token}"}
        client = httpx.Client(base_url=f"{self.url}/api", headers=headers, timeout=60, trust_env=False, verify=False)
        self._stack.callback(client.close)
        return client

    @property
    def stderr(self):
        return self._errors.read_text(encoding="utf-8", errors="replace")


@contextmanager
def serving(root, *options, env=None):
    """Both tokens are set, unless `env` sets one to "". On leaving, it checks that the server never crashed."""
    tokens = {name: secrets.token_hex(16) for name in ("ORGMEM_TOKEN", "ORGMEM_READ_TOKEN")} | (env or {})
    with ExitStack() as stack:
        errors = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "stderr"
        process = subprocess.Popen(
            [sys.executable, "-m", "orgmem", "serve", "--port", "0", *options],
            cwd=root,
            env=os.environ | tokens,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stack.enter_context(errors.open("ab")),
            encoding="utf-8",
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        server = Server(process, errors, process.stdout.readline().strip(), tokens, stack)
        assert server.url, server.stderr
        yield server
        assert "Traceback (most recent call last)" not in server.stderr, server.stderr
