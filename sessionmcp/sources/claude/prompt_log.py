"""`history.jsonl`: every prompt ever typed, which outlives the transcripts."""

import os
import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.json import Decoder

from sessionmcp.sources.claude.prompts import slash_command
from sessionmcp.sources.decoding import decode, digest, seconds, sketch
from sessionmcp.sources.events import Event, Message, SessionSeen
from sessionmcp.sources.jsonl import LineReader, read_lines
from sessionmcp.sources.locate import Transcript
from sessionmcp.sources.side_files import read_side_file

_PLACEHOLDER = re.compile(r"\[Pasted text #(\d+)(?: \+\d+ lines)?\]")


class _Paste(Struct, rename="camel"):
    content: str | None = None
    content_hash: str | None = None


class _Entry(Struct, rename="camel"):
    display: str
    pasted_contents: dict[str, _Paste] | None = None
    timestamp: float | str | None = None
    project: str | None = None
    session_id: str | None = None


_ENTRY = Decoder(_Entry)


def read(transcript: Transcript, cursor: str | None) -> Iterator[Event]:
    return read_lines(transcript, cursor, _PromptLog(transcript))


class _PromptLog(LineReader):
    def __init__(self, transcript: Transcript) -> None:
        super().__init__(transcript, None)
        self.paste_folder = os.path.join(os.path.dirname(transcript.path), "paste-cache")

    def take(self, line: bytes, offset: int) -> None:
        entry = decode(_ENTRY, line)
        self.at = seconds(entry.timestamp, self.at)
        pastes = dict(entry.pasted_contents or {})
        words = _PLACEHOLDER.sub(
            lambda match: self._pasted(pastes.pop(match[1], None)) or match[0], entry.display
        )
        words = slash_command(words) if words.startswith("/") else words.strip()
        if words:
            # Old lines name no session, so a day's prompts in one folder stand for one.
            session_id = entry.session_id or digest(entry.project, self.at // 86400)
            self.enter(SessionSeen(session_id, cwd=entry.project or None, prompts_only=True))
            key = f"{session_id}:typed:{entry.timestamp}:{sketch(entry.display)}"
            self.events.append(Message(key, "user_instruction", words, self.at))
            self.calls.characters += len(words)

    def _pasted(self, paste: _Paste | None) -> str | None:
        if paste and paste.content_hash and not paste.content:
            return read_side_file(self.paste_folder, f"{paste.content_hash}.txt")
        return paste.content if paste else None
