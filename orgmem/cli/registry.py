"""Every command: where its code is, and its line on the front page. Nothing is imported until it is run."""

from typing import NamedTuple


class Listed(NamedTuple):
    """`target` is `module.function`. A module alone is a group: it has `SUBCOMMANDS`, and its docstring is the help."""

    target: str
    summary: str


PANELS = {
    "Every day": {
        "query": Listed("query.query", "Search records and commits, in English or Chinese"),
        "why": Listed("why.why", "Show why a line or a file is as it is"),
        "add": Listed("add.add", "Add an episode, knowledge or a procedure"),
        "show": Listed("query.show", "Show one record or commit in full"),
        "list": Listed("query.list_records", "List records, newest first"),
        "advise": Listed("advise.advise", "Show what a change undoes, and the lessons that apply"),
        "capture": Listed("events.capture", "Run a command, and remember or recognise its failure"),
        "learn": Listed("learn.learn", "Write down the cause of the last failure"),
        "run": Listed("run.run", "Go through a procedure"),
        "inbox": Listed("inbox", "Keep raw notes, and review them into records"),
    },
    "Set up": {
        "init": Listed("upkeep.init", "Start a memory in this repository"),
        "import": Listed("import_export.import_files", "Import Markdown, YAML, JSON and spreadsheets"),
        "install": Listed("install.install", "Connect to a coding agent, git, GitHub or GitLab"),
        "doctor": Listed("upkeep.doctor", "Look over the set-up, and say how to mend it"),
    },
    "Change": {
        "edit": Listed("edit.edit", "Open a record in your editor"),
        "update": Listed("edit.update", "Change some fields of a record"),
        "link": Listed("edit.link", "Relate two records"),
        "supersede": Listed("edit.supersede", "Replace a record by a newer one"),
        "delete": Listed("edit.delete", "Delete a record"),
        "restore": Listed("history.restore", "Undo a change or a deletion"),
        "evidence": Listed("confidence.evidence", "Count an episode for or against a record"),
        "confirm": Listed("confidence.confirm", "Say that a record still holds"),
    },
    "Explore": {
        "related": Listed("query.related", "Show linked and similar records"),
        "history": Listed("history.history", "Show who changed what in a record"),
        "graph": Listed("graph.graph", "Draw the links as Mermaid or DOT"),
        "stats": Listed("upkeep.stats", "Count records, recurring failures and open questions"),
        "serve": Listed("serve.serve", "Serve the web page and the REST API"),
    },
    "Share": {
        "event": Listed("events.event", "Record a failure, a success or a deployment"),
        "push": Listed("share.push", "Send new records to the review branch"),
        "pull": Listed("share.pull", "Fetch what waits on the review branch"),
        "share": Listed("share.share", "Move a private record to the team"),
        "export": Listed("import_export.export", "Write JSON Lines, CSV or Markdown"),
        "org": Listed("org", "Publish to the organisation's database"),
    },
    "Keep healthy": {
        "check": Listed("check.check", "Find broken files, dangling links and secrets"),
        "decay": Listed("confidence.decay", "Show what time has left of each confidence"),
        "consolidate": Listed("consolidate.consolidate", "Propose merges, and lessons from what recurs"),
        "forget": Listed("forget.forget", "Archive records beyond a limit"),
        "reindex": Listed("upkeep.reindex", "Embed every record now"),
        "watch": Listed("watch.watch", "Keep the indexes current, until Ctrl-C"),
        "schema": Listed("import_export.schema", "Print a JSON Schema for your editor"),
    },
    "For agents": {
        "context": Listed("context.context", "Print one block on a topic, within a token budget"),
        "session": Listed("sessions", "Keep conversations, with checkpoints"),
        "working": Listed("working", "Keep fresh findings for a day"),
        "kv": Listed("key_values", "Keep JSON values and your preferences"),
        "mcp": Listed("serve.mcp", "Serve the memory over MCP"),
        "hook": Listed("hook.hook", "Answer a coding agent's hook event"),
    },
}
TARGETS = {name: listed.target for panel in PANELS.values() for name, listed in panel.items()}
TARGETS["merge-driver"] = "history.merge_driver"  # run by git, and not listed

# What other tools call a command. These are only suggested, so that each thing keeps one name.
OTHER_NAMES = {
    "query": ("search", "find", "grep", "ask", "recall"),
    "search": ("query", "find", "grep"),
    "add": ("new", "create", "remember", "save", "append"),
    "append": ("add",),
    "set": ("add", "put"),
    "show": ("get", "view", "cat", "read"),
    "get": ("show", "cat"),
    "list": ("ls",),
    "delete": ("rm", "remove", "del"),
    "reject": ("rm", "remove", "delete"),
    "clear": ("rm", "remove", "delete"),
    "restore": ("undo", "revert"),
    "history": ("log",),
    "check": ("lint", "validate"),
    "doctor": ("status",),
    "serve": ("web", "ui"),
    "--help": ("help",),
    "--version": ("version",),
}
