"""Searching records, and following their links."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query

from orgmem import Hit, MemoryResult
from orgmem.records.kinds import Category, EpisodeType
from orgmem.records.plain import plain
from orgmem.records.text import is_unexplained
from orgmem.web import results
from orgmem.web.bodies import MAX_RESULTS
from orgmem.web.parameters import MAX_QUESTION, Id, Reader, Who, failures
from orgmem.web.replies import Reply

router = APIRouter(tags=["Find"])

Limit = Annotated[int, Query(ge=0, le=MAX_RESULTS)]
Depth = Annotated[int, Query(ge=0, le=10, description="How many links to follow.")]
Tags = Annotated[tuple[str, ...], Query(max_length=100, description="Repeatable; a record must have one of them.")]
Moment = Annotated[str, Query(max_length=100, description="A date, a timestamp, or an age such as 30d.")]


@router.get("/fixes", response_model=results.Fixes)
def search_fixes(
    memory: Reader,
    q: Annotated[str, Query(max_length=MAX_QUESTION, description="Keywords. Without any, the newest come first.")] = "",
    path: Annotated[tuple[str, ...], Query(max_length=100, description="Repeatable; code that it changed.")] = (),
    limit: Limit = 10,
) -> Reply:
    """Search the commits in git's history. Without `q`, list the newest fixes and reverts."""
    return Reply({"fixes": [fix.to_dict() for fix in memory.fixes.search(q, paths=path, limit=limit)]})


@router.get("/fixes/{commit}", response_model=results.Commit, responses=failures(404))
def get_commit(memory: Reader, commit: Annotated[str, Path(max_length=64)]) -> Reply:
    """One commit, with its whole reason."""
    return Reply(memory.fixes.get(commit).to_dict())


@router.get("/memories", response_model=results.MemoryResult)
def search_memories(
    memory: Reader,
    q: Annotated[str, Query(max_length=MAX_QUESTION, description="Plain words, in any language.")] = "",
    type: Literal["all", "episode", "knowledge", "semantic", "procedure", "procedural", ""] = "all",
    tag: Tags = (),
    all_tags: Annotated[bool, Query(alias="allTags")] = False,
    keyword: Annotated[tuple[str, ...], Query(max_length=100, description="Repeatable; one of them must occur.")] = (),
    context: Annotated[str, Query(max_length=MAX_QUESTION, description="What you are doing. It only ranks.")] = "",
    category: Literal[Category, ""] = "",
    episode_type: Annotated[Literal[EpisodeType, ""], Query(alias="episodeType")] = "",
    status: Literal["active", "superseded", "archived", "all", ""] = "active",
    since: Moment = "",
    until: Moment = "",
    min_confidence: Annotated[float, Query(alias="minConfidence", ge=0, le=1)] = 0,
    path: Annotated[tuple[str, ...], Query(max_length=100, description="Repeatable; code that it concerns.")] = (),
    sort: Literal["relevance", "recency", "confidence", ""] = "relevance",
    mode: Literal["hybrid", "keyword", "vector", ""] = "hybrid",
    rank: Literal["hybrid", "spec", ""] = "hybrid",
    limit: Limit = 10,
    offset: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
) -> Reply:
    """Search by keywords and meaning. Without `q`, list what the filters let through."""
    found = memory.query(
        q,
        type=type or "all",
        tags=tag,
        all_tags=all_tags,
        keywords=keyword,
        context=context,
        category=category,
        episode_type=episode_type,
        status=status or "active",
        since=since,
        until=until,
        min_confidence=min_confidence,
        paths=path,
        sort_by=sort or "relevance",
        mode=mode or "hybrid",
        rank=rank or "hybrid",
        limit=offset + limit,
    )
    found.hits = found.hits[offset:]
    found.fixes = [] if offset else found.fixes
    return Reply(_with_excerpts(found))


@router.get("/memories/{id}/related", response_model=results.Related, responses=failures(404, 409))
def get_related(memory: Reader, id: Id, limit: Limit = 10, depth: Depth = 1) -> Reply:
    """Links, backlinks and evidence, then similar records, each with its reason."""
    found = memory.related(id, limit, depth=depth)
    return Reply(_with_excerpts(found) | {"reasons": [hit.reason for hit in found.hits]})


@router.get("/memories/{id}/alike", response_model=results.MemoryResult, responses=failures(404, 409))
def get_alike(
    memory: Reader,
    id: Id,
    q: Annotated[str, Query(max_length=MAX_QUESTION, description="Words that the other failure holds.")] = "",
    limit: Limit = 10,
) -> Reply:
    """The failures that could be the same as this one, the likeliest first."""
    hits = memory.failures.alike(id, q, limit)
    return Reply(_with_excerpts(MemoryResult(hits, len(hits))))


@router.get("/deleted", response_model=results.DeletedRecords)
def list_deleted(memory: Reader) -> Reply:
    """The deleted records that can be restored, newest first."""
    return Reply({"deleted": [record.to_dict() for record in memory.deleted()]})


@router.get("/memories/{id}/sightings", response_model=results.Sightings, responses=failures(404, 409))
def get_sightings(memory: Reader, id: Id) -> Reply:
    """Each time that an episode was seen, oldest first. Other records have no sightings."""
    return Reply({"sightings": memory.sightings(id)})


@router.get("/embedding", response_model=results.Embedding)
async def get_embedding(caller: Who) -> Reply:
    """How far the server is with the records that cannot yet be found by meaning."""
    return Reply(caller.embedder.state() if caller.embedder else {"running": False, "done": 0, "total": 0})


@router.get("/graph", response_model=results.Graph, responses=failures(404, 409))
def get_graph(
    caller: Who,
    id: Annotated[str, Query(max_length=300, description="The record in the middle.")] = "",
    depth: Depth = 2,
    tag: Tags = (),
    limit: Annotated[int, Query(ge=1, le=MAX_RESULTS)] = 200,
) -> Reply:
    """The links around one record, or those between all records that have any."""
    graph = caller.memory.graph(id or None, depth=depth, tags=tag, limit=limit, private=caller.private)
    return Reply(graph.to_dict())


def _with_excerpts(found: MemoryResult) -> dict[str, Any]:
    return found.to_dict() | {"excerpts": [_excerpt(hit) for hit in found.hits]}


def _excerpt(hit: Hit) -> dict[str, Any]:
    title = {"text": hit.title.text, "highlights": hit.title.highlights}
    passage = plain(hit.passage) if hit.passage else None
    return {"title": title, "passage": passage, "afterCommits": hit.weak or is_unexplained(hit.data)}
