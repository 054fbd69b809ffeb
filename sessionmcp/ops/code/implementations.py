""" "Have I built this?": finding code by its name, its words, its purpose or the service it uses."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Literal, NamedTuple

from sessionmcp.code.canonical import Canonical, marks_for, read_canonical
from sessionmcp.code.capabilities import Capability, capability_table, named_by, near_names, resolve
from sessionmcp.code.names import joined
from sessionmcp.code.records import SymbolKind
from sessionmcp.config import Settings
from sessionmcp.errors import UsageError
from sessionmcp.model import Moment
from sessionmcp.ops.code.ranking import (
    FULL_SIZE,
    Scope,
    Score,
    completed_by_path,
    names_file,
    score_symbols,
    score_uses,
    score_uses_by_words,
)
from sessionmcp.ops.code.view import CodeView, distinct_copies, one_per_place, open_code
from sessionmcp.ops.limits import checked_limit
from sessionmcp.store.archive.sessions import short_id
from sessionmcp.store.code import queries
from sessionmcp.store.code.files import Origin
from sessionmcp.store.code.matching import files_using
from sessionmcp.store.code.queries import Occurrence
from sessionmcp.store.code.sources import source_lines, source_text
from sessionmcp.text.projects import project_name

_LONGEST_QUERY = 1000
_PER_FILE = 3
_STRONG = 0.65


class Implementation(NamedTuple):
    name: str
    owner: str
    kind: SymbolKind
    path: str
    line: int
    end_line: int
    project: str
    project_path: str
    language: str
    signature: str
    doc: str
    why: str
    capabilities: tuple[str, ...]
    canonical: bool
    canonical_for: tuple[str, ...]
    """The keys of canonical.json that name it."""
    test: bool
    exists: bool
    source: Literal["disk", "transcript", "fragment"]
    copies: int
    """How many there are in all, this one included."""
    session_id: str | None
    session_action: Literal["wrote", "edited"] | None
    written_at: Moment | None
    code: str | None
    short_id_: str


class Implementations(NamedTuple):
    query: str | None
    capability: str | None
    project: str | None
    results: tuple[Implementation, ...]
    more: bool
    partial: bool
    """No result has every word."""
    suggestions: tuple[str, ...]
    canonical: tuple[Canonical, ...]
    """The entries of canonical.json for what was asked."""
    available: dict[str, int]
    """With no question, or no answer: the capabilities in use, and in how many places."""


def find_implementation(
    settings: Settings,
    query: str | None = None,
    capability: str | None = None,
    project: str | None = None,
    limit: int = 10,
    show_code: bool = False,
) -> Implementations:
    checked_limit(limit)
    query, capability = (query or "").strip() or None, (capability or "").strip() or None
    if len(query or "") > _LONGEST_QUERY:
        raise UsageError(f"The query is over {_LONGEST_QUERY:,} characters. Give a name or a few words.")
    table = capability_table(settings.capabilities)
    marks = read_canonical(settings)
    asked = marks_for(marks, table, capability or query or "")
    with open_code(settings) as view:
        projects = view.projects(project)
        mask = None if projects is None else view.symbols_of(projects)
        scores = _scores(view, table, query, capability, Scope(mask, limit, marks), asked)
        found = [
            one
            for one in one_per_place(queries.occurrences(view.db, scores))
            if projects is None or one.project in projects
        ]
        for one in found:
            place = f"{project_name(one.project)}/{one.relative}"
            scores[one.symbol] = completed_by_path(scores[one.symbol], place)
        complete = [one for one in found if scores[one.symbol].complete]
        # Most of the words in a name can be a better answer than all of them scattered through a body.
        strong = [one for one in found if scores[one.symbol].complete or scores[one.symbol].points >= _STRONG]
        ranked = _ranked(strong if complete else found, scores, query or "", marks, asked)
        results = _described(view, ranked[:limit], scores, marks, show_code)
        available = {} if results else files_using(view.db, projects, mask)
    near = near_names(table, query, 0.75) if query and not (complete or named_by(table, [query])[0]) else []
    return Implementations(
        *(query, capability, project, results, len(ranked) > limit, bool(found and not complete)),
        *(tuple(near), tuple(asked), available),
    )


def _scores(
    view: CodeView,
    table: list[Capability],
    query: str | None,
    capability: str | None,
    scope: Scope,
    asked: list[Canonical],
) -> dict[int, Score]:
    is_service = capability and (not asked or named_by(table, [capability])[0])
    services = resolve(table, capability) if capability and is_service else []
    if query and capability:
        return score_uses_by_words(view.db, services, query, table, scope)
    scores = score_symbols(view.db, query, table, scope) if query else score_uses(view.db, services, scope)
    for mark in asked:
        # The user's choice is an answer even where nothing in it gave the capability away.
        for file in queries.files_named(view.db, mark.path, mark.path):
            held = queries.symbols_in(view.db, file.source)
            covered = [symbol for symbol, owner, name, _, _ in held if mark.covers(file.path, owner, name)]
            if covered and not any(symbol in scores and scores[symbol].complete for symbol in covered):
                scores[min(covered)] = Score(1, f"canonical.json names it for {mark.capability}")
    return scores


def _ranked(
    found: list[Occurrence],
    scores: dict[int, Score],
    query: str,
    marks: list[Canonical],
    asked: list[Canonical],
) -> list[Occurrence]:
    """Canonical code first and tests last; between them by score, with no file crowding out the others."""
    wanted = joined(query)

    def points(one: Occurrence) -> float:
        # A short name made of the words asked for is a closer match than a long one that has them.
        closeness = (
            min(1, len(wanted) / len(one.name)) if one.name and "name" in scores[one.symbol].why else 0
        )
        size = min(one.end_line - one.line, FULL_SIZE) / FULL_SIZE if one.name else 0
        bonus = (
            0.15 * closeness + 0.05 * size + 0.03 * (one.origin == "disk") - 0.03 * one.name.startswith("_")
        )
        return scores[one.symbol].points + bonus + is_spelled_out(one)

    def is_spelled_out(one: Occurrence) -> bool:
        """As `billing.py` names a file, and `Matrix::invert` a method."""
        if not one.name:
            return names_file(query, one.path)
        return bool(one.owner) and wanted == joined(one.owner + one.name)

    def is_canonical(one: Occurrence) -> bool:
        # An entry for something else lifts only a strong match.
        relevant = marks if scores[one.symbol].points >= _STRONG else asked
        return any(mark.covers(one.path, one.owner, one.name) for mark in relevant)

    with_symbols = {one.path for one in found if one.name}
    seen: defaultdict[tuple[str, bool], int] = defaultdict(int)
    keyed = []
    for score, one in sorted(
        ((points(one), one) for one in found), key=lambda pair: (-pair[0], pair[1].path)
    ):
        if one.name or one.path not in with_symbols or names_file(query, one.path):
            is_asked = any(mark.covers(one.path, one.owner, one.name) for mark in asked)
            is_chosen = is_canonical(one)
            # Counted apart, or its neighbours in a file could crowd out the canonical function.
            seen[one.path, is_chosen] += 1
            crowded = seen[one.path, is_chosen] > _PER_FILE
            keyed.append(
                ((not is_asked or crowded, not is_chosen or crowded, one.is_test, crowded, -score), one)
            )
    return [one for _, one in sorted(keyed, key=lambda pair: pair[0])]


def _described(
    view: CodeView,
    chosen: list[Occurrence],
    scores: dict[int, Score],
    marks: list[Canonical],
    show_code: bool,
) -> tuple[Implementation, ...]:
    families: defaultdict[int | None, list[Occurrence]] = defaultdict(list)
    for member in queries.family_members(view.db, {one.family for one in chosen if one.family}):
        families[member.family].append(member)
    # What is too small to compare, or is no function, has copies only in identical files.
    alike: defaultdict[int, list[Occurrence]] = defaultdict(list)
    for copy in queries.occurrences(view.db, {one.symbol for one in chosen if not one.family}):
        alike[copy.symbol].append(copy)
    results = []
    text_of = lru_cache(64)(partial(source_text, view.db))
    for one in chosen:
        copies = distinct_copies(families[one.family] if one.family else alike[one.symbol])
        keys = tuple(
            dict.fromkeys(mark.capability for mark in marks if mark.covers(one.path, one.owner, one.name))
        )
        session, at, origin = _first_author(view, one, text_of)
        results.append(
            Implementation(
                *(one.name, one.owner, one.kind, one.path, one.line, one.end_line),
                *(project_name(one.project), one.project, one.language, one.signature, one.doc),
                why=scores[one.symbol].why,
                capabilities=tuple(queries.capabilities_of(view.db, one.symbol)),
                canonical=bool(keys),
                canonical_for=keys,
                test=bool(one.is_test),
                exists=os.path.isfile(one.path),
                source=one.origin if one.origin in ("disk", "fragment") else "transcript",
                copies=max(1, len(copies)),
                session_id=session,
                session_action=None if session is None else "wrote" if origin == "written" else "edited",
                written_at=Moment(at) if session else None,
                code=source_lines(view.db, one.source, one.line, one.end_line) if show_code else None,
                short_id_=short_id(view.archive, session) if session else "",
            )
        )
    return tuple(results)


def _first_author(
    view: CodeView, found: Occurrence, text_of: Callable[[int], str]
) -> tuple[str | None, int, Origin | None]:
    """The earliest session whose state of the file has this name."""
    name = re.escape(found.name)
    for session, at, origin, source in queries.authors_of(view.db, found):
        if not found.name or re.search(rf"{name}(?<!\w{name})(?!\w)", text_of(source)):
            return session, at, origin
    return None, 0, None
