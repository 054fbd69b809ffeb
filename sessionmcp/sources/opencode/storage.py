"""OpenCode's older storage: a JSON file for each session, message and part."""

import os
from collections.abc import Iterator
from functools import cache

from msgspec import Struct
from msgspec.json import Decoder

from sessionmcp.sources.decoding import decode_or
from sessionmcp.sources.events import Checkpoint, Event
from sessionmcp.sources.jsonl import CHECKPOINT_BYTES, LINE_LIMIT
from sessionmcp.sources.locate import Transcript
from sessionmcp.sources.opencode.parts import PartReader, Session
from sessionmcp.sources.side_files import read_side_file


class _Session(Struct, rename={"parent_id": "parentID"}):
    parent_id: str | None = None
    directory: str | None = None
    title: str | None = None


_SESSION = Decoder(_Session)


def read(transcript: Transcript, cursor: str | None) -> Iterator[Event]:
    """A session is read whole each time, as parts change in place."""
    folder, name = os.path.split(transcript.path)
    storage = os.path.dirname(os.path.dirname(folder))

    @cache
    def find_session(session_id: str) -> Session:
        found = decode_or(_SESSION, read_side_file(folder, f"{session_id}.json") or "", _Session())
        return Session(session_id, found.parent_id, found.directory, found.title)

    session_id = name.removesuffix(".json")
    reader = PartReader(find_session, transcript.modified_ns // 10**9)
    reader.enter(session_id)
    restarted, taken = True, 0
    for message_id, message in _documents(f"{storage}/message/{session_id}"):
        for _, part in _documents(f"{storage}/part/{message_id}"):
            reader.take_part(message_id, message, part)
            taken += len(part)
        yield from reader.events
        reader.events.clear()
        if taken >= CHECKPOINT_BYTES:
            yield Checkpoint("", 0, restarted)
            restarted, taken = False, 0
    yield from reader.events
    yield Checkpoint("", transcript.size, restarted)


def _documents(folder: str) -> Iterator[tuple[str, bytes]]:
    """Each file's id and content. Ids ascend with time."""
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if name.endswith(".json") and (text := read_side_file(folder, name, LINE_LIMIT)) is not None:
            yield name.removesuffix(".json"), text.encode()
