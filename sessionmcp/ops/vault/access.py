"""Everything that takes the master key: reading values, and moving the key."""

import os
from collections.abc import Iterable

from sessionmcp.config import Settings, private_opener
from sessionmcp.errors import SessionMcpError
from sessionmcp.ingest.lock import writer_lock
from sessionmcp.ingest.vault.keys import ensure_keys, keys_in_vault, unsealed_keys
from sessionmcp.secrets.master_key import (
    MASTER_KEY_FILE,
    Keys,
    KeyUnavailableError,
    is_master_key_of,
    key_as_text,
    key_from_text,
    new_keys,
    read_keys,
    read_master_key,
    save_keys,
    store_master_key,
)
from sessionmcp.secrets.sealing import unseal
from sessionmcp.store import vault_queries
from sessionmcp.store.database import reading, writing
from sessionmcp.store.vault import VAULT


def read_values(settings: Settings, fingerprints: Iterable[str]) -> dict[str, str]:
    """The values of kept entries, in the clear. Lost ones are left out."""
    sealed = _sealed(settings, fingerprints)
    if None in sealed.values():
        _seal_waiting(settings)
        sealed = _sealed(settings, sealed)
    master_key = unlock(settings)
    return {one: unseal(master_key, one, data) for one, data in sealed.items() if data}


def make_key(settings: Settings) -> bool:
    """Create the master key now, while somebody may be there to unlock the keyring. Says if there is one."""
    with writer_lock(settings), writing(settings, VAULT) as db:
        return bool(ensure_keys(settings, db).public_key)


def unlock(settings: Settings) -> bytes:
    keys = _keys(settings)
    if not keys.public_key:
        raise KeyUnavailableError(
            "The vault has no key yet: the OS keyring has been locked or silent since the first index. "
            "Unlock it and run `sessionmcp index`, or give up on it with `sessionmcp creds import-key "
            "--key-file`. Search and `creds list` work meanwhile."
        )
    return read_master_key(settings, keys)


def export_key(settings: Settings) -> str:
    return key_as_text(unlock(settings))


def export_key_to(settings: Settings, path: str) -> str:
    text = export_key(settings)
    try:
        with open(path, "x", encoding="utf-8", opener=private_opener) as file:
            file.write(f"{text}\n")
    except FileExistsError:
        raise SessionMcpError(f"{path} exists. Name a new file, so that no other key is lost.") from None
    return os.path.abspath(path)


def import_key(settings: Settings, exported: str, in_file: bool = False) -> str:
    """Give this machine the key of the vault that it has, after a move or a lost keyring. Says where."""
    master_key = key_from_text(exported)
    with writer_lock(settings), writing(settings, VAULT) as db:
        copy = keys_in_vault(db)
        keys = copy or read_keys(settings)
        if not keys or not keys.public_key:
            raise SessionMcpError(f"{settings.home} has no vault for this key. Restore the backup first.")
        if not is_master_key_of(keys, master_key):
            raise SessionMcpError(
                "That key belongs to another vault, so nothing was changed. "
                "`sessionmcp import` adds another machine's credentials to this one."
            )
        keys = store_master_key(
            settings, unsealed_keys(copy, master_key) if copy else keys, master_key, in_file
        )
        ensure_keys(settings, db)
    return settings.path(MASTER_KEY_FILE) if keys.place == "file" else "the OS keyring"


def start_with_key_file(settings: Settings) -> str:
    """Stop waiting for a keyring that never opens, as on a server that is only reached over SSH."""
    with writer_lock(settings):
        with reading(settings, VAULT) as db:
            keys = read_keys(settings) or keys_in_vault(db) or new_keys()
        if keys.public_key:
            raise SessionMcpError("The vault has a key already. Name the file that `creds export-key` wrote.")
        save_keys(settings, keys._replace(place="file"))
    _seal_waiting(settings)
    return settings.path(MASTER_KEY_FILE)


def _keys(settings: Settings) -> Keys:
    with reading(settings, VAULT) as db:
        keys = read_keys(settings) or keys_in_vault(db)
    if not keys:
        raise SessionMcpError("There is no vault yet. Run `sessionmcp index`.")
    return keys


def _sealed(settings: Settings, fingerprints: Iterable[str]) -> dict[str, bytes | None]:
    with reading(settings, VAULT) as db:
        entries = vault_queries.entries(db, fingerprints)
    return {fingerprint: entry.sealed for fingerprint, entry in entries.items()}


def _seal_waiting(settings: Settings) -> None:
    from sessionmcp.ingest.vault.rescrub import rescrub
    from sessionmcp.ingest.vault.sightings import open_gate

    with writer_lock(settings):
        rescrub(settings, open_gate(settings))
