"""Starting the detached writer, and the marks by which other processes know how it fares.

Hooks import this, so it stays light.
"""

import fcntl
import os
import sys
import time

from sessionmcp.config import Settings, private_opener, read_note

WRITER_LOCK = "writer.lock"
QUEUE_LOCK = "queue.lock"
LAST_REFRESH = "last-refresh"
"""Touched when a refresh ends. It is empty after a success, and holds the cause after a failure."""

_STALE_SECONDS = 60
_started_writers: list[int] = []


def start_refresh(settings: Settings) -> None:
    """Have the archive brought up to date soon, and return at once.

    One writer runs and at most one waits behind it. The waiting one holds the queue lock, and
    will see whatever was written before this call, so a third would have nothing to do.
    """
    settings.create_home()
    with open(settings.path(QUEUE_LOCK), "ab", opener=private_opener) as queue:
        try:
            fcntl.flock(queue, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        # The child inherits the lock as its standard input, and lets go when its turn comes.
        streams: list[tuple[int, int, int] | tuple[int, int, str, int, int]] = [
            (os.POSIX_SPAWN_DUP2, queue.fileno(), 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_DUP2, 1, 2),
        ]
        folders = {"SESSIONMCP_HOME": settings.home, "CLAUDE_CONFIG_DIR": settings.claude_dir}
        # -I keeps the user's project, which is the working directory, off the import path.
        command = [sys.executable, "-I", "-X", "utf8", "-m", "sessionmcp.ingest.detached"]
        environment = os.environ | folders
        # Its own process group takes it out of the client's reach at once. Many builds lack `setsid` here.
        writer = os.posix_spawn(sys.executable, command, environment, file_actions=streams, setpgroup=0)
    _started_writers.append(writer)


def reap_writers() -> None:
    """A process that lives long calls this now and then, or its finished writers would stay as zombies."""
    for _ in range(len(_started_writers)):
        try:
            writer = _started_writers.pop(0)
            if not os.waitpid(writer, os.WNOHANG)[0]:
                _started_writers.append(writer)
        except (IndexError, ChildProcessError):
            continue


def refresh_if_stale(settings: Settings) -> None:
    """Catch up on what a hook missed. Reading goes on even where nothing can be written."""
    finished = last_refresh(settings)
    if finished is None or time.time() - finished > _STALE_SECONDS:
        try:
            start_refresh(settings)
        except OSError:
            return


def last_refresh(settings: Settings) -> float | None:
    try:
        return os.stat(settings.path(LAST_REFRESH)).st_mtime
    except OSError:
        return None


def last_failure(settings: Settings) -> str | None:
    """Why the latest refresh failed, if it did."""
    return read_note(settings.path(LAST_REFRESH))


def note_refresh(settings: Settings, failure: str = "") -> None:
    with open(settings.path(LAST_REFRESH), "w", encoding="utf-8", opener=private_opener) as file:
        file.write(failure)


def writer_is_running(settings: Settings) -> bool:
    try:
        with open(settings.path(WRITER_LOCK), "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
