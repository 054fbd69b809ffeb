"""What the settings erase unasked, and how pruned history is kept out.

Nobody confirms these erasures, so wherever a slip could cost the only copy of a session, it stays.
"""

import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from sessionmcp.config import Settings
from sessionmcp.sources.locate import Transcript, searched_folders
from sessionmcp.store.archive import tombstones
from sessionmcp.store.archive.erasing import mark_for_erasure
from sessionmcp.store.archive.schema import is_excluded
from sessionmcp.store.archive.tombstones import Tombstones
from sessionmcp.store.database import Database
from sessionmcp.store.holdings import Holding, holdings
from sessionmcp.text.projects import is_within, project_name

if TYPE_CHECKING:
    from sessionmcp.ingest.transcripts.batches import Batch, SessionBatch
    from sessionmcp.ingest.transcripts.survey import Change

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def excluded_sessions(settings: Settings, index: Database) -> list[Holding]:
    found = holdings(index) if settings.exclude_projects else []
    return [session for session in found if is_excluded(settings, session.project, session.cwd)]


def mark_excluded_sessions(settings: Settings, index: Database) -> None:
    """A glob or a parent folder may cover more than was meant, so it erases only what can be read again."""
    named = {_plain_path(os.path.expanduser(pattern.strip())) for pattern in settings.exclude_projects}
    for session in excluded_sessions(settings, index):
        if session.has_source or named & {
            *map(_plain_path, (session.project, project_name(session.project)))
        }:
            tombstones.bury(index, "session", session.id, permanent=False)
            mark_for_erasure(index, session.id)


def deleted_sessions(
    settings: Settings, index: Database, found: Iterable[Transcript]
) -> tuple[list[Holding], list[Holding]]:
    """This machine's sessions whose transcripts were deleted, and those whose are only out of reach."""
    missing = [s for s in holdings(index) if s.machine is None and (s.gone or s.prompts_only)]
    if not missing:
        return [], []
    roots = searched_folders(settings)
    # A session can be in two roots, of which the archive notes only one.
    elsewhere = sessions_named_by(found)
    deleted: list[Holding] = []
    out_of_reach: list[Holding] = []
    for session in missing:
        if session.id not in elsewhere:
            is_deleted = session.prompts_only or _is_deleted(session.path, roots)
            (deleted if is_deleted else out_of_reach).append(session)
    return deleted, out_of_reach


def mirror_deletions(settings: Settings, index: Database, found: Iterable[Transcript]) -> None:
    """Call after reading, when a moved transcript has been found again."""
    with index:
        for session in deleted_sessions(settings, index, found)[0]:
            tombstones.bury(index, "gone", session.id, permanent=False, last_at=session.ended)
            mark_for_erasure(index, session.id)


def sessions_named_by(transcripts: Iterable[Transcript]) -> set[str]:
    """The ids of the sessions whose own files these are, as far as names tell."""
    ids = set()
    for transcript in transcripts:
        name = os.path.basename(transcript.path)
        ids.update([name.partition(".")[0], *re.findall(_UUID, name)])
    return ids


def standing_tombstones(index: Database, changes: Iterable["Change"]) -> Tombstones:
    """The tombstones, less those of sessions whose deleted transcripts have come back."""
    if buried := Tombstones(index):
        arrived = sessions_named_by(change.transcript for change in changes if change.cursor is None)
        if returned := [name for name in arrived if buried.at("gone", name)]:
            tombstones.lift(index, "gone", returned)
            return Tombstones(index)
    return buried


def without_pruned(batches: Iterable["Batch"], buried: Tombstones) -> Iterator["Batch"]:
    for batch in batches:
        yield batch._replace(sessions=[part for part in batch.sessions if _trim(part, buried)])


def _trim(part: "SessionBatch", buried: Tombstones) -> bool:
    """Take out what was pruned, and say whether anything is left."""
    is_own_transcript = not part.prompts_only and "/" not in part.id
    cut = buried.cut_at(part.id, ["pruned"]) if is_own_transcript else buried.cut_at(part.id)
    if cut is None:
        return True
    part.messages = part.messages.only([place for place, at in enumerate(part.messages.times) if at > cut])
    part.found = [found for found in part.found if found[1] > cut]
    part.written = [file for file in part.written if file.at > cut]
    return bool(part.messages)


def _is_deleted(path: str, roots: list[str]) -> bool:
    """Out of reach is not deleted: the disk may be unmounted, or the root no longer listed."""
    root = max((root for root in roots if is_within(path, root)), key=len, default=None)
    nearest = path
    try:
        while root and is_within(nearest, root) and not _exists(nearest):
            nearest = os.path.dirname(nearest)
        if not root or nearest == path or not is_within(nearest, root):
            return False
        # An unmounted disk leaves an empty folder, or a link that leads nowhere.
        return bool(os.listdir(nearest)) or root != nearest == os.path.dirname(path)
    except OSError:
        return False


def _exists(path: str) -> bool:
    """Unlike `os.path.lexists`, this does not take a folder that is closed to us for an empty one."""
    try:
        os.lstat(path)
    except FileNotFoundError:
        return False
    return True


def _plain_path(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").casefold()
