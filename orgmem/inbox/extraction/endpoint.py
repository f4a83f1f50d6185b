"""One chat completion from an OpenAI-compatible endpoint, within limits of time and size."""

from __future__ import annotations

import json
import queue
import re
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from orgmem.config.user import UserConfig
from orgmem.errors import ExtractionError
from orgmem.text.lines import without_controls
from orgmem.text.secrets.redaction import REDACTED, redact

if TYPE_CHECKING:
    import httpx2

MAX_REPLY_BYTES = 1_000_000
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 10.0
_PASSING = (408, 429, 500, 502, 503, 504)
_OPTIONAL = {"response_format": "response.?format|json.?schema", "temperature": "temperature"}
_REASONING_TOKENS = 12_000  # hidden reasoning counts toward `max_completion_tokens`
_HINTS = {401: "Check llmKey.", 403: "Check llmKey.", 404: "Check llmUrl and llmModel."}


class _Response(NamedTuple):
    status: int  # 0 if there was no answer; `body` then says why
    body: str
    retry_after: str = ""


class Endpoint:
    def __init__(self, config: UserConfig) -> None:
        self._config, self._key = config, config.llm_key.strip()
        if not re.fullmatch(r"[ -~]*", self._key):
            raise ExtractionError("llmKey holds a line break or a character outside ASCII. Copy it again.")
        self.url, self._shown = _completions_url(config.llm_url.strip())

    def without_key(self, text: str) -> str:
        """Return a text without the key.

        A short key is a placeholder, as local servers take, and may well be an ordinary word.
        """
        return text.replace(self._key, REDACTED) if len(self._key) >= 8 else text

    def error(self, what: str, quoted: str = "", hint: str = "") -> ExtractionError:
        """Return the error for a fault of the endpoint. `quoted` is the server's own text, which may echo the key."""
        quoted = " ".join(without_controls(quoted).split())
        quoted = redact((quoted.replace(self._key, REDACTED) if self._key else quoted)[:5000])[:300].rstrip(".")
        return ExtractionError(f"The model at {self._shown} {what}{': ' if quoted else ''}{quoted}. {hint}".strip())

    def complete(self, request: dict[str, Any]) -> str:
        """Return the body of a successful response."""
        response = self._persist(request)
        while response.status in (400, 422) and (plainer := _without_refused(request, response.body)) != request:
            request = plainer
            response = self._persist(request)
        if response.status == 200:
            return response.body
        if not response.status:
            raise self.error("gave no answer", response.body, "Check that it is running, and llmUrl and llmTimeout.")
        if 300 <= response.status < 400:
            raise self.error(f"redirects (HTTP {response.status})", hint="Set llmUrl to the final address.")
        message, hint = _message(response.body), _HINTS.get(response.status, "")
        if re.search("context[ _](size|length|window)", message):
            hint = "Shorten the text, or give the model a larger context."
        raise self.error(f"answered HTTP {response.status}", message, hint)

    def _persist(self, request: dict[str, Any]) -> _Response:
        """Post a request, and again after a pause while the fault may be a passing one."""
        from tenacity import RetryCallState, Retrying, retry_if_result, stop_after_attempt

        def pause(state: RetryCallState) -> float:
            asked = state.outcome.result().retry_after if state.outcome else ""
            doubling = _FIRST_PAUSE * 2 ** (state.attempt_number - 1)
            return float(min(int(asked) if re.fullmatch(r"[0-9]{1,6}", asked) else doubling, _LONGEST_PAUSE))

        retrying = Retrying(
            retry=retry_if_result(lambda response: not response.status or response.status in _PASSING),
            stop=stop_after_attempt(self._config.llm_retries + 1),
            wait=pause,
            retry_error_callback=lambda state: state.outcome.result() if state.outcome else None,
        )
        return retrying(self._post, request)

    def _post(self, payload: dict[str, Any]) -> _Response:
        """Post a request.

        It runs in a thread, since a socket's timeout bounds neither a name look-up nor a reply that trickles.
        """
        import httpx2

        # Uncompressed, so that the limit on the bytes received is the limit on the reply.
        headers = {"Accept": "application/json", "Accept-Encoding": "identity", "User-Agent": "orgmem"}
        headers |= {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        seconds, over = self._config.llm_timeout, threading.Event()
        responses: queue.SimpleQueue[_Response | None] = queue.SimpleQueue()

        def stop_if_late(*_: object) -> None:
            if over.is_set():
                raise TimeoutError

        try:
            extensions = {"timeout": httpx2.Timeout(seconds + 1).as_dict(), "trace": stop_if_late}
            request = httpx2.Request(
                "POST", self.url, headers=headers, content=json.dumps(payload), extensions=extensions
            )
            # A bare transport follows no redirect, which would carry the key elsewhere, and logs no address.
            with httpx2.HTTPTransport(proxy=_proxy_for(self.url)) as transport:
                threading.Thread(target=lambda: responses.put(_exchange(transport, request)), daemon=True).start()
                response = responses.get(timeout=seconds)
        except queue.Empty:
            return _Response(0, f"timed out after {seconds:g} s")
        except (httpx2.InvalidURL, ImportError, OSError, ValueError) as error:
            raise self.error("cannot be asked", str(error), "Check llmUrl and your proxy settings.") from None
        finally:
            over.set()
        if response is None:
            raise self.error(f"sent a reply of over {MAX_REPLY_BYTES:,} bytes")
        return response


def _without_refused(request: dict[str, Any], refusal: str) -> dict[str, Any]:
    """Return the request without what the server refused.

    Only the server can say what it takes: a model's name may be any alias, and Ollama knows only `max_tokens`.
    """
    refused = {key for key, name in _OPTIONAL.items() if re.search(name, refusal, re.IGNORECASE)}
    plainer = {key: value for key, value in request.items() if key not in refused}
    if "max_tokens" in request and "max_completion_tokens" in refusal:
        plainer["max_completion_tokens"] = plainer.pop("max_tokens") + _REASONING_TOKENS
    return plainer


def _exchange(transport: httpx2.HTTPTransport, request: httpx2.Request) -> _Response | None:
    """Send a request and return the reply, or none if the reply is too large."""
    import httpx2

    body = bytearray()
    try:
        reply = transport.handle_request(request)
        for chunk in reply.iter_raw():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                return None
    except (httpx2.HTTPError, OSError, ValueError) as error:
        return _Response(0, str(error) or type(error).__name__)
    return _Response(reply.status_code, body.decode(errors="replace"), reply.headers.get("Retry-After", ""))


def _proxy_for(address: str) -> str | None:
    """Return the system's proxy, but never for a model on this machine."""
    url = urlsplit(address)
    if re.fullmatch(r"localhost|127\.[\d.]+|::1", url.hostname or "") or proxy_bypass(url.netloc):
        return None
    proxy = getproxies().get(url.scheme)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _completions_url(base: str) -> tuple[str, str]:
    """Return the address to post to, and the part of it that is safe to show."""
    with suppress(ValueError):
        url = urlsplit(base)
        if (
            url.scheme in ("http", "https")
            and url.hostname
            and url.port != 0
            and "@" not in url.netloc
            and re.fullmatch("[!-~]+", base)
        ):
            path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
            return url._replace(path=f"{path}/chat/completions", fragment="").geturl(), f"{url.scheme}://{url.netloc}"
    raise ExtractionError(
        "llmUrl must look like http://localhost:11434/v1, with no password in it; a key goes in llmKey."
    )


def _message(body: str) -> str:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        error = json.loads(body)["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    return body
