"""What the code operations share: the index as this reader may see it, and copies counted once."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sessionmcp.config import Settings
from sessionmcp.errors import SessionMcpError
from sessionmcp.store.archive.schema import INDEX, read_meta
from sessionmcp.store.archive.sessions import project_roots
from sessionmcp.store.code.matching import Mask, symbols_of_projects
from sessionmcp.store.code.queries import Occurrence, visible_projects
from sessionmcp.store.code.schema import CODE
from sessionmcp.store.code.visibility import Visibility, restrict, visibility_for
from sessionmcp.store.database import Database, reading
from sessionmcp.text.projects import project_name, projects_named

_MASKS_KEPT = 8
_masks: dict[tuple[object, ...], Mask] = {}


class CodeView(NamedTuple):
    db: Database
    archive: Database
    visibility: Visibility

    def projects(self, wanted: str | None) -> list[str] | None:
        """The projects that a name or path means. None stands for all."""
        if not wanted or not wanted.strip():
            return None
        known = sorted({*visible_projects(self.db), *project_roots(self.archive)})
        if found := projects_named(known, wanted):
            return found
        names = ", ".join(list(dict.fromkeys(map(project_name, known)))[:12]) or "none yet"
        raise SessionMcpError(f"No project matches {wanted[:200]!r}. The code index has: {names}.")

    def symbols_of(self, projects: list[str]) -> Mask:
        key = (read_meta(self.db, "generation"), *projects)
        if (mask := _masks.get(key)) is None:
            if len(_masks) >= _MASKS_KEPT:
                _masks.clear()
            mask = _masks[key] = symbols_of_projects(self.db, projects)
        return mask


@contextmanager
def open_code(settings: Settings) -> Iterator[CodeView]:
    with reading(settings, INDEX) as archive, reading(settings, CODE) as db:
        visibility = visibility_for(settings, archive, db)
        restrict(db, visibility)
        yield CodeView(db, archive, visibility)


def preference(found: Occurrence) -> tuple[bool, bool, bool, int]:
    """Among versions of one file: the main checkout's, a worktree's, then the newest in transcripts."""
    in_worktree = found.path != os.path.join(found.project, found.relative)
    return (
        found.origin != "disk",
        found.origin == "disk" and in_worktree,
        found.origin == "fragment",
        -found.at,
    )


def one_per_place(found: Iterable[Occurrence]) -> list[Occurrence]:
    """Each symbol from one version of its file, whatever worktrees and transcripts hold others."""
    best: dict[tuple[str, str, str], Occurrence] = {}
    kept = []
    for one in sorted(found, key=preference):
        first = best.setdefault((one.project, one.relative, one.name), one)
        if (first.path, first.source) == (one.path, one.source):
            kept.append(one)
    return kept


def distinct_copies(members: Iterable[Occurrence]) -> list[Occurrence]:
    """The copies in a family of clones, without a function's own earlier versions."""
    ordered = sorted(members, key=preference)
    versions: dict[tuple[str, str], tuple[str, int]] = {}
    # Code that left the disk and has a copy in its project was moved or renamed, not duplicated.
    living = {member.project for member in ordered if member.origin == "disk"}
    # So was a whole project that has turned up elsewhere under the same name.
    moved = {(project_name(member.project), member.relative) for member in ordered if member.origin == "disk"}
    copies = [
        member
        for member in ordered
        if versions.setdefault((member.project, member.relative), (member.path, member.source))
        == (member.path, member.source)
        and (
            member.origin == "disk"
            or (member.project not in living and (project_name(member.project), member.relative) not in moved)
        )
    ]
    copies.sort(key=lambda copy: (copy.path, copy.line, -copy.end_line))
    # A function is no copy of the function around it.
    return [
        copy
        for before, copy in zip([None, *copies], copies, strict=False)
        if before is None or before.path != copy.path or before.end_line < copy.end_line
    ]


def qualified_name(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name
