"""What one hook leaves for the next, and for `stats` and `doctor`. Hooks import this, so it stays light."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sessionmcp.config import Settings, private_opener, read_note

HOOK_FAILURE, HOOK_NOTES = "hook-failure", "hook-notes.json"
_MOST_NOTES = 40


def last_hook_failure(settings: Settings) -> str | None:
    """Which hook failed and why, unless it has worked since."""
    return read_note(settings.path(HOOK_FAILURE))


def note_hook(settings: Settings, event: str, failure: str | None) -> None:
    prefix = f"The {event} hook failed: "
    if failure:
        with open(settings.path(HOOK_FAILURE), "wb", opener=private_opener) as file:
            file.write((prefix + failure).encode(errors="replace"))
    elif (last_hook_failure(settings) or "").startswith(prefix):
        os.remove(settings.path(HOOK_FAILURE))


@contextmanager
def shared_notes(settings: Settings) -> Iterator[dict[str, str]]:
    """The latest notes, for one hook at a time to read and change.

    They are a convenience. Where they cannot be kept, as on a full disk, a hook goes on without them,
    since that is when it has something to report.
    """
    import json

    notes: dict[str, str] = {}
    try:
        settings.create_home()
        descriptor = private_opener(settings.path(HOOK_NOTES), os.O_RDWR | os.O_CREAT)
    except OSError:
        yield notes
        return
    with open(descriptor, "r+b", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        with suppress(ValueError, TypeError):
            notes.update(json.load(file))
        yield notes
        with suppress(OSError):
            file.seek(0)
            file.write(json.dumps(list(notes.items())[-_MOST_NOTES:]).encode())
            file.truncate()
