"""The passes of a re-scrub."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from sessionmcp.config import Settings
from sessionmcp.ingest.vault.labels import scrub_ids
from sessionmcp.ingest.vault.sightings import learn_values, record_values, stored_traces
from sessionmcp.model import Redacted
from sessionmcp.secrets.fingerprint import MARKER
from sessionmcp.secrets.gate import Gate
from sessionmcp.secrets.known import KnownValues
from sessionmcp.secrets.stamp import rules_stamp
from sessionmcp.store import vault
from sessionmcp.store.archive.blocks import SEPARATOR, read_texts
from sessionmcp.store.archive.rewrite import rewrite_index
from sessionmcp.store.archive.schema import INDEX
from sessionmcp.store.code.contents import rewrite_code
from sessionmcp.store.code.schema import CODE
from sessionmcp.store.code.sources import source_text
from sessionmcp.store.database import Database, compact, flush_log, reading, writing
from sessionmcp.store.markers import marker_places, written_files
from sessionmcp.store.text_columns import Scrub
from sessionmcp.store.vault import RULES_APPLIED, SCRUB_UNDER_WAY, VAULT, SightingRow

# The rules read source code more sparingly than other text, and tell it by a file's name.
SOURCE_CODE = "stored.py"
_LEADING_PATH = re.compile(r"[^\n]{1,500}\.\w{1,10}(?=\n)")
_ARCHIVE_WORTH_A_FORK = 4 << 20

_Rewrite = Callable[[Database, Scrub], int]


def path_of_message(text: str) -> str:
    """A message that writes or edits a file starts with a line that names it."""
    path = _LEADING_PATH.match(text)
    return path[0] if path else ""


def scrub_stores(settings: Settings, gate: Gate, everything: bool) -> int:
    changed = 0
    # A pass with the rules can learn values, which then need a pass of their own.
    while due := _due_pass(settings, gate, everything):
        changed += due.begin() + due.rewrite_archive() + due.rewrite_code() + due.finish()
        everything = False
    with writing(settings, VAULT) as db:
        _place_markers(settings, db)
    return changed


@contextmanager
def scrubbing_ahead(settings: Settings, gate: Gate) -> Iterator[None]:
    """Remove new values from the code now, and from a large archive on another core while the caller works.

    Enter with neither the archive nor the vault open, and run `rescrub` after: it does whatever this
    did not, and reports any error.
    """
    archive = settings.path(INDEX.file)
    is_large = os.path.exists(archive) and os.path.getsize(archive) >= _ARCHIVE_WORTH_A_FORK
    due = is_large and _due_pass(settings, gate, everything=False)
    if not due or due.by_rules:
        yield
        return
    due.begin()
    if not (process := os.fork()):
        try:
            due.rewrite_archive()
            os._exit(0)
        finally:
            os._exit(1)
    try:
        due.rewrite_code()
        yield
    finally:
        _, status = os.waitpid(process, 0)
    if not status:
        due.finish()


class _Pass(NamedTuple):
    """Its steps open their own connections, so that a fork may come between them. Each counts its changes."""

    settings: Settings
    gate: Gate
    learned: list[str]
    by_rules: bool
    was_interrupted: bool

    def begin(self) -> int:
        with writing(self.settings, VAULT) as db:
            vault.set_fact(db, SCRUB_UNDER_WAY, "yes")
            self.gate.known = KnownValues(self.gate.key, stored_traces(db))
        return scrub_ids(self.settings, self.gate)

    def rewrite_archive(self) -> int:
        with writing(self.settings, VAULT) as db, writing(self.settings, INDEX) as index:
            return self._rewrite(db, index, rewrite_index)

    def rewrite_code(self) -> int:
        with writing(self.settings, VAULT) as db, writing(self.settings, CODE) as code:
            return self._rewrite(db, code, rewrite_code, SOURCE_CODE)

    def finish(self) -> int:
        with writing(self.settings, VAULT) as db:
            changed = self._rewrite(db, db, vault.rewrite_vault)
            with db:
                vault.mark_scrubbed(db, self.learned)
                vault.set_fact(db, RULES_APPLIED, rules_stamp(self.settings.secret_patterns))
                vault.drop_fact(db, SCRUB_UNDER_WAY)
        return changed

    def _rewrite(self, db: Database, store: Database, apply: _Rewrite, path: str = "") -> int:
        changed = apply(store, _scrubber(db, self.gate, self.by_rules, path))
        # A pass that was interrupted may have committed its changes, and left their traces in the file.
        if changed or self.was_interrupted:
            compact(store)
        flush_log(store)
        return changed


def _due_pass(settings: Settings, gate: Gate, everything: bool) -> _Pass | None:
    with writing(settings, VAULT) as db, db:
        # Such as a key in the name of a folder on disk, which belongs to no session.
        learn_values(db, gate, gate.take_found())
        learned = vault.unscrubbed(db)
        by_rules = everything or vault.fact(db, RULES_APPLIED) != rules_stamp(settings.secret_patterns)
        was_interrupted = bool(vault.fact(db, SCRUB_UNDER_WAY))
    is_due = learned or by_rules or was_interrupted
    return _Pass(settings, gate, learned, by_rules, was_interrupted) if is_due else None


def _scrubber(db: Database, gate: Gate, by_rules: bool, path: str) -> Scrub:
    def redact(text: str) -> Redacted:
        return gate.redact(text, path or path_of_message(text)) if by_rules else gate.redact_known(text)

    def scrub(text: str) -> Redacted:
        if not by_rules and not gate.known.find(text):
            return Redacted(text)
        # One message at a time, or a key that is cut off would run on into the next.
        scrubbed = Redacted(SEPARATOR.join(map(redact, text.split(SEPARATOR))))
        founds = [found for found in gate.take_found() if found.role == "secret" or found.holds]
        if founds:
            # The vault commits first: once the archive does, its copy of the value is gone.
            with db:
                recorded = record_values(db, gate, founds)
                for found in founds:
                    if found.fingerprint in recorded:
                        name, usage = gate.redact_quietly(found.name), Redacted(found.usage)
                        vault.add_unplaced(db, found.fingerprint, name, found.naming, usage)
        return scrubbed

    return scrub


def _place_markers(settings: Settings, db: Database) -> None:
    """Note the sessions in which a re-scrub removed a value, which their markers now show."""
    if not (unplaced := vault.unplaced(db)):
        return
    with reading(settings, INDEX) as index, reading(settings, CODE) as code, db:
        markers_in_code = cache(lambda source: set(MARKER.findall(source_text(code, source))))
        for fingerprint, name, naming, usage in unplaced:
            if not (entry := vault.entry(db, fingerprint)):
                continue
            # A URL has no marker of its own, but its password has.
            shown_as = (*entry.holds.split(), fingerprint)[0]
            places = marker_places(index, shown_as, hidden_too=True)
            texts = read_texts(index, (place.message for place in places))
            seen = [(p.session_id, p.project, str(p.kind), "", p.at, str(texts[p.message])) for p in places]
            # A long file is cut in the archive, and whole only in the code index.
            if not seen and naming != "mention":
                seen = [
                    (session_id, project, "tool_call", path, at, source_text(code, source))
                    for session_id, project, path, at, source in written_files(code)
                    if shown_as in markers_in_code(source)
                ]
            for session_id, project, origin, path, at, text in seen:
                # The name and the line came from one of these sessions, and must not pass for another's.
                is_named = naming != "given" or name in text
                row = SightingRow(
                    *(fingerprint, name if is_named else Redacted(""), session_id, Redacted(project)),
                    *(origin, Redacted(path), naming if is_named else "mention"),
                    usage=usage if usage.strip("…") in " ".join(text.split()) else Redacted(""),
                    first_at=at,
                    last_at=at,
                    current=False,
                )
                vault.add_sighting(db, row)
        vault.clear_unplaced(db)
