"""The one opener: file modes, pragmas, format versions, migrations and error messages."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import apsw

from sessionmcp.config import Settings, private_opener
from sessionmcp.errors import DamagedStoreError, DiskFullError, SessionMcpError, UnwritableError
from sessionmcp.light_typing import Any, NamedTuple

Database = apsw.Connection

_APPLICATION_ID = int.from_bytes(b"smcp")
_BUSY_TIMEOUT_MS = 60_000
_UNLIKELY_FORMAT = 1 << 16
_OUT_OF_SPACE = (apsw.FullError, apsw.IOError)
_UNWRITABLE = (apsw.ReadOnlyError, apsw.CantOpenError, apsw.PermissionsError)

BACKUP_SUFFIX = ".before-migration"
SUSPECT_SUFFIX = ".suspect"
"""Of the empty file by which whoever meets damage tells the next refresh, which may not read that page."""


class Schema(NamedTuple):
    file: str
    steps: tuple[str, ...]
    """SQL scripts. The first creates format 1; each later one migrates to the next format."""
    prepare: Callable[[Database, Settings], None] | None = None
    """Sets up each connection: its functions and temporary views."""


@contextmanager
def reading(settings: Settings, schema: Schema) -> Iterator[Database]:
    """One consistent snapshot, which never waits for a writer. A store not yet created reads as empty."""
    with _opened(settings, schema._replace(prepare=None), connect_to_read) as db, db:
        # Within the snapshot, so that what it works out holds for every query.
        if schema.prepare:
            schema.prepare(db, settings)
        yield db


@contextmanager
def writing(settings: Settings, schema: Schema) -> Iterator[Database]:
    """A connection for the holder of the writer lock. Group statements with `with db:`."""
    settings.create_home()
    with _opened(settings, schema, _connect_to_write) as db:
        if db.pragma("journal_mode") != "wal":
            _enable_log(db)
        _remove_backup(settings.path(schema.file))
        db.transaction_mode = "IMMEDIATE"
        # FULL keeps the order of commits across the stores through a power cut.
        rows(db, "PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
        yield db


def rows(db: Database, sql: str, values: Any = ()) -> list[tuple[Any, ...]]:
    return db.execute(sql, values).fetchall()


def column(db: Database, sql: str, values: Any = ()) -> list[Any]:
    return [row[0] for row in db.execute(sql, values)]


def integers(db: Database, sql: str, values: Any = ()) -> list[int]:
    """`column` for thousands of rows, without a tuple for each."""
    found = db.execute(sql, values).get
    return found if isinstance(found, list) else [] if found is None else [found]


def scalar(db: Database, sql: str, values: Any = ()) -> Any:
    """The first value of the first row, or None."""
    found = db.execute(sql, values).fetchall()
    return found[0][0] if found else None


def flush_log(db: Database) -> None:
    """Empty the write-ahead log, which otherwise keeps old copies of erased pages."""
    db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)


def compact(db: Database) -> None:
    """Write the file afresh: even with secure_delete, rows that moved leave traces in the gaps of pages."""
    # The scratch copy is as large as the store, so it goes to an unnamed file where there is room for one.
    # Either way the connection loses its temporary views.
    db.pragma("temp_store", "file")
    try:
        db.execute("VACUUM")
    except (*_OUT_OF_SPACE, *_UNWRITABLE):
        db.pragma("temp_store", "memory")
        db.execute("VACUUM")
    flush_log(db)


def copy_database(db: Database, destination: str) -> None:
    """Write a consistent, compact copy that only its owner can read."""
    os.close(private_opener(destination, os.O_CREAT | os.O_WRONLY | os.O_TRUNC))
    db.execute("VACUUM INTO ?", (destination,))


@contextmanager
def copying(settings: Settings, schema: Schema) -> Iterator[Database]:
    """A reader outside any transaction, as `copy_database` needs."""
    with _opened(settings, schema, connect_to_read) as db:
        yield db


def has_expected_tables(db: Database, schema: Schema, settings: Settings) -> bool:
    """For a file from elsewhere, where a view or trigger of its own would run with our queries."""
    sql = "SELECT type, name, tbl_name, iif(type IN ('view', 'trigger'), sql, '') FROM sqlite_schema"
    with _opened(settings, schema, lambda path: Database(":memory:")) as blank:
        return set(rows(db, sql)) == set(rows(blank, sql))


def connect_to_read(path: str) -> Database:
    if not os.path.exists(path):
        return Database(":memory:")
    # SQLite gives the log files that it creates the mode of the store, so read-only ones would block writers.
    if os.access(path, os.W_OK) or os.path.exists(f"{path}-shm"):
        db = _connect(path)
        try:
            db.pragma("user_version")
        except (*_UNWRITABLE, *_OUT_OF_SPACE):
            db.close(force=True)
        except apsw.Error:
            return db
        else:
            return db
    return _connect_alone(path)


def _connect_alone(path: str) -> Database:
    """Without the shared-memory file, which a read-only folder or a full disk has no room for."""
    flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
    address = "file:" + "".join(f"%{byte:02x}" for byte in os.fsencode(path))
    if not os.path.exists(f"{path}-wal"):
        return Database(f"{address}?immutable=1", flags)
    db = Database(address, flags, vfs="unix-none")
    # With no locks it would believe itself the last connection, and fold the log in on closing.
    db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
    db.pragma("locking_mode", "exclusive")
    return db


def _connect_to_write(path: str) -> Database:
    if not os.path.exists(path):
        # SQLite gives the WAL and shared-memory files the mode of this one.
        os.close(private_opener(path, os.O_CREAT | os.O_WRONLY))
    if not os.access(path, os.W_OK):
        raise UnwritableError(path)
    return _connect(path)


def _connect(path: str) -> Database:
    # Never creating: SQLite would choose the mode of a file that has just been set aside.
    db = Database(path, apsw.SQLITE_OPEN_READWRITE)
    db.set_busy_timeout(_BUSY_TIMEOUT_MS)
    return db


@contextmanager
def _opened(settings: Settings, schema: Schema, connect: Callable[[str], Database]) -> Iterator[Database]:
    path, db = settings.path(schema.file), None
    try:
        db = connect(path)
        db.pragma("temp_store", "memory")
        if (db.pragma("application_id"), db.pragma("user_version")) != (_APPLICATION_ID, len(schema.steps)):
            try:
                _migrate(db, path, schema)
            except (OSError, *_UNWRITABLE, *_OUT_OF_SPACE):
                if connect is not connect_to_read:
                    raise
                with closing(db):
                    db = _migrated_in_memory(db, path, schema)
        if schema.prepare:
            schema.prepare(db, settings)
        yield db
    except (SessionMcpError, OSError, apsw.InterruptError):
        raise
    except Exception as error:
        if explained := _explained(error, db, path):
            raise explained from error
        raise
    finally:
        if db:
            db.close(force=True)


def _migrate(db: Database, path: str, schema: Schema) -> None:
    if not _format_of(db, path, schema):
        _enable_log(db)
    db.pragma("secure_delete", True)
    db.execute("BEGIN IMMEDIATE")
    # Read again under the write lock: another process may have done the work meanwhile.
    version = _format_of(db, path, schema)
    is_upgrade = 0 < version < len(schema.steps)
    if is_upgrade:
        _remove_backup(path)
        with closing(_connect(path)) as before:
            copy_database(before, path + BACKUP_SUFFIX)
    try:
        for step in schema.steps[version:]:
            rows(db, step)
        if is_upgrade and (scalar(db, "PRAGMA quick_check") != "ok" or rows(db, "PRAGMA foreign_key_check")):
            raise apsw.ConstraintError("the result failed its check")
    except (apsw.SQLError, apsw.ConstraintError) as error:
        db.execute("ROLLBACK")
        raise _explained(error, db, path) or SessionMcpError(
            f"Migrating {path} failed and was undone: {error}. "
            "Go back to the earlier sessionmcp, and report this."
        ) from error
    db.pragma("application_id", _APPLICATION_ID)
    db.pragma("user_version", len(schema.steps))
    db.execute("COMMIT")
    _remove_backup(path)


def _migrated_in_memory(db: Database, path: str, schema: Schema) -> Database:
    """So that a reader still answers from a read-only folder or a full disk."""
    if db.in_transaction:
        db.execute("ROLLBACK")
    memory = Database(":memory:")
    memory.pragma("temp_store", "memory")
    with memory.backup("main", db, "main") as copy:
        copy.step()
    for step in schema.steps[_format_of(memory, path, schema) :]:
        rows(memory, step)
    memory.pragma("user_version", len(schema.steps))
    return memory


def _format_of(db: Database, path: str, schema: Schema) -> int:
    sql = "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
    ((application, version, objects),) = rows(db, sql)
    if objects and not (application == _APPLICATION_ID and 0 < version < _UNLIKELY_FORMAT):
        # With our tables in it, it is the header that is wrong.
        if scalar(db, "SELECT 1 FROM sqlite_schema WHERE instr(?, sql)", (schema.steps[0],)):
            raise _suspected(path)
        raise SessionMcpError(f"{path} is not a sessionmcp database. Move it away.")
    if version > len(schema.steps):
        raise SessionMcpError(
            f"{path} has format {version}, and this sessionmcp reads up to {len(schema.steps)}. "
            "Upgrade sessionmcp; the file was not changed."
        )
    return int(version)


def _remove_backup(path: str) -> None:
    """A checked migration needs no backup, and `forget` could not reach one."""
    for suffix in ("-journal", ""):
        with suppress(FileNotFoundError):
            os.remove(path + BACKUP_SUFFIX + suffix)


def _enable_log(db: Database) -> None:
    """Switch to WAL. SQLite does not apply the busy timeout to this, so two first openers must retry."""
    for _ in range(_BUSY_TIMEOUT_MS // 10):
        try:
            db.pragma("journal_mode", "wal")
        except apsw.BusyError:
            time.sleep(0.01)
        else:
            return


def _explained(error: Exception, db: Database | None, path: str) -> SessionMcpError | None:
    """Translate the failures a user can fix. Any other is a bug, or the damage of another open store."""
    from sessionmcp.store.damage import is_sound

    # After a failed write SQLite may end the transaction itself, and then `with db` cannot roll it back.
    while isinstance(error, apsw.SQLError) and isinstance(error.__context__, apsw.Error):
        error = error.__context__
    folder, file = os.path.split(path)
    if isinstance(error, _OUT_OF_SPACE):
        return DiskFullError(folder)
    if isinstance(error, _UNWRITABLE):
        return UnwritableError(folder)
    if isinstance(error, apsw.BusyError):
        return SessionMcpError(
            f"Another program has kept a database in {folder} busy for a minute. Close it and run again."
        )
    return None if db is None or is_sound(db, file) else _suspected(path)


def _suspected(path: str) -> DamagedStoreError:
    with suppress(OSError):
        os.close(private_opener(path + SUSPECT_SUFFIX, os.O_CREAT | os.O_WRONLY))
    return DamagedStoreError(path)
