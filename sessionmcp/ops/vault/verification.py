"""`verify-redaction`: the evidence that the data folder holds no secret, and the repair if it does."""

import mmap
import os
import stat
from contextlib import suppress
from typing import NamedTuple

from sessionmcp.config import Settings, replace_private
from sessionmcp.errors import NoIndexError
from sessionmcp.ingest.lock import writer_lock
from sessionmcp.ingest.vault.rescrub import rescrub
from sessionmcp.ingest.vault.sightings import open_gate
from sessionmcp.ops.vault.access import unlock
from sessionmcp.ops.vault.leak_hunt import LEAKS, LOGS, STORES, USERS_OWN_FILE, Evidence, Hunt, Lead
from sessionmcp.ops.vault.view import best_name, open_view
from sessionmcp.secrets.gate import Gate
from sessionmcp.secrets.known import traces_of
from sessionmcp.secrets.leak_search import telling_word
from sessionmcp.secrets.master_key import KeyUnavailableError
from sessionmcp.secrets.sealing import unseal
from sessionmcp.secrets.values import is_weak
from sessionmcp.store import leaks, vault, vault_queries
from sessionmcp.store.archive.schema import INDEX
from sessionmcp.store.archive.terms import rebuild_terms
from sessionmcp.store.code.schema import CODE
from sessionmcp.store.database import compact, reading, writing
from sessionmcp.store.raw_bytes import pieces
from sessionmcp.store.vault import VAULT
from sessionmcp.text.clean import printable

_PLACES_NAMED = 100
_LIVE_FILES = {schema.file + suffix for schema, _ in STORES for suffix in ("", "-wal", "-shm")}


class Spot(NamedTuple):
    file: str
    evidence: Evidence
    fingerprint: str
    name: str
    times: int
    places: tuple[str, ...]
    """Up to a hundred, where the evidence is stored text."""


class WrongMode(NamedTuple):
    path: str
    mode: str
    expected: str


class Verification(NamedTuple):
    ok: bool
    leaks: tuple[Spot, ...]
    suspicious: tuple[Spot, ...]
    modes: tuple[WrongMode, ...]
    unread: tuple[str, ...]
    """Files that could not be checked in full."""
    repaired: int | None
    """How many leaks and modes were put right. None unless that was asked for."""
    values: int
    """Searched for in the clear."""
    traced: int
    """Searched for by trace alone: forgotten values, or all while the key is unavailable."""
    key_problem: str | None
    files: int
    bytes: int
    strings: int


class _Values(NamedTuple):
    strong: dict[str, str]
    weak: dict[str, str]
    traced: int
    key_problem: str | None


def verify_redaction(settings: Settings, fix: bool = False) -> Verification:
    if not any(os.path.exists(settings.path(file)) for file in _LIVE_FILES):
        raise NoIndexError(f"There is nothing to verify in {settings.home} yet. Run `sessionmcp index`.")
    # Before the lock is taken, which corrects the folder's mode.
    modes = _wrong_modes(settings)
    repaired = None
    with writer_lock(settings):
        gate = open_gate(settings)
        values = _read_values(settings)
        hunt = Hunt(settings, gate, values.strong, values.weak).run()
        if fix:
            found = {lead for lead in hunt.places if lead.evidence in LEAKS}
            for wrong in modes:
                os.chmod(wrong.path, int(wrong.expected, 8))
            if found or any(lead.evidence == "maybe" for lead in hunt.places):
                values = _repair(settings, gate, values, found)
                hunt = Hunt(settings, open_gate(settings), values.strong, values.weak).run()
            repaired, modes = len(found - hunt.places.keys()) + len(modes), _wrong_modes(settings)
    spots = _spots(settings, gate, hunt)
    found_leaks = tuple(spot for spot in spots if spot.evidence in LEAKS)
    return Verification(
        ok=not (found_leaks or modes or hunt.unread),
        leaks=found_leaks,
        suspicious=tuple(spot for spot in spots if spot.evidence not in LEAKS),
        modes=tuple(wrong._replace(path=_shown(gate, wrong.path)) for wrong in modes),
        unread=tuple(_shown(gate, file) for file in hunt.unread),
        repaired=repaired,
        values=len(values.strong) + len(values.weak),
        traced=values.traced,
        key_problem=values.key_problem,
        files=hunt.files,
        bytes=hunt.bytes,
        strings=hunt.strings,
    )


def _read_values(settings: Settings) -> _Values:
    with reading(settings, VAULT) as db:
        entries = vault_queries.kept_entries(db).values()
        traced = {fingerprint for _, fingerprint, *_ in vault.all_traces(db)}
    sealed = {
        e.fingerprint: e.sealed for e in entries if e.sealed and e.role == "secret" and not e.placeholder
    }
    try:
        master_key = unlock(settings) if sealed else b""
    except KeyUnavailableError as error:
        return _Values({}, {}, len(traced), str(error))
    values = {fingerprint: unseal(master_key, fingerprint, data) for fingerprint, data in sealed.items()}
    weak = {name: value for name, value in values.items() if name not in traced and is_weak(value)}
    strong = {name: value for name, value in values.items() if name not in weak}
    return _Values(strong, weak, len(traced - strong.keys()), None)


def _wrong_modes(settings: Settings) -> list[WrongMode]:
    """What is inside a subfolder is closed to others by the subfolder's own mode."""
    wrong = []
    for path in (os.path.realpath(settings.home), *map(settings.path, sorted(os.listdir(settings.home)))):
        with suppress(FileNotFoundError):
            mode = os.lstat(path).st_mode
            # Editors save config.toml as they please, and it is no store of ours.
            if mode & 0o077 and not stat.S_ISLNK(mode) and path != settings.path(USERS_OWN_FILE):
                wrong.append(
                    WrongMode(path, f"{stat.S_IMODE(mode):04o}", "0700" if stat.S_ISDIR(mode) else "0600")
                )
    return wrong


def _repair(settings: Settings, gate: Gate, values: _Values, found: set[Lead]) -> _Values:
    with writing(settings, VAULT) as db, db:
        vault.add_traces(
            db, (trace for value in values.strong.values() for trace in traces_of(gate.key, value))
        )
    with writing(settings, INDEX) as index:
        # First, because a re-scrub erases terms by the text that they came from.
        rebuild_terms(index)
    for path in {settings.path(lead.file) for lead in found if lead.file in LOGS}:
        with open(path, encoding="utf-8", errors="replace") as log:
            replace_private(path, gate.redact_quietly(log.read()).encode())
    rescrub(settings, gate, everything=True)
    with writing(settings, CODE) as code:
        for lead in found:
            if lead.file == CODE.file and (word := telling_word(values.strong.get(lead.fingerprint, ""))):
                leaks.drop_code_terms(code, word)
    for schema, _ in STORES:
        with writing(settings, schema) as db:
            compact(db)
    # The rules may have taught the vault more.
    values = _read_values(settings)
    hunt = Hunt(settings, open_gate(settings), values.strong, values.weak).run()
    for file in {lead.file for lead in hunt.places if lead.evidence in LEAKS} - _LIVE_FILES:
        # A subfolder or a .env file is the user's, even here.
        if os.sep not in file and not file.startswith(".env"):
            _blank_out(settings.path(file), hunt)
    return values


def _blank_out(path: str, hunt: Hunt) -> None:
    """Overwrite in place, which keeps the rest of a log or a damaged database as usable as it was."""
    with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        for offset, piece in pieces(data, hunt.search.longest):
            for _, extent, start, end in hunt.search.find(piece):
                if extent != "weak":
                    data[offset + start : offset + end] = b"*" * (end - start)


def _spots(settings: Settings, gate: Gate, hunt: Hunt) -> list[Spot]:
    names = dict(hunt.rules)
    if INDEX.file not in hunt.unread:
        with open_view(settings) as view:
            names.update({one.fingerprint: one.name for one in vault_queries.blocked_values(view.vault)})
            seen = view.sightings_of({lead.fingerprint for lead in hunt.places})
            names.update({fingerprint: best_name(sightings) for fingerprint, sightings in seen.items()})
    return [
        Spot(
            *(
                _shown(gate, file),
                evidence,
                fingerprint,
                _shown(gate, names.get(fingerprint, "")),
                len(places),
            ),
            tuple(_shown(gate, place) for place in list(places)[:_PLACES_NAMED] if place),
        )
        for (file, evidence, fingerprint), places in sorted(hunt.places.items())
    ]


def _shown(gate: Gate, label: str) -> str:
    """A leak can be in the name of a file, too."""
    return gate.redact_quietly(printable(label))
