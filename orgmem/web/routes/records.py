"""One record: reading it, and changing it from a known version."""

from contextlib import suppress
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Body, Header, Response

from orgmem import Memory, RecordFile, RecordNotFoundError
from orgmem.import_export.documents.page import markdown_of
from orgmem.records.kinds import KINDS
from orgmem.records.models import MODELS
from orgmem.records.plain import plain
from orgmem.store.layout import STORE
from orgmem.store.scrubbing import shown_file
from orgmem.text.secrets.redaction import Redactor
from orgmem.web import bodies, results
from orgmem.web.markdown_tree import markdown_tree
from orgmem.web.parameters import WITH_ETAG, Id, Reader, Version, Writer, failures, refusing_outdated
from orgmem.web.receipts import id_made_by, keep_receipt
from orgmem.web.replies import RefusedError, Reply, versioned

router = APIRouter(prefix="/memories", tags=["Records"], responses=failures(404, 409))

_EDIT = WITH_ETAG | failures(412, 428)
_BACK_BUT_BROKEN: dict[int | str, dict[str, Any]] = {204: {"description": "The file is back, as broken as it was."}}
_LONG_TEXTS = ("body", "definition")
# The library validates records, so FastAPI is told of their shapes only for the document.
_SHAPES = [
    *({"$ref": f"#/components/schemas/{model.__name__}"} for model in MODELS.values()),
    *({"required": [kind.name], "properties": {kind.name: {"type": "object"}}} for kind in KINDS),
]
_TAKES_RECORD = {"requestBody": {"content": {"application/json": {"schema": {"anyOf": _SHAPES}}}}}

NewRecord = Annotated[
    dict[str, Any],
    Body(
        min_length=1,
        description="A record, flat as this API returns it, or nested as in its file. The id and date are optional.",
        examples=[
            {"type": "semantic", "concept": "Retry with jitter", "definition": "Spread retries out.", "tags": ["http"]},
            {"episode": {"type": "failure", "event": {"description": "The deploy ran out of connections"}}},
        ],
    ),
]
RequestKey = Annotated[
    str | None,
    Header(alias="Idempotency-Key", max_length=200, description="Any unique text. A repeat with it adds nothing."),
]
Changes = Annotated[
    dict[str, Any],
    Body(
        description="Keys may be dotted; `tags+` and `tags-` add to and take from a list. Mappings merge, lists are "
        "replaced, and null removes.",
        examples=[{"confidence": 0.9, "tags+": ["deploy"]}],
    ),
]


@router.post("", status_code=201, response_model=results.Added, openapi_extra=_TAKES_RECORD)
def add_memory(memory: Writer, record: NewRecord, key: RequestKey = None) -> Reply:
    """Write a new record, never over another."""
    with memory.batch():
        id = id_made_by(memory.root, key) if key else None
        repeated = bool(id and id in memory.ids(id))
        if not (id and repeated):
            id = memory.add(record)
            if key:
                keep_receipt(memory.root, key, id)
        added = {"id": id, "path": memory.path_of(id), "duplicates": [hit.id for hit in memory.duplicates_of(id)]}
    return Reply(added | {"repeated": repeated}, 201, {"Location": f"/api/memories/{quote(id)}"})


@router.get("/{id}", response_model=results.Record, responses=WITH_ETAG)
def get_memory(memory: Reader, id: Id) -> Reply:
    """The record, with its signals applied."""
    return _record(memory, id)


@router.patch("/{id}", response_model=results.Record, responses=_EDIT)
def update_memory(memory: Writer, id: Id, version: Version, changes: Changes) -> Reply:
    """Change some fields, keeping the file's comments."""
    with memory.batch(), refusing_outdated():
        id = memory.resolve(id)
        if not memory.update(id, changes, version=version):
            raise RecordNotFoundError(id)
        return _record(memory, id)


@router.delete("/{id}", status_code=204, responses=failures(412, 428))
def delete_memory(memory: Writer, id: Id, version: Version) -> Response:
    """Remove the record, even if its file is broken. `restore` brings it back."""
    with memory.batch():
        # Not left to `delete`: a repeated episode is read, and so versioned, as the earliest of its kind.
        _require_version(memory.read_file(id).version, version)
        memory.delete(id)
    return Response(status_code=204)


@router.get("/{id}/file", response_model=results.RecordFile, responses=WITH_ETAG)
def get_file(memory: Reader, id: Id) -> Reply:
    """The record's YAML without its secrets, even if it is broken."""
    file = memory.read_file(id)
    return versioned(plain(file._replace(text=_shown(file))), file.version)


@router.put("/{id}/file", response_model=results.RecordFile, responses=_EDIT)
def replace_file(memory: Writer, id: Id, version: Version, body: bodies.FileText) -> Reply:
    """Replace the record's YAML, if the new text is a valid record. Problems come with their lines."""
    with memory.batch(), refusing_outdated():
        file = memory.read_file(id)
        _require_version(file.version, version)
        memory.write_file(file, body.text)
        return get_file(memory, _id_in(memory, file.path, id))


@router.post("/{id}/edits", response_model=results.Saved)
def save_edit(memory: Writer, id: Id, body: bodies.Edit) -> Reply:
    """Save an edit, merged with what was written since it began. If the reply has `conflicts`, nothing was saved."""
    with memory.batch():
        file = memory.read_file(id)
        # Redaction is no change by someone else, so there is nothing to merge.
        base = file.text if body.base == _shown(file) else body.base
        saved = memory.save_edit(id, base, body.edit, body.choices)
    redactor = Redactor()
    conflicts = [
        conflict._replace(theirs=redactor.data(conflict.theirs, conflict.field)) for conflict in saved.conflicts
    ]
    return Reply(plain(saved._replace(conflicts=conflicts)))


@router.post("/{id}/restore", response_model=results.Record, responses=WITH_ETAG | _BACK_BUT_BROKEN)
def restore_memory(memory: Writer, id: Id) -> Response:
    """Bring a deleted record back. One that exists is left as it is."""
    with memory.batch():
        if any(revision.action == "deleted" for revision in memory.history(id)[:1]):
            id = memory.restore(id).id
            if id not in memory.ids(id):
                return Response(status_code=204)
    return _record(memory, id)


@router.post("/{id}/same-as", response_model=results.Record, responses=WITH_ETAG)
def merge_failures(memory: Writer, id: Id, body: bodies.OtherFailure) -> Reply:
    """Say that two failures are one. The reply is the one that now has the sightings of both."""
    with memory.batch():
        return _record(memory, memory.failures.merge(id, body.id))


@router.get("/{id}/backlinks", response_model=results.Backlinks)
def get_backlinks(memory: Reader, id: Id) -> Reply:
    """The records that name this one."""
    return Reply(
        {"records": [{"id": backlink, "title": memory.find(backlink).title.text} for backlink in memory.backlinks(id)]}
    )


@router.get("/{id}/history", response_model=results.History)
def get_history(memory: Reader, id: Id) -> Reply:
    """Who changed which fields, newest first. It also knows deleted records."""
    return Reply({"revisions": [revision.to_dict() for revision in memory.history(id)]})


@router.get("/{id}/confidence", response_model=results.Curve)
def get_confidence(memory: Reader, id: Id) -> Reply:
    """Confidence over time, and how it will decay unless confirmed. An episode has no points."""
    return Reply({"points": [point.to_dict() for point in memory.confidence_curve(id)]})


@router.get("/{id}/markdown", response_model=dict[str, list[results.Element | results.TextNode]])
def get_markdown(memory: Reader, id: Id) -> Reply:
    """`body` and `definition` as trees that are safe to show: no HTML, no images, and only web and mail links."""
    record = memory.find(id).data
    source = record.get("source")
    if isinstance(source, dict) and source.get("digest") and record.get("body"):
        record = record | {"body": markdown_of(record["body"], str(source.get("path")))}
    texts = {key: record.get(key) for key in _LONG_TEXTS}
    return Reply({key: markdown_tree(text) for key, text in texts.items() if text and isinstance(text, str)})


@router.post("/{id}/confirm", response_model=results.Record, responses=WITH_ETAG)
def confirm_memory(memory: Writer, id: Id) -> Reply:
    """Say that knowledge or a procedure still holds: its age restarts and decay is undone."""
    with memory.batch():
        memory.confirm(id)
        return _record(memory, id)


@router.post("/{id}/evidence", response_model=results.Record, responses=WITH_ETAG)
def add_evidence(memory: Writer, id: Id, verdict: bodies.EvidenceBody) -> Reply:
    """Count an episode for or against knowledge or a procedure."""
    with memory.batch():
        memory.add_evidence(id, verdict.episode, supports=verdict.supports)
        return _record(memory, id)


def _record(memory: Memory, id: str) -> Reply:
    # The version comes first. If a write falls between the two, an edit based on this reply is refused.
    version = memory.read_file(id).version
    return versioned(memory.find(id).data, version)


def _shown(file: RecordFile) -> str:
    return shown_file(Redactor(), file.path.removeprefix(f"{STORE}/"), file.text)


def _require_version(present: str, given: str) -> None:
    if given != present:
        raise RefusedError(412, "The record has changed since it was read. Read it again and repeat the change.")


def _id_in(memory: Memory, path: str, earlier: str) -> str:
    """Return the id of the record in a file, which an edit of its text may have changed."""
    with suppress(RecordNotFoundError):
        if memory.read_file(earlier).path == path:
            return earlier
    return next(
        (hit.id for hit in memory.query(type="all", status="all", limit=None).hits if hit.path == path), earlier
    )
