"""Text to search terms: stems, identifiers whole and in parts, and Chinese characters singly and in pairs."""

from __future__ import annotations

import re
import threading
import unicodedata
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import chain

import Stemmer

# Han, kana and Hangul: scripts where a space does not end a word.
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
_JOINT = re.compile(r"[-./@$:]+")
_NAME = re.compile(r"[^-./@$:]+")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_CONTRACTION = re.compile(r"['’](?:s|re|ve|ll|d|m)\b|['’]", re.IGNORECASE)
_MAX_TERM = 100
_MAX_QUERY_TERMS = 400
_SINGLE_CHARACTER_WEIGHT = 0.5

_FILLER = frozenset(
    """a about after again all also am an and any are as at be because been before being but by can could did do does
    doing for from had has have having he her here hers him his how i if in into is it its just me might more most my
    of on or our ours she should so some such than that the their them then there these they this those to too us
    very was we were what when where which while who whom whose why will with would you your
    的 了 吗 呢 吧 啊 是 在 和 与 及 或 我 你 他 她 它 们 这 那 哪 个 什 么 怎 为 何 如 有 被 把 请 问
    什么 怎么 为什 如何 哪些 哪个 我们 是什 么是 怎样 么办 请问 是否 一个 这个 那个""".split()  # noqa: SIM905
)

# Forms that no suffix rule reaches. Those that are also common nouns (left, saw, rose) are not here.
_IRREGULAR = {
    form: forms.split("/")[0]
    for forms in """
    begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught child/children
    choose/chose/chosen come/came drive/drove/driven eat/ate/eaten fall/fell/fallen feel/felt find/found fly/flew/flown
    forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given go/went/gone grow/grew/grown hang/hung
    hide/hid/hidden hold/held index/indices keep/kept know/knew/known lose/lost make/made mean/meant meet/met
    overwrite/overwrote/overwritten pay/paid rebuild/rebuilt rewrite/rewrote/rewritten run/ran say/said see/seen
    sell/sold send/sent spend/spent stick/stuck take/took/taken teach/taught tell/told think/thought throw/threw/thrown
    win/won write/wrote/written""".split()  # noqa: SIM905
    for form in forms.split("/")[1:]
}

_local = threading.local()


def normalise(text: str) -> str:
    """Normalise a text. Full-width and other compatibility forms become the ordinary ones."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def is_chinese(text: str) -> bool:
    """Tell whether a good part of the text is. One character says about as much as four letters."""
    return not text.isascii() and 8 * sum(len(match[1] or "") for match in _chunks(text)) > len(text)


def terms_of(text: str) -> list[str]:
    """Return every term under which the text is found, repeats included."""
    if text.isascii():  # no chunk spans a space, and most words have been seen before
        return list(chain.from_iterable(map(_spaced_terms, text.split())))
    terms: list[str] = []
    for match in _chunks(normalise(text)):
        run = match[1]
        if run:
            terms += run
            terms += _pairs(run)
        else:
            terms += _word_terms(match[0])
    return terms


def query_terms(text: str) -> dict[str, float]:
    """Return the terms of a query, with their weights. Filler words count only where there is nothing else."""
    weights: dict[str, float] = {}
    filler: dict[str, float] = {}
    for match in _chunks(normalise(text)):
        run = match[1]
        if run:
            for term in (*_pairs(run), *run):
                weight = _SINGLE_CHARACTER_WEIGHT if len(term) == 1 < len(run) else 1.0
                (filler if term in _FILLER else weights).setdefault(term, weight)
        else:
            is_filler = _CONTRACTION.sub("", match[0]).casefold() in _FILLER
            terms, into = _word_terms(match[0]), filler if is_filler else weights
            # A long identifier must not outweigh the rest of the question with its many parts.
            for position, term in enumerate(terms):
                into[term] = max(into.get(term, 0.0), (len(terms) - 1) ** -0.25 if position else 1.0)
        if len(weights) >= _MAX_QUERY_TERMS:
            break
    return dict(list((weights or filler).items())[:_MAX_QUERY_TERMS])


def matching_spans(text: str, terms: Collection[str]) -> Iterator[tuple[int, int, str]]:
    """Yield where these terms occur in the text, for highlighting: start, end and term.

    If any term is a pair of Chinese characters, a run of Chinese is searched for pairs and not for single ones.
    """
    has_chinese_pair = any(len(term) == 2 and any(chunk[1] for chunk in _chunks(term)) for term in terms)
    # Stemming every word of a long record would take longer than the search did.
    starts = {term[:3].removesuffix("i") for term in terms}  # the stem of "try" is "tri"
    start_of_a_term = re.compile("|".join(map(re.escape, starts)), re.IGNORECASE)
    for chunk in _chunks(text):
        word = chunk[0]
        if word.isascii() and not start_of_a_term.search(word) and word.lower() not in _IRREGULAR:
            continue
        chinese = chunk[1]
        if chinese:
            candidates = _pairs(chinese) if has_chinese_pair and len(chinese) > 1 else chinese
            for start, term in enumerate(candidates, chunk.start()):
                if term in terms:
                    yield start, start + len(term), term
        else:
            yield from _spans_in_word(word, chunk.start(), terms)


def _spans_in_word(word: str, start: int, terms: Collection[str]) -> Iterator[tuple[int, int, str]]:
    """Yield the spans of the terms in a word that begins at `start`.

    A span is the whole word, unless only a part of a path or dotted name matches.
    """
    word_terms = _word_terms(normalise(word))
    found = [term for term in word_terms if term in terms]
    if not found:
        return
    whole_word = word_terms[0]
    if whole_word in found or not _JOINT.search(word):
        for term in found:
            yield start, start + len(word), term
        return
    for part in _NAME.finditer(word):
        for term in _word_terms(normalise(part[0])):
            if term in terms:
                yield start + part.start(), start + part.end(), term


def _chunks(text: str) -> Iterator[re.Match[str]]:
    """Return runs of Chinese, which are group 1, and words or dotted names."""
    return _chunk_pattern(text.isascii() or max(text) < _CJK[0]).finditer(text)


@cache
def _chunk_pattern(narrow: bool) -> re.Pattern[str]:
    # The wide ranges take 7 ms to compile, and slow every match.
    run, word = ("(?!)", r"\w+") if narrow else (f"[{_CJK}]+", rf"[^\W{_CJK}]+")
    return re.compile(rf"({run})|{word}(?:(?:[-./@$'’]|::?){word})*(?:\+\+|(?<=[cfCF])#)?")


def _pairs(run: str) -> list[str]:
    return list(map(str.__add__, run, run[1:]))


@lru_cache(maxsize=50_000)
def _spaced_terms(word: str) -> tuple[str, ...]:
    return tuple(term for match in _chunks(word) for term in _word_terms(match[0]))


@lru_cache(maxsize=100_000)
def _word_terms(chunk: str) -> tuple[str, ...]:
    """Return the terms of a word. `fs.getUserId` gives itself, `fs`, `getuserid`, `get`, `user` and `id`."""
    if not chunk.isascii():
        chunk = "".join(c for c in unicodedata.normalize("NFD", chunk) if not "\u0300" <= c <= "\u036f")
    chunk = _CONTRACTION.sub("", chunk)
    names = _JOINT.split(chunk)
    terms = [chunk.casefold()] if len(names) > 1 else []
    for name in names:
        parts = _PART.findall(name) if name.isascii() else name.split("_")
        terms.append(stem(name.replace("_", "")))
        # A hash or a token would fall into dozens of meaningless bits.
        if len(parts) > 1 and (len(name) < 7 or len(name) >= 2.5 * len(parts)):
            terms += [stem(part) for part in parts if len(part) > 1]
    return tuple(dict.fromkeys(term[:_MAX_TERM] for term in terms if term))


def stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)  # one a thread: it keeps state
    word = word.casefold()
    return str(_local.stemmer.stemWord(_IRREGULAR.get(word, word)))
