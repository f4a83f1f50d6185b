"""The files that an event would add, and adding them. Making a plan writes nothing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from orgmem.config.events import RECORD, EventTrigger, InstinctSettings
from orgmem.events.local_traces import LocalTraces
from orgmem.events.occurrence import Occurrence
from orgmem.events.triggers import Triggered
from orgmem.events.types import EventReport, FailureReport, FlakyTest, Weighed
from orgmem.records.kinds import Flat
from orgmem.services import Services

if TYPE_CHECKING:
    from orgmem.failures.recognition import Recognised

# A change of more files than this says nothing about where a fault lies.
MAX_PATHS = 20


@dataclass
class NewEpisode:
    """An episode to write. It gets its id then, and so do the parts of the report that it is `shown_in`."""

    title: str
    named: Sequence[Flat]
    guessed: Sequence[str]
    failure: Flat
    shown_in: list[EventReport | FailureReport | FlakyTest] = field(default_factory=list)
    id: str = ""


@dataclass
class NewSignal:
    """A signal to write. Its `record`, and the `episode` among its fields, may be episodes of the same plan."""

    record: str | NewEpisode
    kind: str
    private: bool
    fields: dict[str, Any]


@dataclass
class EventPlan:
    """What an event comes to: its report, the files to add, and the procedures that it brings up.

    With `private`, what it adds stays out of git.
    """

    occurrence: Occurrence
    settings: InstinctSettings
    report: EventReport
    private: bool
    causes: list[Recognised] = field(default_factory=list)
    episodes: list[NewEpisode] = field(default_factory=list)
    signals: list[NewSignal] = field(default_factory=list)
    triggered: list[Triggered] = field(default_factory=list)

    @property
    def trigger(self) -> EventTrigger | None:
        """The setting by which this event is recorded, if any."""
        if not self.settings.auto_record:
            return None
        return self.settings.trigger_for(self.occurrence.names, RECORD)

    @property
    def adds_files(self) -> bool:
        return bool(self.episodes or self.signals)

    def add_episode(
        self, title: str, named: Sequence[Flat], guessed: Sequence[str] = (), failure: Flat | None = None
    ) -> NewEpisode:
        """Plan an episode. `named` are the records that the event names, and `failure` has a failure's own fields."""
        episode = NewEpisode(title, named, guessed, failure or {})
        self.episodes.append(episode)
        return episode

    def add_signal(self, record: str | NewEpisode, kind: str, *, private: bool | None = None, **fields: Any) -> None:
        """Plan a signal, which by default is as private as the plan."""
        self.signals.append(NewSignal(record, kind, self.private if private is None else private, fields))

    def weigh(
        self,
        records: Iterable[Flat],
        *,
        supports: bool,
        private: bool = False,
        episode: NewEpisode | None = None,
        run: str = "",
    ) -> None:
        """Plan evidence for or against each record. It counts once for its episode, or else for its run."""
        if not self.settings.update_confidence:
            return
        origin: Flat = {"episode": episode} if episode else {"run": run or self.occurrence.id}
        kind = "supported" if supports else "contradicted"
        for record in records:
            is_weighed = any(weighed.id == record["id"] for weighed in self.report.weighed)
            if record["type"] != "episode" and not is_weighed:
                self.add_signal(record["id"], kind, private=private, **origin)
                self.report.weighed.append(Weighed(record["id"], supports))

    def keeps_private(self, episode: NewEpisode) -> bool:
        """Tell whether an episode stays out of git. A deployment, or what someone reported, is the team's."""
        was_only_observed = self.occurrence.event.automatic and not self.occurrence.is_deployment
        return self.private and (bool(episode.failure) or was_only_observed)

    def apply(self, services: Services) -> None:
        """Write the planned files, and complete the report with their ids and paths. Raises StoreError."""
        editor = services.editor
        with editor.session(automatic=True):
            for episode in self.episodes:
                self._write_episode(services, episode)
            for signal in self.signals:
                self._write_signal(services, signal)

    def _write_episode(self, services: Services, episode: NewEpisode) -> None:
        fields = self.fields_of(episode)
        if self.keeps_private(episode):
            fields["private"] = True
            self.report.private = True
        elif self.private:
            fields = LocalTraces(services.store.project).removed_from(fields)
        editor = services.editor
        episode.id = editor.add(editor.parse(fields).record)
        for part in episode.shown_in:
            part.episode = episode.id
        self.report.written.append(services.store.shown(editor.paths_of(episode.id)[0]))

    def _write_signal(self, services: Services, signal: NewSignal) -> None:
        given = {"record": signal.record, "kind": signal.kind, **signal.fields}
        fields = {key: value.id if isinstance(value, NewEpisode) else value for key, value in given.items()}
        is_shared_by_private_run = self.private and not signal.private
        fields["source"] = self._source_for_team(services) if is_shared_by_private_run else self.occurrence.source
        path = services.editor.add_signal(fields, private=signal.private)
        self.report.written.append(services.store.shown(path))

    def _source_for_team(self, services: Services) -> Flat:
        """Return the source for a signal that a private run shares. It says nothing of what was typed."""
        source = self.occurrence.source
        kept: Flat = {key: source[key] for key in ("by", "commit", "run") if key in source}
        if "branch" in source:
            kept["branch"] = LocalTraces(services.store.project).shown_branch(source["branch"])
        return kept

    def fields_of(self, episode: NewEpisode) -> Flat:
        occurrence, event = self.occurrence, self.occurrence.event
        named = [record["id"] for record in episode.named]
        guessed = [id for id in episode.guessed if id not in named]
        paths = list(event.paths) or occurrence.checkout.changed_paths(event.commit)
        details = event.description.strip().partition("\n")[2]
        return {
            "type": "episode",
            "episodeType": "failure" if episode.failure else occurrence.outcome or "learning",
            "context": {"task": event.job or event.command, "environment": event.environment},
            "event": {
                "description": episode.title,
                "trigger": f"{event.command} exited with {event.exit_code}" if event.exit_code else "",
                "outcome": "" if episode.failure else occurrence.outcome,
            },
            "tags": self._tags(),
            "related": named + guessed,
            "paths": paths if len(paths) <= MAX_PATHS else [],
            "source": occurrence.source | {"similar": guessed},
            **episode.failure,
            "body": "\n\n".join(filter(None, [details, episode.failure.get("body")])),
        }

    def _tags(self) -> list[str]:
        tags = list(self.occurrence.event.tags)
        if self.occurrence.source["by"] != "orgmem":
            tags.append("ci")
        if self.occurrence.is_deployment:
            tags.append("deployment")
        if self.trigger and self.trigger.priority:
            tags.append(f"{self.trigger.priority}-priority")
        return tags
