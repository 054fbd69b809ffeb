"""Ids and project paths that spell a secret. Rows and tombstones must be found under either name."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

from sessionmcp.config import Settings
from sessionmcp.secrets.gate import Gate
from sessionmcp.secrets.redaction import Redaction
from sessionmcp.store.archive.appending import session_row
from sessionmcp.store.archive.schema import INDEX
from sessionmcp.store.code.schema import CODE
from sessionmcp.store.database import Database, compact, writing
from sessionmcp.store.session_ids import drop_cursors, rename_sessions, stand_in
from sessionmcp.store.vault import VAULT

_MOST_SECRETS_IN_A_PATH = 6


def safe_id(gate: Gate, session_id: str) -> str:
    """With a hash in place of the session's or the subagent's part, if that holds a secret."""
    return "/".join(stand_in(part) if _holds_secret(gate, part) else part for part in session_id.split("/"))


def stored_id(index: Database, gate: Gate, session_id: str) -> str:
    """The id under which the archive has a session, whatever was known then, or else is to have it."""
    parent, slash, own = session_id.rpartition("/")
    prefix = parent and stored_id(index, gate, parent) + slash
    for id in (prefix + own, prefix + stand_in(own)):
        if session_row(index, id):
            return id
    return prefix + safe_id(gate, own)


def scrub_ids(settings: Settings, gate: Gate) -> int:
    """Give the sessions in all stores their safe ids, and return how many ids changed."""
    renamed, total = cache(lambda id: safe_id(gate, id)), 0
    for schema in (VAULT, CODE, INDEX):
        with writing(settings, schema) as db:
            changed = rename_sessions(db, schema, renamed)
            if schema is INDEX:
                changed += drop_cursors(db, gate.known.find)
            if changed:
                compact(db)
        total += changed
    return total


def stored_forms(gate: Gate, path: str) -> Iterator[str]:
    """Each way in which a path can have been stored: with none, some or all of its secrets known."""
    spans = {match[:2]: match.fingerprint for match in gate.known.find(path)}
    for start, end, *_ in (found for found in gate.detector.find(path) if found.role == "secret"):
        spans[start, end] = gate.fingerprint(path[start:end])
    secrets = sorted(spans.items())[:_MOST_SECRETS_IN_A_PATH]
    for count in range(len(secrets) + 1):
        yield from (Redaction(path, "", dict(some)).result for some in combinations(secrets, count))


def _holds_secret(gate: Gate, part: str) -> bool:
    # An id in hex digits has no cue in it, and only its randomness could draw a rule.
    return bool(gate.known.find(part) or (part.strip("0123456789abcdefABCDEF-") and gate.detector.find(part)))
