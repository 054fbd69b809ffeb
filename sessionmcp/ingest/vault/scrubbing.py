"""The passes of a re-scrub."""

import re
from collections.abc import Callable
from functools import cache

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

_Rewrite = Callable[[Database, Scrub], int]


def path_of_message(text: str) -> str:
    """A message that writes or edits a file starts with a line that names it."""
    path = _LEADING_PATH.match(text)
    return path[0] if path else ""


def scrub_stores(settings: Settings, gate: Gate, everything: bool) -> int:
    changed, stamp = 0, rules_stamp(settings.secret_patterns)
    with writing(settings, VAULT) as db:
        with db:
            # Such as a key in the name of a folder on disk, which belongs to no session.
            learn_values(db, gate, gate.take_found())
        by_rules = everything or vault.fact(db, RULES_APPLIED) != stamp
        was_interrupted = bool(vault.fact(db, SCRUB_UNDER_WAY))
        # A pass with the rules can learn values, which then need a pass of their own.
        while (learned := vault.unscrubbed(db)) or by_rules or was_interrupted:
            vault.set_fact(db, SCRUB_UNDER_WAY, "yes")
            gate.known = KnownValues(gate.key, stored_traces(db))
            changed += scrub_ids(settings, gate)
            changed += _rewrite_stores(settings, db, gate, by_rules, was_interrupted)
            with db:
                vault.mark_scrubbed(db, learned)
                vault.set_fact(db, RULES_APPLIED, stamp)
                vault.drop_fact(db, SCRUB_UNDER_WAY)
            by_rules = was_interrupted = False
        _place_markers(settings, db)
    return changed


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


def _rewrite_stores(
    settings: Settings, db: Database, gate: Gate, by_rules: bool, was_interrupted: bool
) -> int:
    def rewrite(store: Database, apply: _Rewrite, path: str = "") -> int:
        changed = apply(store, _scrubber(db, gate, by_rules, path))
        # A pass that was interrupted may have committed its changes, and left their traces in the file.
        if changed or was_interrupted:
            compact(store)
        flush_log(store)
        return changed

    with writing(settings, INDEX) as index:
        changed = rewrite(index, rewrite_index)
    with writing(settings, CODE) as code:
        changed += rewrite(code, rewrite_code, SOURCE_CODE)
    return changed + rewrite(db, vault.rewrite_vault)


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
