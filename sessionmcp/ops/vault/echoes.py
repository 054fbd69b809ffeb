"""Keeping a secret out of the answers and errors that repeat what the caller asked."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any, TypeVar

from sessionmcp.config import Settings, load_settings, locations
from sessionmcp.errors import SessionMcpError
from sessionmcp.ingest.vault.sightings import stored_traces
from sessionmcp.secrets.fingerprint import MARKER, marker
from sessionmcp.secrets.gate import Gate
from sessionmcp.secrets.known import Trace
from sessionmcp.secrets.master_key import read_keys
from sessionmcp.store.database import reading
from sessionmcp.store.vault import VAULT

Echo = TypeVar("Echo")

WITHHELD = "⟦SECRET⟧"
"""Without a fingerprint, or a caller could have guesses fingerprinted until one matched a marker."""
_PIECE, _SHORTEST_SECRET = 6, 3


def without_secrets(echo: Echo, asked: Any) -> Echo:
    """`echo` without the secrets that `asked` holds. Each is text, or records and lists of it.

    An echo may be cut short, split into words or in another case, so every piece of a secret goes.
    """
    secrets = _secrets_in(list(_texts(asked)))
    pieces = {
        secret[at : at + _PIECE] for secret in secrets for at in range(max(len(secret) - _PIECE, 0) + 1)
    }
    cleaned: Echo = _cleaned(echo, {piece.casefold() for piece in pieces}) if pieces else echo
    return cleaned


def _secrets_in(arguments: list[str]) -> set[str]:
    gate = _gate()
    secrets: set[str] = set()
    # Together too, since one word of a command line can name the next.
    for text in {*arguments, " ".join(arguments)}:
        secrets.update(text[match.start : match.end] for match in gate.known.find(text))
        named = (
            text[found.start : found.end] for found in gate.detector.find(text) if found.role == "secret"
        )
        # `--env TOKEN=FINGERPRINT` names no secret.
        secrets.update(value for value in named if not MARKER.fullmatch(marker(value)))
    return {secret for secret in secrets if len(secret) >= _SHORTEST_SECRET}


def _gate() -> Gate:
    """With as much as can be had: the error to be shown may be about the settings or the vault."""
    key, traces = _known_values(locations())
    with suppress(SessionMcpError, OSError):
        return Gate(load_settings(), key, traces)
    return Gate(locations(), key, traces)


def _known_values(settings: Settings) -> tuple[bytes, list[Trace]]:
    with suppress(SessionMcpError, OSError):
        if keys := read_keys(settings):
            with reading(settings, VAULT) as db:
                return bytes.fromhex(keys.fingerprint_key), stored_traces(db)
    return b"", []


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Iterable):
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from _texts(item)


def _cleaned(value: Any, pieces: set[str]) -> Any:
    if isinstance(value, str):
        return _blanked(value, pieces)
    if isinstance(value, Mapping):
        return dict(_cleaned(item, pieces) for item in value.items())
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(_cleaned(item, pieces) for item in value)
    return value


def _blanked(text: str, pieces: set[str]) -> str:
    covered = {
        at
        for size in range(_SHORTEST_SECRET, _PIECE + 1)
        for start in range(len(text) - size + 1)
        if text[start : start + size].casefold() in pieces
        for at in range(start, start + size)
    }
    runs = groupby(enumerate(text), key=lambda entry: entry[0] in covered)
    return "".join(WITHHELD if is_secret else "".join(dict(run).values()) for is_secret, run in runs)
