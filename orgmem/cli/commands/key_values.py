"""Keep JSON values, and your preferences, across sessions and outside git.

Example: orgmem kv set limit 5 --namespace preferences
"""

import json
import math
import sys
from typing import Annotated, Any

import typer

from orgmem import InvalidQueryError
from orgmem.cli.free_text import piped_text
from orgmem.cli.options import Json, Root, open_memory, option
from orgmem.cli.output import terminal
from orgmem.cli.output.times import local_time
from orgmem.personal.key_values import DEFAULT_NAMESPACE, MAX_VALUE_BYTES
from orgmem.reporting import count

Key = Annotated[str, typer.Argument(metavar="KEY", help="Any text.", show_default=False)]
Namespace = Annotated[str, typer.Option("--namespace", metavar="NAME", help="The group that the key is in.")]


def set_value(
    context: typer.Context,
    key: Key,
    words: Annotated[
        list[str], typer.Argument(metavar="VALUE", help="JSON, plain text, or - for stdin.", show_default=False)
    ],
    namespace: Namespace = DEFAULT_NAMESPACE,
    ttl: Annotated[str | None, option("--ttl", metavar="SPAN", help="Expire after 90s, 30m, 12h, 7d or 2w.")] = None,
    as_text: Annotated[bool, option("--text", help="Store the value as text, even if it is JSON.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Store a value. In the namespace `preferences`, limit, sort and type apply to later queries.

    Example: orgmem kv set orders '{"columns": ["id", "total"]}' --namespace schemas --ttl 12h
    """
    typed = _piped() if words == ["-"] else " ".join(words)
    entry = open_memory(context).kv.set(key, typed if as_text else _parsed(typed), namespace=namespace, ttl=ttl)
    until = f", until {local_time(entry.expires_at)}" if entry.expires_at else ""
    terminal.report(entry.to_dict(), f"Set {key} in {namespace}{until}.", as_json)


def get_value(
    context: typer.Context, key: Key, namespace: Namespace = DEFAULT_NAMESPACE, as_json: Json = False, root: Root = None
) -> None:
    """Print a value: text as it is, anything else as JSON.

    Example: orgmem kv get orders --namespace schemas
    """
    entry = open_memory(context).kv.get(key, namespace=namespace)
    if as_json or isinstance(entry.value, str):
        terminal.report(entry.to_dict(), entry.value, as_json)
    else:
        terminal.print_json(entry.value)


def list_values(
    context: typer.Context,
    namespace: Annotated[str | None, option("--namespace", metavar="NAME", help="Only this one.")] = None,
    prefix: Annotated[str, option("--prefix", metavar="TEXT", help="Only keys that start this way.")] = "",
    as_json: Json = False,
    root: Root = None,
) -> None:
    """List the entries of every namespace, or of one.

    Example: orgmem kv list --namespace preferences
    """
    entries = open_memory(context).kv.list(namespace=namespace, prefix=prefix)
    if as_json or not entries:
        terminal.report({"entries": [entry.to_dict() for entry in entries]}, "No entries.", as_json)
        return
    from orgmem.cli.output.canvas import print_table, text

    rows = [
        [
            text(" ".join(entry.namespace.splitlines())),
            text(" ".join(entry.key.splitlines()), "cyan"),
            text(local_time(entry.expires_at) if entry.expires_at else "never", "dim"),
            text(json.dumps(entry.value, ensure_ascii=False)[:200]),
        ]
        for entry in entries
    ]
    print_table(("NAMESPACE", "KEY", "EXPIRES", "VALUE"), rows)


def delete_value(
    context: typer.Context,
    key: Annotated[str | None, typer.Argument(metavar="[KEY]", help="Any text.", show_default=False)] = None,
    namespace: Namespace = DEFAULT_NAMESPACE,
    every: Annotated[bool, option("--all", help="Every key of the namespace.")] = False,
    as_json: Json = False,
    root: Root = None,
) -> None:
    """Remove a key, or empty a namespace.

    Example: orgmem kv delete limit --namespace preferences
    """
    if every == (key is not None):
        raise InvalidQueryError("Give either a KEY or --all.")
    values = open_memory(context).kv
    if key is None:
        deleted = [entry.key for entry in values.list(namespace=namespace)]
        values.clear(namespace=namespace)
    else:
        values.delete(key, namespace=namespace)
        deleted = [key]
    message = f"Deleted {key or count(len(deleted), 'key')} from {namespace}."
    terminal.report({"deleted": deleted}, message, as_json)


def _piped() -> str:
    data = sys.stdin.buffer.read(MAX_VALUE_BYTES + 1)
    if len(data) > MAX_VALUE_BYTES:
        raise InvalidQueryError(f"The value is larger than the limit of {MAX_VALUE_BYTES:,} bytes.")
    return piped_text(data).removesuffix("\n").removesuffix("\r")


def _parsed(typed: str) -> Any:
    try:
        return json.loads(typed, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError):
        if typed.lstrip().startswith(("{", '["')):
            terminal.note("The value is not valid JSON, so it is taken as text.")
        return typed


def _finite(number: str) -> float:
    """Refuse a number that is not finite. Python reads NaN and 1e999, which JSON cannot hold."""
    value = float(number)
    if not math.isfinite(value):
        raise ValueError(number)
    return value


SUBCOMMANDS = {"set": set_value, "get": get_value, "list": list_values, "delete": delete_value}
