"""Scoring the symbols that a question's words, purpose or service point to."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from sessionmcp.code.canonical import Canonical
from sessionmcp.code.capabilities import Capability, named_by
from sessionmcp.code.languages import file_name, language_of
from sessionmcp.code.names import joined
from sessionmcp.store.code import matching
from sessionmcp.store.code.matching import Mask
from sessionmcp.store.database import Database
from sessionmcp.text.stopwords import STOPWORDS
from sessionmcp.text.terms import fold, identifier_parts, is_unspaced, tokens

FULL_SIZE = 20
"""The lines from which a definition is as substantial as any."""

_LEAST_CANDIDATES = 120
_WEAK_MATCHES_RANKED = 500
_MOST_WORDS = 12
# What a word earns for where it is found, and how that place is described.
_COLUMNS = {1: (1.0, "name"), 2: (0.6, "doc or class"), 3: (0.3, "code")}
_CAPABILITY, _WHOLE_CAPABILITY, _FILE_NAME, _FOLDER_NAME = 0.8, 1.3, 0.7, 0.2
# Words that ask for code and do not describe it.
_ASKING = frozenset(("built", "written", "wrote", "implemented", "implementation", "integration", "already"))


class Score(NamedTuple):
    points: float
    why: str
    missing: tuple[str, ...] = ()
    """The words that were not found."""

    @property
    def complete(self) -> bool:
        return not self.missing


_Hits = dict[str, tuple[float, str]]
"""For each word found, its points and where it was."""


class _Word(NamedTuple):
    text: str
    match: str


class Scope(NamedTuple):
    mask: Mask | None
    """The symbols of the projects asked for."""
    limit: int
    marks: list[Canonical]

    @property
    def most(self) -> int:
        """How many candidates of each kind are worth a closer look."""
        return min(max(_LEAST_CANDIDATES, 4 * self.limit), 10**6)


def score_uses(db: Database, capabilities: list[Capability], scope: Scope) -> dict[int, Score]:
    return {symbol: Score(1, why) for symbol, why in _leading_uses(db, capabilities, scope).items()}


def score_uses_by_words(
    db: Database, capabilities: list[Capability], query: str, table: list[Capability], scope: Scope
) -> dict[int, Score]:
    uses = matching.tagged_symbols(db, [row.name for row in capabilities], scope.mask)
    reasons = {symbol: f"{name}: {evidence}" for symbol, name, evidence in uses}
    few = reasons if len(reasons) <= 2 * scope.most else ()
    scores = score_symbols(db, query, table, scope._replace(mask=matching.mask_of(reasons)), few)
    return {symbol: score._replace(why=f"{score.why}; {reasons[symbol]}") for symbol, score in scores.items()}


def score_symbols(
    db: Database, query: str, table: list[Capability], scope: Scope, also: Iterable[int] = ()
) -> dict[int, Score]:
    """`also` are candidates whatever the search terms say of them."""
    words = _words(query)
    if not words:
        return {}
    texts = [word.text for word in words]
    exact = matching.best_matches(db, f'whole : "{fold(joined(query))}"', scope.mask, scope.most)
    ranks = _candidates(db, words, scope) if len(exact) < scope.most else {}
    found: defaultdict[int, _Hits] = defaultdict(dict)
    for symbol in matching.file_symbols(db, texts, scope.mask, scope.most):
        found[symbol].update(dict.fromkeys(texts, (_FILE_NAME, "path")))
    pool = {*exact, *found, *ranks, *also}
    tagged: defaultdict[int, _Hits] = defaultdict(dict)
    for covered, capabilities in _capability_phrases(texts, table):
        points = _WHOLE_CAPABILITY if covered == texts else _CAPABILITY
        for symbol, why in _leading_uses(db, capabilities, scope, pool).items():
            tagged[symbol].update(dict.fromkeys(covered, (points, why)))
    pool.update(tagged)
    for symbol, places in matching.places_of(db, [word.match for word in words], pool).items():
        for text, column in zip(texts, places, strict=True):
            if column:
                found[symbol].setdefault(text, _COLUMNS[column])
    best_rank = max(ranks.values(), default=1) or 1
    scores = {}
    for symbol in pool:
        hits = found[symbol] | tagged[symbol]
        if symbol in exact:
            scores[symbol] = Score(2, "name")
        elif 2 * len(hits) >= len(words):
            # Code that uses a service and is named after it too is the likelier integration.
            twice = sum(found[symbol][text][0] for text in tagged[symbol] if text in found[symbol])
            points = (sum(points for points, _ in hits.values()) + 0.3 * twice) / len(words)
            missing = tuple(text for text in texts if text not in hits)
            points += 0.1 * (not missing) + 0.1 * ranks.get(symbol, 0) / best_rank
            scores[symbol] = Score(points, _why(tuple(hits.items())), missing)
    return scores


def completed_by_path(score: Score, path: str) -> Score:
    """In "billing retry", one word may name the project or folder and the other the function."""
    if score.complete or not _path_words(path).issuperset(score.missing):
        return score
    return Score(score.points + _FOLDER_NAME, f"{score.why}; path has {', '.join(score.missing)}")


@lru_cache(1024)
def _path_words(path: str) -> frozenset[str]:
    return frozenset(tokens(" ".join(identifier_parts(path))))


def names_file(query: str, path: str) -> bool:
    name = file_name(query.strip())
    return bool(language_of(name)) and name.lower() == file_name(path).lower()


def _words(query: str) -> list[_Word]:
    every = tokens(" ".join(identifier_parts(query)))
    # The last character of a CJK run stands alone, and only counts when it is the whole run.
    every = [
        word
        for before, word in zip(["", *every], every, strict=False)
        if not (is_unspaced(word[0]) and len(word) == 1 and before.endswith(word))
    ]
    telling = [word for word in every if word not in STOPWORDS and word not in _ASKING]
    return [
        _Word(word, f'"{word}"*' if len(word) == 1 and is_unspaced(word) else f'"{word}"')
        for word in list(dict.fromkeys(telling or every))[:_MOST_WORDS]
    ]


def _capability_phrases(
    texts: list[str], table: list[Capability]
) -> list[tuple[list[str], list[Capability]]]:
    phrases = [texts[start : start + size] for size in (1, 2, 3) for start in range(len(texts) - size + 1)]
    named = named_by(table, ["".join(phrase) for phrase in phrases])
    return [(phrase, found) for phrase, found in zip(phrases, named, strict=True) if found]


def _candidates(db: Database, words: list[_Word], scope: Scope) -> dict[int, float]:
    """Symbols whose name or doc has every word, then those that have them anywhere, then just some."""
    every, some = (operator.join(word.match for word in words) for operator in (" AND ", " OR "))
    first = max(_WEAK_MATCHES_RANKED, scope.most)
    if len(words) == 1:
        searches = [(f"name : {every}", 0), (f"about : {every}", first), (every, first)]
    else:
        searches = [(f"{{name about}} : ({every})", 0), (every, first), (f"{{name about}} : ({some})", 0)]
    ranks: dict[int, float] = {}
    for match, of_first in searches:
        if len(ranks) < scope.most:
            ranks = matching.best_matches(db, match, scope.mask, scope.most, of_first) | ranks
    return ranks


def _leading_uses(
    db: Database, capabilities: list[Capability], scope: Scope, also: Iterable[int] = ()
) -> dict[int, str]:
    """The symbols that use a capability, and how. Of very many, only `also` and the likely first."""
    names = [row.name for row in capabilities]
    mask, leading = scope.mask, matching.substantial_uses(db, names, scope.mask, FULL_SIZE, scope.most)
    if len(leading) == scope.most:
        canonical = (matching.symbols_under(db, mark.path, scope.mask) for mark in scope.marks)
        mask = matching.mask_of(chain(leading, also, *canonical))
    uses = matching.tagged_symbols(db, names, mask)
    return {symbol: f"{name}: {evidence}" for symbol, name, evidence in uses}


@lru_cache(256)
def _why(hits: tuple[tuple[str, tuple[float, str]], ...]) -> str:
    places: dict[str, list[str]] = {}
    for word, (_, place) in sorted(hits, key=lambda hit: -hit[1][0]):
        places.setdefault(place, []).append(word)
    return "; ".join(
        place if ": " in place else f"{place} has {', '.join(found)}" for place, found in places.items()
    )
