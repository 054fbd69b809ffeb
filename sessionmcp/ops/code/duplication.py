"""What has been built more than once: cloned functions, capabilities in several projects, and forks."""

import os
from collections import defaultdict
from typing import Literal, NamedTuple

from sessionmcp.code.canonical import Canonical, read_canonical
from sessionmcp.code.similarity import similarity
from sessionmcp.config import Settings
from sessionmcp.errors import UsageError
from sessionmcp.ops.code.capabilities import CapabilityUse, capability_uses
from sessionmcp.ops.code.forks import Fork, find_forks, fork_pairs
from sessionmcp.ops.code.view import CodeView, distinct_copies, open_code, qualified_name
from sessionmcp.ops.limits import checked_limit
from sessionmcp.store.archive.schema import read_meta
from sessionmcp.store.code.clones import read_shape
from sessionmcp.store.code.queries import Occurrence, repeated_functions, whole_files
from sessionmcp.store.code.sources import source_lines
from sessionmcp.text.projects import project_name


class Copy(NamedTuple):
    name: str
    path: str
    line: int
    end_line: int
    project: str
    exists: bool
    canonical: bool
    similarity: float
    """Of its structure to the first copy's."""
    code_: str


class CloneGroup(NamedTuple):
    name: str
    kind: Literal["identical", "renamed", "similar"]
    language: str
    count: int  # type: ignore[assignment]
    lines_saved: int
    tests_only: bool
    between_forks: bool
    copies: tuple[Copy, ...]


class Duplication(NamedTuple):
    project: str | None
    min_count: int
    clones: tuple[CloneGroup, ...]
    capabilities: tuple[CapabilityUse, ...]
    forks: tuple[Fork, ...]
    total_clones: int
    total_capabilities: int
    total_forks: int
    total_lines_saved: int


class _Group(NamedTuple):
    between_forks: bool
    tests_only: bool
    lines_saved: int
    copies: list[Occurrence]


class _Survey(NamedTuple):
    groups: list[_Group]
    capabilities: list[CapabilityUse]
    forks: list[Fork]


# The last survey, under everything that it depends on. A server asks many times between two refreshes.
_surveys: dict[object, _Survey] = {}


def list_duplication(
    settings: Settings,
    min_count: int = 2,
    project: str | None = None,
    limit: int = 20,
    with_code: bool = False,
) -> Duplication:
    checked_limit(limit)
    if min_count < 2:
        raise UsageError("The minimum count must be at least 2.")
    marks = read_canonical(settings)
    with open_code(settings) as view:
        wanted = view.projects(project)
        survey = _surveyed(settings, view, marks)

        def concerns(projects: list[str]) -> bool:
            return len(projects) >= min_count and (wanted is None or not set(wanted).isdisjoint(projects))

        groups = [group for group in survey.groups if concerns([copy.project for copy in group.copies])]
        clones = tuple(_described(view, group, marks, with_code) for group in groups[:limit])
    uses = [use for use in survey.capabilities if concerns([place.project_path for place in use.places])]
    forks = [fork for fork in survey.forks if wanted is None or set(wanted) & set(fork.project_paths)]
    totals = (len(groups), len(uses), len(forks), sum(group.lines_saved for group in groups))
    return Duplication(project, min_count, clones, tuple(uses[:limit]), tuple(forks[:limit]), *totals)


def _surveyed(settings: Settings, view: CodeView, marks: list[Canonical]) -> _Survey:
    key = (read_meta(view.db, "generation"), repr(settings), view.visibility, *marks)
    if (survey := _surveys.get(key)) is None:
        members: defaultdict[int | None, list[Occurrence]] = defaultdict(list)
        for function in repeated_functions(view.db):
            members[function.family].append(function)
        families = [copies for copies in map(distinct_copies, members.values()) if len(copies) > 1]
        forks = find_forks(whole_files(view.db), families)
        survey = _Survey(_groups(families, forks), capability_uses(settings, view, marks), forks)
        _surveys.clear()
        _surveys[key] = survey
    return survey


def _groups(families: list[list[Occurrence]], forks: list[Fork]) -> list[_Group]:
    """By lines saved. Copies among tests come later, and last those that a fork already explains."""
    forked = fork_pairs(forks)
    groups = []
    covered: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for copies in sorted(families, key=lambda copies: -max(map(_length, copies))):
        if all(
            any(start <= one.line and one.end_line <= end for start, end in covered[one.path])
            for one in copies
        ):
            continue
        for one in copies:
            covered[one.path].append((one.line, one.end_line))
        between_forks = all((copies[0].project, one.project) in forked for one in copies[1:])
        saved = sum(map(_length, copies)) - max(map(_length, copies))
        groups.append(_Group(between_forks, all(one.is_test for one in copies), saved, copies))
    return sorted(groups, key=lambda g: (g.between_forks, g.tests_only, -g.lines_saved, g.copies[0].path))


def _described(view: CodeView, group: _Group, marks: list[Canonical], with_code: bool) -> CloneGroup:
    def is_canonical(one: Occurrence) -> bool:
        return any(mark.covers(one.path, one.owner, one.name) for mark in marks)

    ordered = sorted(
        group.copies,
        key=lambda one: (not is_canonical(one), one.origin != "disk", one.is_test, one.shape != one.family),
    )
    structures = {
        shape: read_shape(view.db, shape or 0).structure for shape in {one.shape for one in ordered}
    }
    first = ordered[0]
    alike = {
        structure: similarity(structures[first.shape], structure) for structure in set(structures.values())
    }
    copies = tuple(
        Copy(
            *(
                qualified_name(one.owner, one.name),
                one.path,
                one.line,
                one.end_line,
                project_name(one.project),
            ),
            exists=os.path.isfile(one.path),
            canonical=is_canonical(one),
            similarity=int(alike[structures[one.shape]] * 100) / 100,
            code_=source_lines(view.db, one.source, one.line, one.end_line) if with_code else "",
        )
        for one in ordered
    )
    return CloneGroup(
        first.name,
        "identical" if len(structures) == 1 else "renamed" if len(alike) == 1 else "similar",
        *(first.language, len(copies), group.lines_saved, group.tests_only, group.between_forks, copies),
    )


def _length(function: Occurrence) -> int:
    return function.end_line - function.line + 1
