"""Which projects use each capability, and where."""

from collections import defaultdict
from typing import NamedTuple

from sessionmcp.code.canonical import Canonical, marks_for
from sessionmcp.code.capabilities import capability_table
from sessionmcp.config import Settings
from sessionmcp.ops.code.view import CodeView, one_per_place, qualified_name
from sessionmcp.store.code.queries import Occurrence, all_tags, occurrences
from sessionmcp.text.projects import project_name

_SYMBOLS_NAMED = 3


class CapabilityPlace(NamedTuple):
    """A project's main file for a capability: the canonical one, or the one that uses it most."""

    project: str
    project_path: str
    path: str
    line: int
    symbols: tuple[str, ...]
    files: int
    on_disk: bool
    canonical: bool


class CapabilityUse(NamedTuple):
    capability: str
    purpose: str
    count: int  # type: ignore[assignment]
    """How many projects."""
    places: tuple[CapabilityPlace, ...]

    def within(self, projects: list[str] | None) -> "CapabilityUse":
        places = tuple(place for place in self.places if projects is None or place.project_path in projects)
        return self._replace(count=len(places), places=places)


def capability_uses(settings: Settings, view: CodeView, marks: list[Canonical]) -> list[CapabilityUse]:
    """Those in the most projects first. Use in tests alone does not count."""
    table = capability_table(settings.capabilities)
    tags: defaultdict[int, list[str]] = defaultdict(list)
    for symbol, capability in all_tags(view.db):
        tags[symbol].append(capability)
    users: dict[str, dict[str, dict[str, list[Occurrence]]]] = defaultdict(lambda: defaultdict(dict))
    for one in one_per_place(occurrences(view.db, tags)):
        for capability in () if one.is_test else tags[one.symbol]:
            users[capability][one.project].setdefault(one.relative, []).append(one)
    uses = []
    for row in table:
        if row.name in users:
            relevant = marks_for(marks, table, row.name)
            places = [_place(list(files.values()), relevant) for files in users[row.name].values()]
            places.sort(key=lambda place: (not place.canonical, not place.on_disk, -place.files, place.path))
            uses.append(CapabilityUse(row.name, row.purposes.partition(" ")[0], len(places), tuple(places)))
    return sorted(uses, key=lambda use: (-use.count, use.capability))


def _place(files: list[list[Occurrence]], marks: list[Canonical]) -> CapabilityPlace:
    def is_canonical(users: list[Occurrence]) -> bool:
        return any(mark.covers(one.path, one.owner, one.name) for mark in marks for one in users)

    users = max(files, key=lambda users: (is_canonical(users), users[0].origin == "disk", len(users)))
    first = min(users, key=lambda one: one.line)
    names = tuple(qualified_name(one.owner, one.name) for one in users if one.name)[:_SYMBOLS_NAMED]
    where = (project_name(first.project), first.project, first.path, first.line)
    return CapabilityPlace(*where, names, len(files), first.origin == "disk", is_canonical(users))
