"""The files that an event adds: episodes, and signals about records."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from orgmem.config.events import RECORD, InstinctSettings
from orgmem.events.local_traces import LocalTraces
from orgmem.events.occurrence import Occurrence
from orgmem.events.types import EventReport, Weighed
from orgmem.records.kinds import Flat
from orgmem.services import Services

MAX_PATHS = 20


class Writer:
    """Without `write` it only rehearses, and needs no editor session. `private` keeps what it adds out of git."""

    def __init__(
        self,
        services: Services,
        occurrence: Occurrence,
        settings: InstinctSettings,
        report: EventReport,
        *,
        write: bool,
        private: bool,
    ) -> None:
        self.services, self.occurrence, self.settings, self.report = services, occurrence, settings, report
        self.writes, self.private = write, private
        self.trigger = settings.trigger_for(occurrence.names, RECORD) if settings.auto_record else None
        self.has_files = False  # whether it wrote, or would have

    def signal(self, id: str, kind: str, *, private: bool | None = None, **fields: Any) -> None:
        self.has_files = True
        if self.writes:
            private = self.private if private is None else private
            signal = {"record": id, "kind": kind, **fields, "source": self.occurrence.source}
            if self.private and not private:
                signal["source"] = self._source_for_team()
            path = self.services.editor.add_signal(signal, private=private)
            self.report.written.append(self.services.store.shown(path))

    def _source_for_team(self) -> Flat:
        """Return the source for a signal that a private run shares. It says nothing of what was typed."""
        source = self.occurrence.source
        kept: Flat = {key: source[key] for key in ("by", "commit", "run") if key in source}
        if "branch" in source:
            kept["branch"] = LocalTraces(self.services.store.project).shown_branch(source["branch"])
        return kept

    def weigh(
        self,
        records: Iterable[Flat],
        *,
        supports: bool,
        private: bool = False,
        episode: str | None = None,
        run: str = "",
    ) -> None:
        """A verdict counts once for its episode, else for its run; by default this one."""
        origin: Flat = {"episode": episode} if episode else {"run": run or self.occurrence.id}
        for record in records if self.settings.update_confidence else ():
            if record["type"] != "episode" and all(record["id"] != done.id for done in self.report.weighed):
                kind = "supported" if supports else "contradicted"
                self.signal(record["id"], kind, private=private, **origin)
                self.report.weighed.append(Weighed(record["id"], supports))

    def episode(
        self, title: str, named: Sequence[Flat], guessed: Sequence[str] = (), failure: Flat | None = None
    ) -> str | None:
        """`named` are the records that the event names, and `failure` has the fields that only a failure needs."""
        self.has_files = True
        if not self.writes:
            return None
        editor, occurrence = self.services.editor, self.occurrence
        fields = self._fields(title, [record["id"] for record in named], guessed, failure or {})
        was_only_observed = occurrence.event.automatic and not occurrence.is_deployment
        if self.private and (failure or was_only_observed):
            fields["private"] = self.report.private = True
        elif self.private:
            fields = LocalTraces(self.services.store.project).removed_from(fields)
        id = editor.add(editor.parse(fields).record)
        self.report.written.append(self.services.store.shown(editor.paths_of(id)[0]))
        return id

    def _fields(self, title: str, named: list[str], guessed: Sequence[str], failure: Flat) -> Flat:
        occurrence, event = self.occurrence, self.occurrence.event
        guessed = [id for id in guessed if id not in named]
        paths = list(event.paths) or occurrence.checkout.changed_paths(event.commit)
        priority = self.trigger.priority if self.trigger else ""
        tags = [
            *event.tags,
            *["ci"] * (occurrence.source["by"] != "orgmem"),
            *["deployment"] * occurrence.is_deployment,
        ]
        more = event.description.strip().partition("\n")[2]
        return {
            "type": "episode",
            "episodeType": "failure" if failure else occurrence.outcome or "learning",
            "context": {"task": event.job or event.command, "environment": event.environment},
            "event": {
                "description": title,
                "trigger": f"{event.command} exited with {event.exit_code}" if event.exit_code else "",
                "outcome": "" if failure else occurrence.outcome,
            },
            "tags": [*tags, *[f"{priority}-priority"] * bool(priority)],
            "related": named + guessed,
            # A sweeping change says nothing about where the fault lies.
            "paths": paths if len(paths) <= MAX_PATHS else [],
            "source": occurrence.source | {"similar": guessed},
            **failure,
            "body": "\n\n".join(filter(None, [more, failure.get("body")])),
        }
