"""Which records a coding agent is shown for a prompt. Silence is the default.

A search shows the best of what there is, because somebody asked. Here nobody did, so each record must clear a bar
by itself. Only the catalog and the vectors that this machine already has are read: no record is embedded, and
nothing is downloaded. `bench/hook_prompts.py` measures both kinds of mistake.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.catalog.openings import keys_opening_with
from orgmem.embedding.numpy_startup import import_numpy
from orgmem.errors import ModelUnavailableError
from orgmem.records.kinds import Flat
from orgmem.records.text import text_fields
from orgmem.text.lines import storable
from orgmem.text.rarity import coverage_of
from orgmem.text.terms import is_chinese, query_terms

if TYPE_CHECKING:
    from orgmem.search.columns import Columns
    from orgmem.search.vectors import VectorIndex
    from orgmem.services import Services

# A record's lead is how far it clears the bar, in units of cosine.
_COVERAGE_AS_COSINE = 0.6
_OTHER_LANGUAGE = 0.1  # such a record could hardly have shared the prompt's words
_WORDS_ALONE = 0.45
_BEHIND_THE_BEST = 0.15
_FEWEST_WORDS = 3  # holding all of a shorter prompt is no feat
_CANDIDATES = 30
_RECALL_SECONDS = 0.5

_PIECE, _ENDS, _MAX_TERMS = 400, 20_000, 120
_SLASH_COMMAND = re.compile(r"\s*/[\w:-]+(\s|$)")
_ERROR = re.compile(r"error|exception|fatal|panic|failed|错误|失败|异常", re.IGNORECASE)
_NAME = r"(?<![\w.-])\w+(?:[-.]\w+)+"
_DATED_PREFIX = re.compile(r"(ep|kn|pr)-\d{8}-\d+")
_SMALL_TALK = """
    ok okay yes yeah yep no nope not sure please thanks thank hi hello good great nice fine perfect right looks sounds
    continue proceed resume go ahead keep carry next now try retry undo stop wait done works still lgtm
    好 继续 接着 谢谢 可以 行 不对 没错 没问题 再试一次 一下 重来 还是 看看 嗯 开始 停 等等 就这样 下一步"""


class _Candidate(NamedTuple):
    record: Flat
    lead: float


def records_for(services: Services, catalog: Catalog, prompt: str, limit: int) -> list[Flat]:
    """Return the active records that apply, best first, starting with those that the prompt names by id."""
    prompt = prompt if len(prompt) <= 2 * _ENDS else f"{prompt[:_ENDS]}\n{prompt[-_ENDS:]}"
    prompt = storable(prompt)
    found = {record["id"]: record for record in _named(catalog, prompt)}
    if len(found) < limit and not _SLASH_COMMAND.match(prompt) and (pieces := _pieces(prompt)):
        for record in _relevant_records(services, catalog, pieces):
            found.setdefault(record["id"], record)
    return [services.present(record) for record in islice(found.values(), max(0, limit))]


def _named(catalog: Catalog, prompt: str) -> list[Flat]:
    """Return the records that a prompt names by id.

    An id that is one plain word may be meant as that word, so it does not count.
    """
    ids = []
    # Chinese puts no space around an id, but an id may be Chinese too.
    for name in dict.fromkeys([*re.findall(_NAME, prompt, re.ASCII), *re.findall(_NAME, prompt)]):
        id = name.removesuffix(".yaml")
        if catalog.has(id):
            ids.append(id)
        elif _DATED_PREFIX.fullmatch(id):
            completed = catalog.ids_starting(f"{id}-")
            if len(completed) == 1:
                ids += completed
    if not ids:
        return []
    from orgmem.failures.lessons import present_forms

    return present_forms(catalog, ids)


def _pieces(prompt: str) -> list[str]:
    """Return what to look up.

    Around a long paste, the request is the first or the last line, and its point an error.
    """
    if len(prompt) <= _PIECE:
        return [prompt] if _says_something(prompt) else []
    lines = [line.strip() for line in prompt.splitlines()]
    ends = (
        (line[:_PIECE] for line in lines[:10]),
        (line[-_PIECE:] for line in reversed(lines[-10:])),
        islice((line[:_PIECE] for line in reversed(lines[1:-1]) if _ERROR.search(line)), 10),
    )
    return list(dict.fromkeys(piece for end in ends for piece in islice(filter(_says_something, end), 1)))


def _says_something(text: str) -> bool:
    """Tell whether the text has at least two words besides small talk. Two Chinese characters count as a word."""
    # The added word keeps a text of mere filler from being taken at its word.
    terms = query_terms(f"ok {text}").keys() - query_terms(_SMALL_TALK).keys()
    characters = [term for term in terms if is_chinese(term) and len(term) == 1]
    words = [term for term in terms if not is_chinese(term) and not term.isdigit()]
    return len(words) + len(characters) / 2 >= 2


def _relevant_records(services: Services, catalog: Catalog, pieces: list[str]) -> list[Flat]:
    """Return the active records that clear the bar for any piece of a prompt, best first.

    Those that are far behind the best one are left out.
    """
    leads = _best_leads(services, catalog, pieces)
    candidates: list[_Candidate] = []
    for key in sorted(leads, key=lambda key: -leads[key]):
        entry = catalog.entry_by_key(key)
        if entry and entry.record["status"] == "active":
            candidates.append(_Candidate(entry.record, leads[key]))
            if len(candidates) == _CANDIDATES:
                break
    if not candidates:
        return []
    candidates.sort(key=lambda candidate: (-candidate.lead, -candidate.record["confidence"], candidate.record["id"]))
    lowest_lead = candidates[0].lead - _BEHIND_THE_BEST
    return [candidate.record for candidate in candidates if candidate.lead >= lowest_lead]


def _best_leads(services: Services, catalog: Catalog, pieces: list[str]) -> dict[int, float]:
    """Return, by key, each record's greatest lead for any of the pieces. A record below the bar is left out."""
    existing_vectors = _existing_vectors(services, catalog)
    best_leads: dict[int, float] = {}
    for piece in pieces:
        coverage = _coverage(catalog, query_terms(piece), chinese=is_chinese(piece))
        if existing_vectors:
            columns, vectors = existing_vectors
            try:
                leads = _by_meaning(columns, vectors, piece, coverage, tries=len(pieces))
            except ModelUnavailableError:
                existing_vectors = None  # the remaining pieces go by words too
                leads = _by_words(coverage)
        else:
            leads = _by_words(coverage)
        for key, lead in leads.items():
            if lead >= best_leads.get(key, 0.0):
                best_leads[key] = lead
    return best_leads


def _coverage(catalog: Catalog, terms: Mapping[str, float], *, chinese: bool) -> dict[int, float]:
    """Return, by key, the share of the terms that a record's opening holds.

    The whole record would not do: a long one holds the words of any everyday prompt somewhere.
    """
    first_terms = dict(islice(terms.items(), _MAX_TERMS))
    # A Chinese word, as a pair and two characters, weighs as much as two English ones.
    fewest_words = 2 * _FEWEST_WORDS if chinese else _FEWEST_WORDS
    return coverage_of(first_terms, partial(keys_opening_with, catalog), catalog.count, fewest_words=fewest_words)


def _by_words(coverage: Mapping[int, float]) -> dict[int, float]:
    return {
        key: _COVERAGE_AS_COSINE * (share - _WORDS_ALONE) for key, share in coverage.items() if share >= _WORDS_ALONE
    }


def _by_meaning(
    columns: Columns, vectors: VectorIndex, text: str, coverage: Mapping[int, float], tries: int
) -> dict[int, float]:
    """Return each record's lead, by key. A record that has no vectors yet is judged on its words."""
    import numpy as np

    leads = _by_words({key: coverage.get(key, 0.0) for key in columns.keys[vectors.missing].tolist()})
    # Of a Chinese prompt, an English record can hold only the names in Latin letters.
    chinese, across = is_chinese(text), coverage
    if not text.isascii():
        latin = {term: weight for term, weight in query_terms(text).items() if not is_chinese(term)}
        across = _coverage(columns.catalog, latin, chinese=False)
    keys = columns.keys.tolist()
    by_meaning = vectors.score(vectors.encoder.encode_query(text)).overall - _bar(tries * int(columns.active.sum()))
    same = by_meaning + _COVERAGE_AS_COSINE * np.array([coverage.get(key, 0.0) for key in keys])
    other = by_meaning + _COVERAGE_AS_COSINE * np.array([across.get(key, 0.0) for key in keys]) + _OTHER_LANGUAGE
    at_best = np.maximum(same, other)
    near = np.flatnonzero(columns.active & (at_best >= 0))
    for position in near[np.argsort(-at_best[near], kind="stable")][:_CANDIDATES]:
        entry = columns.entry(position)
        if entry:
            leads[keys[position]] = float((same if _is_in_chinese(entry.record) == chinese else other)[position])
    return leads


def _is_in_chinese(record: Flat) -> bool:
    return is_chinese("\n".join(text[:1000] for _, text in text_fields(record))[:1000])


def _bar(comparisons: int) -> float:
    """Return the cosine that a record must reach.

    The more unrelated records there are, the closer the closest of them comes by chance.
    """
    return min(0.69, max(0.5, 0.395 + 0.034 * math.log(max(1, comparisons))))


def _existing_vectors(services: Services, catalog: Catalog) -> tuple[Columns, VectorIndex] | None:
    """Return the vectors that this machine has of the records, if it has the model and any of them."""
    model, cache = services.model(), services.cache.root
    if not model.enabled or not (catalog.segments.has_vectors() or (cache / "vectors").is_dir()):
        return None
    import_numpy()
    from orgmem.search.columns import Columns
    from orgmem.search.vectors import VectorIndex

    try:
        encoder = model.open(cache, services.reporter, download=False, quick=True)
    except ModelUnavailableError:
        return None
    columns = Columns(catalog)
    vectors = VectorIndex(columns, encoder, cache, services.reporter)
    if len(vectors.missing):
        vectors.recall(_RECALL_SECONDS)
    return (columns, vectors) if len(vectors.missing) < columns.count else None
