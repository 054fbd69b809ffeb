"""Adding another machine's sessions and code to ours. For the holder of the writer lock.

Nothing of ours is removed, and their tombstones stay theirs. Every step can be repeated.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal

from sessionmcp.config import Settings
from sessionmcp.errors import SessionMcpError
from sessionmcp.ingest.upkeep.copying import Copier
from sessionmcp.ingest.vault.labels import stored_forms, stored_id
from sessionmcp.ingest.vault.scrubbing import SOURCE_CODE, path_of_message
from sessionmcp.ingest.vault.sightings import Sighting, record_sightings
from sessionmcp.model import AGENTS, Redacted
from sessionmcp.secrets.gate import Gate
from sessionmcp.store.archive.appending import SessionRow, session_row
from sessionmcp.store.archive.erasing import session_places
from sessionmcp.store.archive.schema import INDEX, is_left_out
from sessionmcp.store.archive.terms import ensure_current_terms
from sessionmcp.store.archive.tombstones import Tombstones
from sessionmcp.store.archive.transfer import Original, message_keys, original_messages, session_rows
from sessionmcp.store.code.contents import merge_written
from sessionmcp.store.code.schema import CODE
from sessionmcp.store.database import Database, reading, writing
from sessionmcp.store.holdings import sessions_with_code
from sessionmcp.store.vault import VAULT
from sessionmcp.text.clean import printable

Outcome = Literal["new", "extended", "unchanged", "forgotten", "left out", "private"]

_ID = re.compile(r"[\w.-]{1,100}(?:/[\w.-]{1,100})?")
_MESSAGES_A_COMMIT = 20_000


class Merger:
    def __init__(self, settings: Settings, other: Settings, gate: Gate) -> None:
        self._settings, self._other, self._gate = settings, other, gate
        self._label = lru_cache(4096)(lambda text: gate.redact_quietly(printable(text)))
        self._sightings: list[Sighting] = []
        self._whole: set[str] = set()
        self.outcomes: dict[str, Outcome] = {}
        """For each of their top-level sessions."""
        self.messages = 0
        with reading(settings, INDEX) as index:
            self._buried = Tombstones(index)

    def merge_sessions(self, machine: str | None, private: Iterable[str]) -> None:
        """`machine` is where the sessions come from that do not say, or None for this very archive."""
        self.outcomes.update(dict.fromkeys(private, "private"))
        with reading(self._other, INDEX) as other:
            sessions = session_rows(other)
            if not all(map(_is_well_formed, sessions)):
                raise SessionMcpError("The backup holds sessions that sessionmcp did not write.")
            with writing(self._settings, INDEX) as index, writing(self._settings, VAULT) as vault:
                ensure_current_terms(index)
                copier, pending = Copier(index, other, self._label), sessions[::-1]
                while pending:
                    with copier.transaction():
                        limit = self.messages + _MESSAGES_A_COMMIT
                        while pending and self.messages < limit:
                            theirs = pending.pop()
                            origin = theirs.machine or machine
                            label = self._label(origin) if origin else None
                            self._merge(index, other, copier, theirs._replace(machine=label, transcript=None))
                        # The vault commits first: the archive keeps no copy of what the gate found.
                        record_sightings(vault, self._gate, self._sightings)
                        self._sightings.clear()

    def merge_code(self) -> int:
        """Returns how many states of files were new."""

        def clean(text: str) -> Redacted:
            return self._gate.redact(printable(text), SOURCE_CODE)

        with reading(self._other, CODE) as other, writing(self._settings, CODE) as code:
            return merge_written(code, other, sessions_with_code(other) - self._whole, clean)

    def wants_credential(self, session_id: str, project: str) -> bool:
        """A `.env` file's sighting has no session."""
        if session_id:
            return session_id in self._whole
        is_forgotten = any(self._buried.at("project", name) for name in stored_forms(self._gate, project))
        return not is_forgotten and not is_left_out(self._settings, project, project)

    def forgotten_there(self) -> list[str]:
        """Our sessions that the other machine was told to forget."""
        with reading(self._other, INDEX) as other, reading(self._settings, INDEX) as index:
            theirs, kept = (
                Tombstones(other, permanent_only=True),
                {place[0] for place in session_places(other)},
            )
            return [
                session.id
                for session in session_rows(index)
                if session.number == session.root
                and session.id not in kept
                and theirs.is_forgotten(session.id, session.started, session.project)
            ]

    def counts(self) -> Counter[Outcome]:
        return Counter(self.outcomes.values())

    def _merge(self, index: Database, other: Database, copier: Copier, theirs: SessionRow) -> None:
        top_id, our_id = theirs.id.partition("/")[0], stored_id(index, self._gate, theirs.id)
        ours = session_row(index, our_id)
        cut = self._buried.cut_at(top_id)
        if theirs.id == top_id:
            self.outcomes.setdefault(top_id, self._judged(theirs, ours, cut))
        if self.outcomes.get(top_id) not in ("new", "extended", "unchanged"):
            return
        if cut is None:
            self._whole.add(top_id)
        is_poorer = theirs.prompts_only and ours and ours.messages and not ours.prompts_only
        if is_poorer or (cut is not None and (theirs.ended or 0) <= cut):
            return
        known = message_keys(index, ours.number) if ours and ours.prompts_only == theirs.prompts_only else ()
        fresh = (m for m in original_messages(other, theirs, known) if cut is None or m.at > cut)
        added = copier.copy(theirs._replace(id=our_id), self._redacted(fresh, top_id, theirs.project))
        self.messages += added
        if added and self.outcomes[top_id] == "unchanged":
            self.outcomes[top_id] = "extended"

    def _judged(self, theirs: SessionRow, ours: SessionRow | None, cut: int | None) -> Outcome:
        if is_left_out(self._settings, theirs.project, theirs.cwd):
            return "left out"
        if ours:
            return "unchanged"
        is_pruned = cut is not None and (theirs.ended or 0) <= cut
        project_names = stored_forms(self._gate, theirs.project)
        is_forgotten = self._buried.is_forgotten(theirs.id, theirs.started, *project_names)
        return "forgotten" if is_pruned or is_forgotten else "new"

    def _redacted(self, messages: Iterable[Original], session_id: str, project: str) -> Iterator[Original]:
        """Their rules may be older than ours, and they do not know our secrets."""
        for message in messages:
            text = self._gate.redact(printable(message.text), path_of_message(message.text))
            for found in self._gate.take_found():
                # A setting, such as a host name, stays in the text. Recording it would bring a credential.
                if found.role == "secret":
                    self._sightings.append(Sighting(found, session_id, project, message.at, message.kind))
            yield message._replace(text=text)


def _is_well_formed(session: SessionRow) -> bool:
    """Ids are never quoted, so nothing else may pass for one."""
    ids = (session.id, session.forked_from or "none")
    texts = (session.project, session.cwd, session.branches, session.title, session.machine or "")
    numbers = (session.title_rank, session.messages, session.started or 0, session.ended or 0)
    return (
        all(isinstance(id, str) and _ID.fullmatch(id) for id in ids)
        and all(isinstance(text, str) for text in texts)
        and all(isinstance(number, int) for number in numbers)
        and session.agent in AGENTS
    )
