"""Reading transcripts into events, and looking at them."""

import json
import os

from msgspec.structs import replace

from sessionmcp.sources import read_events
from sessionmcp.sources.events import Checkpoint, Message, SessionSeen, Shown, Skipped
from sessionmcp.sources.locate import Transcript


def read(path, reader="claude.transcript", cursor=None):
    status = os.stat(path)
    agent = reader.partition(".")[0]
    events = list(
        read_events(Transcript(agent, reader, str(path), status.st_size, status.st_mtime_ns), cursor)
    )
    assert isinstance(events[-1], Checkpoint)
    return events


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def said(events):
    return [(message.kind, message.text) for message in only(Message, events)]


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))
    return path


def as_stored(events):
    """What the archive ends up with: each event under its session, and a repeated key only once."""
    stored, keys, session = [], set(), None
    for event in events:
        if isinstance(event, SessionSeen):
            session = event.id, event.subagent
        elif isinstance(event, Checkpoint | Shown):
            continue
        elif isinstance(event, Skipped):
            stored.append((None, event))
        elif (key := getattr(event, "key", None)) is None or (session, key) not in keys:
            keys.add((session, key))
            # Text that has no time of its own is given the file's.
            stored.append((session, replace(event, at=0) if hasattr(event, "at") else event))
    return stored


def read_in_appends(path, cuts, reader="claude.transcript"):
    """Grow the file again from nothing, reading after each of the byte offsets in `cuts`."""
    content = path.read_bytes()
    events, cursor = [], None
    for cut in [*sorted(cuts), len(content)]:
        path.write_bytes(content[:cut])
        reading = read(path, reader, cursor)
        assert not (events and events[-1].offset and reading[-1].restarted)
        events += reading
        cursor = reading[-1].cursor
    return events


def line_ends(path):
    return [offset + 1 for offset, byte in enumerate(path.read_bytes()) if byte == 10]
