"""Whether two texts say the same. It errs towards no: a missed duplicate costs less than a hidden record."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from orgmem.text.terms import normalise, terms_of

Synonyms = Callable[[str, str], bool]
"""Whether one run of words can stand for another."""

_MAX_ADDED = 0.2
_HAN = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PIECE = rf"[^\W{_HAN}]+"
_WORD = re.compile(rf"[{_HAN}]|(?<![\w-])--?{_PIECE}|{_PIECE}(?:[./:]{_PIECE})*[+#]*|[<>=!]=|[<>]|[.!?。\n]")
_NOT = re.compile(r"\b(?:can['’]t|cannot|won['’]t)|n['’]t\b", re.IGNORECASE)
_COMPOUND = re.compile(r"\b[a-z]+(?:-[a-z]+)+")
_NAME = re.compile(r"[\d_./:+#<>=-]|.[A-Z]")
_FILLER = frozenset(
    """a an the is are was were be been being do does did has have had it its this that these those of in on at for by
    with as and so s we you our your please always should must can will to 的 了 地 是 请 要 应 该 都 也 就""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset(
    "not no never none nor neither without avoid stop forbid forbidden 不 别 勿 禁 没 无 非 未 免".split()  # noqa: SIM905
)
# Words that turn a claim round, or narrow it. An embedding model puts each close to its opposite.
_DECISIVE = frozenset(
    terms_of(
        """before after enable disable allow deny reject accept block add remove delete keep increase decrease raise
        lower reduce more less fewer high low higher large small larger smaller long short longer shorter max min
        maximum minimum first last off only except unless or all some start open close read write up down upgrade
        downgrade true false safe unsafe required optional sync async fast slow faster slower success failure succeed
        old new include exclude import export input output public private internal external client server above below
        left right push pull lock unlock encrypt decrypt encode decode staging production dev test local remote
        one two three four five six seven eight nine ten once twice second minute hour day week month year hourly daily
        weekly monthly monday tuesday wednesday thursday friday saturday sunday"""
    )
) | frozenset("前后开关启停增减加删高低大小多少长短快慢读写升降新旧内外上下只仅或两二三四五六七八九十百千万秒天周月年")
# For rules that are worded apart: the words that turn something down, and the usual sides of a choice.
_REJECTING = frozenset(terms_of("instead rather strip skip omit drop ban leave ignore exclude refrain")) | {"not"}
_CHOICES = frozenset(
    terms_of(
        """tab space mock real fake squash rebase merge exception code throw return manual automatic static dynamic
        eager lazy single multiple shared separate serial parallel absolute relative explicit implicit"""
    )
)
_FRAME = 0.3
_PIVOTS = frozenset(
    {"over", "than", "instead", "before", "after", "from", "into", "then", "not", "比", "而", "前", "后"}
)


class Wording:
    """A text as the words that carry its meaning: `words` as written, and `stems` to compare."""

    def __init__(self, text: str) -> None:
        self.words: list[str] = []
        self.stems: list[str] = []
        self.names: set[str] = set()  # numbers, versions, identifiers and proper names
        opens_sentence = True
        for word in _WORD.findall(_NOT.sub(" not", normalise(text))):
            ends_sentence = word in ".!?。\n"
            if not ends_sentence and (word.casefold() not in _FILLER or (word == "A" and not opens_sentence)):
                self.words.append(word)
                stem = _stem(word)
                self.stems.append(stem)
                if _NAME.search(word) or (word[0].isupper() and not opens_sentence):
                    self.names.add(stem)
            opens_sentence = ends_sentence
        # Packages and modules are named in lower case, with hyphens.
        self.names |= self.vocabulary & {_stem(part) for name in _COMPOUND.findall(text) for part in name.split("-")}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.stems)

    @cached_property
    def terms(self) -> frozenset[str]:
        """For finding similar texts: no bare numbers, and Chinese in pairs, as single characters say little."""
        pairs = {first + second for first, second in pairwise(self.stems) if _is_han(first) and _is_han(second)}
        return frozenset(pairs | {stem for stem in self.stems if not _is_han(stem) and not stem[0].isdigit()})

    @cached_property
    def stance(self) -> list[str]:
        """What must agree, in order: negations, numbers and decisive words."""
        return [stem for stem in self.stems if stem == "not" or stem in _DECISIVE or stem[0].isdigit()]


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0


def names_differ(first: Wording, second: Wording) -> bool:
    return not (first.names <= second.vocabulary and second.names <= first.vocabulary)


def say_the_same(first: Wording, second: Wording, synonyms: Synonyms | None = None) -> bool:
    """Tell whether two texts say the same.

    By words, one text may only add a little to the other. Replacing or moving words takes `synonyms`.
    """
    if first.stems == second.stems:
        return True
    if first.stance != second.stance or names_differ(first, second):
        return False
    shorter, longer = sorted((first.stems, second.stems), key=len)
    if len(longer) - len(shorter) <= _MAX_ADDED * len(longer) and _is_within(shorter, longer):
        return True
    if not synonyms or _trade_places(first.stems, second.stems):
        return False
    dropped, added = _own_words(first, second), _own_words(second, first)
    return bool(dropped and added) and not _one_is_negated(dropped, added) and synonyms(*map(_joined, (dropped, added)))


def may_disagree(first: Wording, second: Wording) -> bool:
    """Tell whether two rules may be opposites, or choose different things. It errs towards yes."""
    if _forbids(first) != _forbids(second):
        return True
    own, other = first.vocabulary - second.vocabulary, second.vocabulary - first.vocabulary
    own_choices = own & {*first.stance, *first.names, *_CHOICES} - {"not"}
    other_choices = other & {*second.stance, *second.names, *_CHOICES} - {"not"}
    if (own_choices and other_choices) or _trade_places(first.stems, second.stems):
        return True
    # What one forbids, the other may ask for.
    if _forbidden(first) & (second.vocabulary - _forbidden(second)) and _forbidden(second) & (
        first.vocabulary - _forbidden(first)
    ):
        return True
    return _one_is_negated(_own_words(first, second), _own_words(second, first))


def fill_one_frame(first: Wording, second: Wording) -> bool:
    """Tell whether two texts are one sentence with other words in its slots, as with tabs and spaces."""
    shared = first.vocabulary & second.vocabulary
    in_same_order = [stem for stem in first.stems if stem in shared] == [
        stem for stem in second.stems if stem in shared
    ]
    both_have_own = shared not in (first.vocabulary, second.vocabulary)
    return in_same_order and both_have_own and overlap(first.vocabulary, second.vocabulary) >= _FRAME


def _forbids(wording: Wording) -> bool:
    return not _REJECTING.isdisjoint(wording.stems)


def _forbidden(wording: Wording) -> set[str]:
    """Return the two words after each one that rejects."""
    places = [place for place, stem in enumerate(wording.stems) if stem in _REJECTING]
    return {stem for place in places for stem in wording.stems[place + 1 : place + 3]} - _REJECTING


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    folded = word.casefold()
    if folded in _NEGATIONS:
        return "not"
    return folded if not folded.isalpha() else next(iter(terms_of(folded)), folded)


def _is_han(stem: str) -> bool:
    return len(stem) == 1 and stem >= "\u3040"


def _is_within(shorter: Sequence[str], longer: Sequence[str]) -> bool:
    rest = iter(longer)
    return all(any(_same_word(stem, other) for other in rest) for stem in shorter)


def _same_word(first: str, second: str) -> bool:
    """Tell whether two stems are one word.

    `config` is `configuration`, but `java` is not `javascript`, nor `state` `stateless`.
    """
    short, long = sorted((first, second), key=len)
    return short == long or (len(short) >= 5 and long.startswith(short) and len(long) - len(short) <= 3)


def _trade_places(first: Sequence[str], second: Sequence[str]) -> bool:
    """Tell whether two words have traded places, as in "tabs over spaces" and "spaces over tabs"."""
    for pivot in _PIVOTS.intersection(first, second):
        (left, right), (other_left, other_right) = _sides(first, pivot), _sides(second, pivot)
        if left & other_right and right & other_left:
            return True
    return False


def _sides(stems: Sequence[str], pivot: str) -> tuple[set[str], set[str]]:
    left, right = set(stems[: stems.index(pivot)]), set(stems[stems.index(pivot) + 1 :])
    return left - right, right - left


def _own_words(wording: Wording, other: Wording) -> list[str]:
    own = Counter(wording.stems) - Counter(other.stems)
    return [word for word, stem in zip(wording.words, wording.stems, strict=True) if stem in own]


def _one_is_negated(first: Sequence[str], second: Sequence[str]) -> bool:
    """Tell whether a word is negated in one text, as in "mutable" and "immutable", or "stateful" and "stateless"."""

    def negations(words: Sequence[str]) -> set[str]:
        prefixed = {prefix + word.casefold() for word in words for prefix in ("un", "in", "im", "dis", "de", "non")}
        return prefixed | {word.casefold().removesuffix("ful") + "less" for word in words}

    pairs = ((first, second), (second, first))
    return any(negations(one).intersection(map(str.casefold, other)) for one, other in pairs)


def _joined(words: Sequence[str]) -> str:
    return "".join(word if _is_han(word) else f" {word}" for word in words).strip()
