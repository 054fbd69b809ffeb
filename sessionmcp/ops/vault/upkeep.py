"""Changing what the vault holds: reading `.env` files, forgetting and unblocking."""

import time
from typing import NamedTuple

from sessionmcp.config import Settings
from sessionmcp.errors import SessionMcpError, UsageError
from sessionmcp.ingest.lock import writer_lock
from sessionmcp.ingest.vault.env_files import EnvFile, scan_env_files
from sessionmcp.ingest.vault.rescrub import rescrub
from sessionmcp.ingest.vault.sightings import open_gate
from sessionmcp.model import Redacted
from sessionmcp.ops.vault.candidates import only_candidate, ranked_candidates
from sessionmcp.ops.vault.view import (
    VaultView,
    best_name,
    fingerprint_in,
    name_key,
    open_view,
    required_fingerprint,
)
from sessionmcp.store import vault, vault_queries
from sessionmcp.store.archive.schema import open_archive
from sessionmcp.store.archive.sessions import matching_projects, project_roots
from sessionmcp.store.database import compact, reading, writing
from sessionmcp.store.vault import VAULT
from sessionmcp.store.vault_queries import BlockedValue
from sessionmcp.text.clean import printable
from sessionmcp.text.clip import in_whole_words

_LONGEST_REASON = 500


class EnvScan(NamedTuple):
    projects: int
    files: tuple[EnvFile, ...]
    rewritten: int
    """Stored strings from which a newly known value was removed."""


class Blocked(NamedTuple):
    blocked: tuple[BlockedValue, ...]


class Unblocked(NamedTuple):
    unblocked: tuple[BlockedValue, ...]


def scan_env(settings: Settings, project: str | None = None) -> EnvScan:
    with open_archive(settings) as index:
        roots = matching_projects(index, project) if project else project_roots(index)
    if project and not roots:
        raise SessionMcpError(f"No indexed project matches {project[:200]!r}. Only those are scanned.")
    with writer_lock(settings):
        gate = open_gate(settings)
        files = scan_env_files(settings, gate, roots)
        return EnvScan(len(roots), tuple(files), rescrub(settings, gate))


def forget_credential(
    settings: Settings, key_name: str | None = None, fingerprint: str | None = None, reason: str = ""
) -> Blocked:
    """Erase a value and keep it out for good. A URL and the password in it go together."""
    if bool(key_name) == bool(fingerprint):
        raise UsageError("Say which value to forget: give its name or --fingerprint, but not both.")
    with writer_lock(settings):
        with open_view(settings) as view:
            asked_for = _chosen(view, key_name, fingerprint)
            entry = vault.entry(view.vault, asked_for)
            parts = [asked_for, *(entry.holds.split() if entry else ())]
            doomed = {*parts, *(one for part in parts for one in vault_queries.holders_of(view.vault, part))}
            names = {one: best_name(sightings) for one, sightings in view.sightings_of(doomed).items()}
        if entry:
            gate = open_gate(settings)
            why = Redacted(in_whole_words(gate.redact(printable(reason)), _LONGEST_REASON))
            with writing(settings, VAULT) as db:
                with db:
                    for one in doomed:
                        vault.block(db, one, Redacted(names.get(one, "")), why, int(time.time()), asked_for)
                compact(db)
            rescrub(settings, gate)
    return Blocked(tuple(value for value in list_blocked(settings).blocked if value.fingerprint in doomed))


def list_blocked(settings: Settings) -> Blocked:
    with reading(settings, VAULT) as db:
        return Blocked(tuple(vault_queries.blocked_values(db)))


def unblock_credential(settings: Settings, wanted: str) -> Unblocked:
    """Let a value, given by name or fingerprint, into the vault again. What was blocked with it follows."""
    with writer_lock(settings), writing(settings, VAULT) as db:
        blocked = vault_queries.blocked_values(db)
        requests = {value.asked_for for value in blocked if name_key(value.name) == name_key(wanted) != ""}
        if not requests and (prefix := fingerprint_in(wanted)):
            requests = {value.asked_for for value in blocked if value.fingerprint.startswith(prefix)}
        if len(requests) != 1:
            problem = "Several blocked values have" if requests else "No blocked value has"
            raise SessionMcpError(
                f"{problem} that name or fingerprint. `sessionmcp creds blocked` lists them."
            )
        vault.unblock(db, *requests)
    return Unblocked(tuple(value for value in blocked if value.asked_for in requests))


def _chosen(view: VaultView, key_name: str | None, fingerprint: str | None) -> str:
    if key_name:
        candidates = ranked_candidates(view, key_name, None)
        real = [one for one in candidates if not one.placeholder]
        return only_candidate(real or candidates, "Choose with --fingerprint:").fingerprint
    prefix = required_fingerprint(fingerprint or "")
    if not (found := view.resolve(prefix)):
        raise SessionMcpError(
            f"No value has the fingerprint {prefix}. `sessionmcp creds get NAME --masked` shows a name's."
        )
    return found
