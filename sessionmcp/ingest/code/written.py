"""Replaying a session's writes and edits to each file's last known state."""

from typing import TYPE_CHECKING, NamedTuple

from sessionmcp.code.edits import Edit, edited, fragments, replayed
from sessionmcp.code.languages import file_name, language_of
from sessionmcp.code.places import place_of, whole_path
from sessionmcp.code.selection import MAX_FILE_BYTES, is_foreign, is_generated
from sessionmcp.model import Redacted
from sessionmcp.sources.events import FileEdited, FileWritten, Shown
from sessionmcp.store.code.files import Location, Origin, State, delete_state, save_state, states_of
from sessionmcp.store.code.sources import add_source, note_change, pack_source, read_source, source_text
from sessionmcp.store.database import Database
from sessionmcp.text.clean import printable
from sessionmcp.text.hashing import key_of

if TYPE_CHECKING:
    from sessionmcp.secrets.gate import Gate


class WrittenFile(NamedTuple):
    """What one batch tells of a file."""

    path: Redacted
    text: Redacted | None
    """Its last state, if the batch shows the whole file."""
    origin: Origin
    settled_at: int
    at: int
    seen: frozenset[int]
    edits: tuple[Edit, ...]
    """Redacted edits that fit no text in the batch."""


class _Draft:
    def __init__(self) -> None:
        self.text: str | None = None
        self.origin: Origin = "edited"
        self.settled_at = self.at = 0
        self.seen: set[int] = set()
        self.loose: list[Edit] = []

    def settle(self, text: str, key: int, at: int) -> None:
        """Take the whole file as it stood after a change. It supersedes all that came before."""
        self.seen.update([key], (edit.key for edit in self.loose))
        self.text, self.settled_at, self.at, self.loose = text, at, at, []


class Replay:
    """One session's file changes in one batch. It works on raw text, and redacts only the last state."""

    def __init__(self, gate: "Gate") -> None:
        self._gate = gate
        self._drafts: dict[str, _Draft] = {}
        self._shown: dict[str, str] = {}

    def apply(self, event: FileWritten | FileEdited | Shown) -> None:
        if not event.path or ("." in file_name(event.path) and not language_of(event.path)):
            return
        if isinstance(event, Shown):
            if event.whole_file:
                self._shown[event.path] = event.text
            return
        draft = self._drafts.setdefault(event.path, _Draft())
        shown = self._shown.pop(event.path, None)
        if isinstance(event, FileWritten):
            draft.settle(_plain(event.content), key_of(event.key), event.at)
            draft.origin = "written"
            return
        key = key_of(f"{event.key} {len(event.old)} {event.new[:64]}")
        edit = Edit(key, event.at, _plain(event.old), _plain(event.new), event.everywhere)
        if key in draft.seen:
            return
        # The file as the transcript last shows it comes first: a formatter may have changed it.
        for base in (event.original, shown):
            if base is not None and (after := edited(_plain(base), edit)) is not None:
                draft.settle(after, key, event.at)
                return
        if draft.text is not None and (after := edited(draft.text, edit)) is not None:
            draft.text, draft.at = after, event.at
            draft.seen.add(key)
        else:
            draft.loose.append(edit)

    def finish(self) -> list[WrittenFile]:
        files = []
        for raw_path, draft in self._drafts.items():
            path, text = printable(raw_path), draft.text
            if text is not None and (len(text) > MAX_FILE_BYTES or not language_of(path, text)):
                continue
            edits = tuple(
                edit._replace(old=self._redacted(edit.old, path), new=self._redacted(edit.new, path))
                for edit in draft.loose
                if len(edit.old) + len(edit.new) <= MAX_FILE_BYTES
            )
            clean = None if text is None else self._redacted(text, path)
            facts = (draft.origin, draft.settled_at, draft.at, frozenset(draft.seen))
            files.append(WrittenFile(self._gate.redact_quietly(path), clean, *facts, edits))
        return files

    def _redacted(self, text: str, path: str) -> Redacted:
        return self._gate.redact(printable(text), path)


def store_written(
    db: Database, gate: "Gate", session_id: str, project: str, files: list[WrittenFile], cwd: str = ""
) -> None:
    """Fold a batch into the stored states. Batches may repeat, and come in any order.

    `project` and `cwd` are as the archive stores them, so already redacted.
    """
    if not files:
        return
    with db:
        for file in files:
            path = whole_path(file.path, cwd or project)
            place = place_of(path, project, cwd)
            if is_foreign(place.relative) or is_generated(file.text or ""):
                continue
            location = Location(Redacted(path), gate.redact_quietly(place.project), Redacted(place.relative))
            states = states_of(db, location, session_id)
            language = language_of(path, file.text or "") or (
                states and read_source(db, states[0].source).language
            )
            if language:
                history = _History(db, gate, location, language)
                history.add(session_id, file, states)
                if file.edits or any(state.slot[0] != "whole" for state in states):
                    history.merge()
        note_change(db)


class _History(NamedTuple):
    """The stored states of one file."""

    db: Database
    gate: "Gate"
    location: Location
    language: str

    def add(self, session: str, file: WrittenFile, states: list[State]) -> None:
        slots = {state.slot: state for state in states}
        own, fragment = slots.get(("whole", session)), slots.get(("fragment", session))
        text: str | None = None
        if file.text is not None and (own is None or (file.at >= own.at and not file.seen <= own.seen)):
            origin = "written" if own and own.origin == "written" else file.origin
            seen = file.seen | (own.seen if own else frozenset())
            own = State(origin, session, 0, file.at, file.settled_at, seen, id=own.id if own else None)
            text = file.text
        edits = _in_order([*(fragment.edits if fragment else ()), *file.edits], own)
        if own and (edits or text is not None):
            text, left = replayed(source_text(self.db, own.source) if text is None else text, edits)
            applied = set(edits) - set(left)
            seen = own.seen | {edit.key for edit in applied}
            own = own._replace(at=max([own.at, *(edit.at for edit in applied)]), seen=seen)
            self._save(own, self._redacted(text) if applied else Redacted(text))
            edits = left
        if edits:
            state = State("fragment", session, 0, edits[-1].at, edits=tuple(edits))
            self._save(state._replace(id=fragment.id if fragment else None), self._redacted(fragments(edits)))
        elif fragment:
            delete_state(self.db, fragment)

    def merge(self) -> None:
        """Apply every session's loose edits to the newest whole state."""
        states = states_of(self.db, self.location, session="")
        stale = next((state for state in states if state.origin == "merged"), None)
        base = max((state for state in states if state.slot[0] == "whole"), key=lambda s: s.at, default=None)
        authors = {edit: state.session for state in states for edit in state.edits}
        if base and (edits := _in_order(list(authors), base)):
            text, left = replayed(source_text(self.db, base.source), edits)
            unfit = set(left)
            if applied := [edit for edit in edits if edit not in unfit]:
                at = max(base.at, applied[-1].at)
                merged = State("merged", authors[applied[-1]], 0, at, base.settled_at if left else at)
                contributors = tuple(sorted({base.session, *(authors[edit] for edit in applied)}))
                merged = merged._replace(contributors=contributors, id=stale.id if stale else None)
                self._save(merged, self._redacted(text))
                return
        if stale:
            delete_state(self.db, stale)

    def _redacted(self, text: str) -> Redacted:
        """Pieces that are harmless apart can spell a secret together."""
        return self.gate.redact(text, self.location.path)

    def _save(self, state: State, text: Redacted) -> None:
        source = add_source(self.db, pack_source(self.language, text))
        save_state(self.db, self.location, state._replace(source=source))


def _in_order(edits: list[Edit], state: State | None) -> list[Edit]:
    """Each edit once, oldest first, without those that `state` holds or supersedes."""
    distinct = sorted({edit.key: edit for edit in edits}.values(), key=lambda edit: edit.at)
    if state is None:
        return distinct
    return [edit for edit in distinct if edit.at >= state.settled_at and edit.key not in state.seen]


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n") if "\r" in text else text
