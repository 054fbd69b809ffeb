"""GitHub Copilot CLI's event logs."""

import os
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from sessionmcp.sources.calls import without_line_numbers
from sessionmcp.sources.decoding import decode, seconds
from sessionmcp.sources.events import GENERATED_TITLE, Event, SessionSeen
from sessionmcp.sources.jsonl import UNKNOWN_RECORD, LineReader, read_lines
from sessionmcp.sources.locate import Transcript


class _Line(Struct, rename="camel"):
    type: str = ""
    data: Raw = Raw()
    id: str | None = None
    timestamp: str | float | None = None
    agent_id: str | None = None


class _Context(Struct):
    cwd: str | None = None
    branch: str | None = None


class _Request(Struct, rename="camel"):
    tool_call_id: str = ""
    name: str = ""
    arguments: Any = None


class _Outcome(Struct):
    content: str | None = None
    message: str | None = None
    code: str | None = None


class _Data(Struct, rename="camel"):
    session_id: str | None = None
    context: _Context | None = None
    title: str | None = None
    content: str | None = None
    source: str | None = None
    summary_content: str | None = None
    tool_requests: list[_Request] | None = None
    tool_call_id: str = ""
    parent_tool_call_id: str | None = None
    tool_name: str = ""
    arguments: Any = None
    success: bool | None = None
    result: _Outcome | str | None = None
    error: _Outcome | str | None = None


_LINE, _DATA = Decoder(_Line), Decoder(_Data)
_READ = frozenset(
    {
        "session.start",
        "session.title_changed",
        "session.compaction_complete",
        "subagent.started",
        "user.message",
        "assistant.message",
        "tool.execution_start",
        "tool.execution_complete",
    }
)
_NOISE = (
    "session.",
    "assistant.",
    "system.",
    "subagent.",
    "tool.",
    "hook.",
    "permission.",
    "skill.",
    "abort",
)
_EXIT_NOTE = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>")


def read(transcript: Transcript, cursor: str | None) -> Iterator[Event]:
    folder, name = os.path.split(transcript.path)
    session_id = os.path.basename(folder) if name == "events.jsonl" else name.removesuffix(".jsonl")
    return read_lines(transcript, cursor, _EventLog(transcript, SessionSeen(session_id)))


class _EventLog(LineReader):
    def __init__(self, transcript: Transcript, session: SessionSeen) -> None:
        super().__init__(transcript, session)
        self.main = session

    def recall(self, memo: Any) -> None:
        self.session = self.main

    def take(self, line: bytes, offset: int) -> None:
        record = decode(_LINE, line)
        kind = record.type
        if kind not in _READ:
            if not kind.startswith(_NOISE):
                self.events.append(UNKNOWN_RECORD)
            return
        data = decode(_DATA, record.data or b"{}")
        self.at = seconds(record.timestamp, self.at)
        if kind == "session.start" and not self.header:
            self.header.append(offset)
            context = data.context or _Context()
            self.main = SessionSeen(data.session_id or self.main.id, None, context.cwd, context.branch)
        self.enter(replace(self.main, subagent=record.agent_id or data.parent_tool_call_id))
        key = f"{self.main.id}:{record.id or offset}"
        if kind == "user.message":
            # Skills and other injected text name their source. So does a subagent's task.
            if data.source in (None, "user") or record.agent_id:
                self.say(key, "user_instruction", data.content)
        elif kind == "assistant.message":
            self.say(key, "assistant_text", data.content)
            for request in data.tool_requests or ():
                self._take_call(request.tool_call_id, request.name, request.arguments, offset)
        elif kind == "tool.execution_start":
            self._take_call(data.tool_call_id, data.tool_name, data.arguments, offset)
        elif kind == "tool.execution_complete":
            self._take_result(key, data)
        elif kind == "session.compaction_complete":
            self.say(key, "compact_summary", data.summary_content)
        elif kind == "subagent.started":
            call = self.calls.open.get(data.tool_call_id)
            if record.agent_id and call and call.action == "delegate":
                self.name(call.parts[0].text.partition("\n")[0], GENERATED_TITLE)
        else:
            self.name(data.title, GENERATED_TITLE)

    def _take_call(self, call_id: str, tool: str, arguments: Any, offset: int) -> None:
        """A call is recorded when the model asks for it, and again when it starts."""
        if call_id not in self.calls.open:
            self.calls.start(
                f"{self.main.id}:{call_id}", self.at, call_id, tool, arguments, self.main.cwd, offset
            )

    def _take_result(self, key: str, data: _Data) -> None:
        call = self.calls.close(data.tool_call_id)
        outcome = data.error or data.result
        if not isinstance(outcome, _Outcome):
            outcome = _Outcome(outcome)
        output = outcome.message or outcome.content or ""
        if outcome.code in ("rejected", "denied") or output.startswith("The user rejected"):
            self.calls.answer(key, self.at, output.partition("eedback: ")[2])
        elif data.success is False:
            self.calls.fail(key, self.at, call, output)
        elif call.action == "read":
            self.calls.succeed(key, self.at, call, without_line_numbers(output))
        else:
            body, _, last_line = output.rpartition("\n")
            note = _EXIT_NOTE.fullmatch(last_line)
            self.calls.finish(key, self.at, call, body if note else output, int(note[1]) if note else 0)
