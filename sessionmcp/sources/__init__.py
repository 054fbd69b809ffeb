"""Agents' histories, read into neutral events."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sessionmcp.sources.events import Event
    from sessionmcp.sources.locate import Transcript


def read_events(transcript: "Transcript", cursor: str | None) -> Iterator["Event"]:
    """The events after `cursor`, or all of them when it no longer fits the file. Raises OSError."""
    reader = import_module(f"{__name__}.{transcript.reader}")
    events: Iterator[Event] = reader.read(transcript, cursor)
    return events
