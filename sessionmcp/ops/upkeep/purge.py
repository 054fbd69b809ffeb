"""Deleting all that sessionmcp keeps.

The data folder is whatever $SESSIONMCP_HOME names, and may hold the user's other files, so ours go by name.
"""

import fcntl
import os
import shutil
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from sessionmcp.background import LAST_REFRESH, QUEUE_LOCK, WRITER_LOCK
from sessionmcp.config import Settings, private_opener
from sessionmcp.errors import SessionMcpError
from sessionmcp.hook_notes import HOOK_FAILURE, HOOK_NOTES
from sessionmcp.ingest.lock import writer_lock
from sessionmcp.ingest.upkeep.data_folder import INCOMING, REPLACED, STAGING
from sessionmcp.secrets.master_key import KEYS_FILE, MASTER_KEY_FILE, discard_master_key

# Each also covers what is kept beside it under a longer name: logs, drafts and copies set aside.
_FILES = (
    *("index.db", "vault.db", "code.db", "config.toml", "rules.cache", "tombstones", "embedding-model.lock"),
    *(KEYS_FILE, MASTER_KEY_FILE, LAST_REFRESH, QUEUE_LOCK, WRITER_LOCK, HOOK_FAILURE, HOOK_NOTES),
)
_FOLDERS = (STAGING, INCOMING, "embedding-model", f"{REPLACED}????????-??????*")


class Purged(NamedTuple):
    left: tuple[str, ...] = ()
    key_problem: str | None = None


def our_paths(settings: Settings) -> list[str]:
    """What is ours at the top of the data folder."""
    patterns = (*_FOLDERS, *_FILES, *(f"{name}[-.]*" for name in _FILES))
    names = [name for name in os.listdir(settings.home) if any(fnmatchcase(name, one) for one in patterns)]
    return [settings.path(name) for name in sorted(names)]


def purge_data(settings: Settings) -> Purged:
    if not os.path.isdir(settings.home):
        return Purged()
    # A writer that waited behind us would build the archive again, so take its place in the queue.
    with open(settings.path(QUEUE_LOCK), "ab", opener=private_opener) as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        with writer_lock(settings):
            key_problem = _discard_key(settings)
            for path in our_paths(settings):
                if os.path.isdir(path) and not os.path.islink(path):
                    shutil.rmtree(path)
                else:
                    os.remove(path)
    left = tuple(sorted(os.listdir(settings.home)))
    with suppress(OSError):
        os.rmdir(settings.home)
    return Purged(left, key_problem)


def _discard_key(settings: Settings) -> str | None:
    try:
        discard_master_key(settings)
    except SessionMcpError as error:
        return str(error)
    return None
