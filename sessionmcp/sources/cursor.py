"""Cursor's agent transcripts, which hold no ids, no working directory and no tool results."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from sessionmcp.sources.decoding import decode, digest, sketch
from sessionmcp.sources.events import Event, SessionSeen, Shown
from sessionmcp.sources.jsonl import UNKNOWN_RECORD, LineReader, read_lines
from sessionmcp.sources.locate import Transcript
from sessionmcp.sources.markup import inside
from sessionmcp.sources.side_files import read_side_file, side_file_field
from sessionmcp.sources.tools import readable


class _Block(Struct):
    type: str = ""
    text: str | None = None
    name: str = ""
    input: Any = None


class _Body(Struct):
    content: str | list[_Block] = ""


class _Line(Struct):
    role: str | None = None
    type: str | None = None
    message: _Body | None = None


_LINE = Decoder(_Line)
_STAMP = re.compile(r"\w+, (\w{3})\w* (\d\d?, \d{4}, \d\d?:\d\d [AP]M) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)")
_HIDDEN_THOUGHT = "[REDACTED]"
_SEARCHED_BYTES = 1 << 20


def read(transcript: Transcript, cursor: str | None) -> Iterator[Event]:
    project, _, rest = transcript.path.rpartition("/agent-transcripts/")
    names = rest.removesuffix(".jsonl").split("/")
    session_id, subagent = (names[0], names[-1]) if "subagents" in names[1:] else (names[-1], None)
    cwd = side_file_field(project, ".workspace-trusted", "workspacePath") or _named_folder(
        project, transcript.path
    )
    return read_lines(transcript, cursor, _Transcript(transcript, SessionSeen(session_id, subagent, cwd)))


class _Transcript(LineReader):
    def __init__(self, transcript: Transcript, session: SessionSeen) -> None:
        super().__init__(transcript, session)
        self.cwd = session.cwd
        self.last_key = digest(session.id, session.subagent)
        """The file is rewritten on resuming, so a key derives from the one before, not from an offset."""
        self.stamp: int | None = None

    def memo(self) -> Any:
        return [self.last_key, self.stamp]

    def recall(self, memo: Any) -> None:
        self.last_key, self.stamp = memo
        self.at = self.stamp or self.at

    def take(self, line: bytes, offset: int) -> None:
        record = decode(_LINE, line)
        if record.message is None or record.role not in ("user", "assistant"):
            if record.type != "turn_ended":
                self.events.append(UNKNOWN_RECORD)
            return
        content = record.message.content
        for block in [_Block("text", content)] if isinstance(content, str) else content:
            if block.type == "tool_use":
                self._take_call(block)
            elif block.text and record.role == "user":
                self._take_prompt(block.text)
            elif block.text and (reply := block.text.removesuffix(_HIDDEN_THOUGHT).strip()):
                self.say(self._key(reply), "assistant_text", reply)

    def _key(self, text: str) -> str:
        self.last_key = digest(self.last_key, sketch(text))
        return self.last_key

    def _take_prompt(self, text: str) -> None:
        context, tag, _ = text.partition("<user_query>")
        self.stamp = _seconds(inside(context, "timestamp")) or self.stamp
        self.at = self.stamp or self.at
        if words := inside(text, "user_query") if tag else "" if text.startswith("<") else text:
            self.say(self._key(words), "user_instruction", words)
        if context and context != words:
            self.events.append(Shown(context, self.at))

    def _take_call(self, block: _Block) -> None:
        tool, arguments = block.name, block.input
        match arguments:
            case {"server": str(server), "toolName": str(name)}:
                tool, arguments = f"mcp__{server.removeprefix('user-')}__{name}", arguments.get("arguments")
        key = self._key(readable(arguments))
        self.calls.start(key, self.at, key, tool, arguments, self.cwd)
        call = self.calls.close(key)
        # With no result to go by, a write is taken to have worked.
        if call.action == "write":
            self.calls.succeed(f"{key}:result", self.at, call, "")


def _named_folder(project: str, path: str) -> str | None:
    """The project folder's name cannot be decoded, but a path in the transcript can be checked against it."""
    words = re.findall(r"[A-Za-z0-9]+", os.path.basename(project))
    text = read_side_file(*os.path.split(path), limit=_SEARCHED_BYTES) or ""
    found = re.search('"(/' + r'[^A-Za-z0-9"\\]{1,40}'.join(words) + ')["/]', text) if words else None
    return found[1] if found else None


def _seconds(stamp: str) -> int | None:
    """From `Monday, Sep 14, 2026, 8:46 AM (UTC+9)`."""
    if not (parts := _STAMP.match(stamp)):
        return None
    try:
        local = datetime.strptime(f"{parts[1]} {parts[2]}", "%b %d, %Y, %I:%M %p").replace(tzinfo=UTC)
    except ValueError:
        return None
    ahead = int(parts[4] or 0) * 3600 + int(parts[5] or 0) * 60
    return int(local.timestamp()) + (ahead if parts[3] == "-" else -ahead)
