"""`backup`, `restore` and `import`."""

import os
import time
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sessionmcp.config import Settings, absolute
from sessionmcp.errors import NoIndexError, SessionMcpError, UsageError
from sessionmcp.ingest.code.trees import refresh_trees
from sessionmcp.ingest.lock import disk_errors, writer_lock
from sessionmcp.ingest.refresh import refresh
from sessionmcp.ingest.upkeep import backup_file
from sessionmcp.ingest.upkeep.data_folder import staging
from sessionmcp.ingest.upkeep.erasure import finish_erasing
from sessionmcp.ingest.upkeep.merging import Merger
from sessionmcp.ingest.upkeep.restoring import keep_forgotten_out, put_in_place
from sessionmcp.ingest.vault.labels import scrub_ids
from sessionmcp.ingest.vault.merging import merge_vault
from sessionmcp.ingest.vault.rescrub import rescrub
from sessionmcp.ingest.vault.sightings import open_gate
from sessionmcp.model import Moment
from sessionmcp.ops.vault.access import export_key, unlock
from sessionmcp.ops.vault.credentials import vault_status
from sessionmcp.secrets.master_key import KeyUnavailableError
from sessionmcp.store.archive.erasing import session_places
from sessionmcp.store.archive.schema import INDEX
from sessionmcp.store.database import reading
from sessionmcp.text.clean import printable
from sessionmcp.text.clip import one_line
from sessionmcp.text.projects import is_within

_LONGEST_MACHINE_NAME = 60


class Backup(NamedTuple):
    path: str
    bytes: int
    machine: str
    sessions: int
    credentials: int
    refresh_problem: str | None
    """Why it may lack the latest turns."""


class Restored(NamedTuple):
    machine: str
    created: Moment
    sessions: int
    credentials: int
    kept_forgotten: int
    set_aside: str | None
    needs_key: bool


class Imported(NamedTuple):
    machine: str
    created: Moment
    sessions_added: int
    sessions_extended: int
    sessions_unchanged: int
    messages_added: int
    code_files_added: int
    credentials_added: int | None
    """None unless they were asked for."""
    skipped_forgotten: int
    skipped_by_settings: int
    skipped_private: int
    forgotten_there: list[str]


def back_up(
    settings: Settings, path: str = ".", machine: str | None = None, overwrite: bool = False
) -> Backup:
    """`path` is the file to write, or a folder in which to name one."""
    machine = _machine(machine, backup_file.machine_name())
    path = _destination(settings, path, machine, overwrite)
    if not has_archive(settings):
        raise NoIndexError(f"There is nothing to back up in {settings.home} yet. Run `sessionmcp index`.")
    problem = None
    try:
        with writer_lock(settings):
            refresh(settings)
    except SessionMcpError as error:
        # A full disk or a read-only folder is just when a backup is wanted.
        problem = str(error)
    folder = os.path.dirname(path)
    with disk_errors(folder), TemporaryDirectory(prefix=".sessionmcp-", dir=folder) as scratch:
        copy = settings._replace(home=scratch)
        manifest = backup_file.snapshot(settings, copy, machine)
        backup_file.pack(copy, manifest, copy.path("backup"))
        counts = _counts(copy)
        os.replace(copy.path("backup"), path)
    return Backup(path, os.path.getsize(path), machine, *counts, problem)


def has_archive(settings: Settings) -> bool:
    return os.path.exists(settings.path(INDEX.file))


def check_source(settings: Settings, source: str) -> str:
    """The whole path of a backup or data folder that looks usable."""
    source = absolute(source)
    if os.path.realpath(source) == os.path.realpath(settings.home):
        raise UsageError(f"{source} is this machine's own data folder. Name a backup.")
    if not os.path.isdir(source):
        backup_file.read_manifest(source)
    return source


def restore(settings: Settings, source: str, revive: bool = False) -> Restored:
    """`revive` also brings back sessions that were forgotten or pruned after the backup was made."""
    source = check_source(settings, source)
    with writer_lock(settings), staging(settings) as staged:
        manifest = backup_file.unpack(source, staged)
        kept_out = 0 if revive else keep_forgotten_out(settings, staged)
        set_aside = put_in_place(settings, staged)
    sessions, credentials = _counts(settings)
    origin = (_machine(None, manifest.machine), Moment(manifest.created))
    return Restored(*origin, sessions, credentials, kept_out, set_aside, not _has_key(settings, credentials))


def import_backup(
    settings: Settings, source: str, machine: str | None = None, exported_key: str | None = None
) -> Imported:
    """Credentials come only with `exported_key`, the other vault's. An empty one stands for our own."""
    source = check_source(settings, source)
    with writer_lock(settings), staging(settings) as other:
        manifest = backup_file.unpack(source, other)
        name = _machine(machine, manifest.machine)
        finish_erasing(settings)
        gate = open_gate(settings)
        if exported_key is not None:
            exported_key = exported_key or export_key(settings)
            # With nothing wanted this only tries the key, so that a wrong one changes nothing.
            merge_vault(settings, gate, other.home, exported_key, lambda session_id, project: False)
        here = (backup_file.machine_name(), backup_file.installation_of(settings))
        is_own = not machine and (manifest.machine, manifest.installation) == here
        merger = Merger(settings, other, gate)
        merger.merge_sessions(None if is_own else name, () if is_own else manifest.private_sessions)
        files, credentials = merger.merge_code(), None
        if exported_key:
            credentials = merge_vault(settings, gate, other.home, exported_key, merger.wants_credential)
        scrub_ids(settings, gate)
        # Before the trees are read, which drops what the gate has noted.
        rescrub(settings, gate)
        refresh_trees(settings, gate, ())
        rescrub(settings, gate)
        counts = merger.counts()
        return Imported(
            machine=gate.redact_quietly(name),
            created=Moment(manifest.created),
            sessions_added=counts["new"],
            sessions_extended=counts["extended"],
            sessions_unchanged=counts["unchanged"],
            messages_added=merger.messages,
            code_files_added=files,
            credentials_added=credentials,
            skipped_forgotten=counts["forgotten"],
            skipped_by_settings=counts["left out"],
            skipped_private=counts["private"],
            forgotten_there=merger.forgotten_there(),
        )


def _machine(given: str | None, default: str) -> str:
    name = one_line(printable(default if given is None else given), _LONGEST_MACHINE_NAME)
    if given is not None and not name:
        raise UsageError("The machine's name is empty.")
    return name or "unnamed"


def _destination(settings: Settings, path: str, machine: str, overwrite: bool) -> str:
    is_folder = path.endswith("/") or os.path.isdir(absolute(path))
    path = absolute(path)
    if is_folder:
        name = "".join(letter if letter.isalnum() else "-" for letter in machine)
        path = os.path.join(path, f"sessionmcp-{name}-{time.strftime('%Y%m%d-%H%M%S')}.zip")
    folder = os.path.dirname(path)
    if is_within(os.path.realpath(folder), os.path.realpath(settings.home)):
        raise UsageError(f"A backup inside {settings.home} would be lost with it. Name another folder.")
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise SessionMcpError(f"{folder} is not a folder that you can write in.")
    if os.path.lexists(path) and not (overwrite and os.path.isfile(path)):
        raise SessionMcpError(f"{path} exists. Name a new file, or add --overwrite to replace a backup.")
    return path


def _counts(settings: Settings) -> tuple[int, int]:
    with reading(settings, INDEX) as index:
        sessions = len(session_places(index))
    return sessions, vault_status(settings).credentials


def _has_key(settings: Settings, credentials: int) -> bool:
    try:
        return not credentials or bool(unlock(settings))
    except KeyUnavailableError:
        return False
