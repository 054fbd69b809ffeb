"""Gemini CLI's chats: lines of messages and edits, or in older versions one JSON document."""

import os
import re
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder
from msgspec.structs import replace

from sessionmcp.sources.calls import OpenCall
from sessionmcp.sources.decoding import UNDECODABLE, decode, seconds, sketch, why_undecodable
from sessionmcp.sources.events import GENERATED_TITLE, Event, SessionSeen, Shown, Skipped
from sessionmcp.sources.jsonl import UNKNOWN_RECORD, LineReader, read_document, read_lines
from sessionmcp.sources.locate import Transcript
from sessionmcp.sources.markup import inside
from sessionmcp.sources.side_files import read_side_file
from sessionmcp.sources.tools import readable


class _Response(Struct):
    response: Any = None


class _Part(Struct, rename="camel"):
    text: str | None = None
    thought: bool | None = None
    function_response: _Response | None = None


_Parts = str | _Part | list[str | _Part] | None


class _Call(Struct, rename="camel"):
    id: str = ""
    name: str = ""
    args: Any = None
    result: _Parts = None
    status: str | None = None
    display_name: str | None = None


class _Record(Struct, rename="camel"):
    """A header, a message or an edit."""

    session_id: str | None = None
    project_hash: str | None = None
    summary: str | None = None
    messages: list[Raw] = []
    id: str | None = None
    timestamp: str | None = None
    type: str | None = None
    content: _Parts = None
    tool_calls: list[_Call] | None = None
    update: "_Record | None" = field(default=None, name="$set")
    rewind_to: str | None = field(default=None, name="$rewindTo")


_RECORD = Decoder(_Record)
_INJECTED = (
    "<session_context>",
    "<hook_context>",
    "This is the Gemini CLI. We are setting up",
    "System: Please",
)
_SUMMARY_STARTS = ("<state_snapshot>", "<scratchpad>")
_SUMMARY_RECEIPT = "Got it. Thanks for the"
_FILES_START = "--- Content from referenced files ---"
_WORKSPACE = re.compile(r"Workspace Directories:\*\*\n +- (.+)|currently working in the directory: (.+)")
_SHELL_FOOTER = re.compile(r"(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*")
_SERVER = re.compile(r"\((\S+) MCP Server\)")


def read(transcript: Transcript, cursor: str | None) -> Iterator[Event]:
    if transcript.path.endswith(".json"):
        return read_document(transcript, _Chat(transcript))
    return read_lines(transcript, cursor, _Chat(transcript))


class _Chat(LineReader):
    def __init__(self, transcript: Transcript) -> None:
        folder, name = os.path.split(transcript.path)
        project, chats, below = f"{folder}/".rpartition("/chats/")
        self.parent = below.strip("/") if chats else ""
        """A subagent's file is in a folder named after its session."""
        self.cwd = (read_side_file(project or folder, ".project_root") or "").strip() or None
        self.project_hash: str | None = None
        super().__init__(transcript, None)
        self.session = self._session(name.partition(".json")[0])
        self.reported: set[str] = set()
        """Each change to a message writes all of it again."""
        self.last_text = ["", "", ""]
        """The id of the last message with text, the sketch of that text, and its key."""
        self.rewinds: dict[str, str] = {}
        """The point that each prompt after a rewind follows. The next one is under ""."""

    def memo(self) -> Any:
        return [self.last_text, self.rewinds]

    def recall(self, memo: Any) -> None:
        self.last_text, self.rewinds = memo
        self.reported.clear()

    def _session(self, own_id: str) -> SessionSeen:
        return SessionSeen(self.parent or own_id, own_id if self.parent else None, self.cwd)

    def take(self, line: bytes, offset: int) -> None:
        record = decode(_RECORD, line)
        if record.id:
            if record.type == "user" and "" in self.rewinds:
                self.rewinds[record.id] = self.rewinds.pop("")
            self._take_message(record, record.id, offset)
        elif record.rewind_to:
            self.rewinds[""] = self.rewinds.get(record.rewind_to, record.rewind_to)
        elif record.update or record.session_id:
            if record.session_id and not self.header:
                self.header.append(offset)
                self.project_hash = record.project_hash
                self.enter(self._session(record.session_id))
            record = record.update or record
            self.name(record.summary, GENERATED_TITLE)
            self._take_list(record.messages, offset)
        elif b'"$patch"' not in line[:20]:
            self.events.append(UNKNOWN_RECORD)

    def _take_list(self, messages: list[Raw], offset: int) -> None:
        """After a compaction or a rewind, the list repeats earlier messages, some under new ids."""
        is_repeat = any(self.last_text)
        for raw in messages:
            try:
                message = decode(_RECORD, raw)
                if not is_repeat or _text(message).startswith(_SUMMARY_STARTS):
                    self._take_message(
                        message, message.id or f"{self.project_hash}:{message.timestamp}", offset
                    )
            except UNDECODABLE as error:
                self.events.append(Skipped(why_undecodable(error)))

    def _take_message(self, message: _Record, message_id: str, offset: int) -> None:
        self.at = seconds(message.timestamp, self.at)
        text = _text(message)
        if text.startswith(_INJECTED):
            if workspace := _WORKSPACE.search(text):
                self._settle_in(workspace[1] or workspace[2], offset)
        elif text and message.type in ("user", "gemini"):
            self._take_text(message.type, message_id, text)
        for number, call in enumerate(message.tool_calls or ()):
            self._take_call(f"{message_id}:{call.id or number}", call, offset)

    def _take_text(self, author: str, message_id: str, text: str) -> None:
        last_id, last_sketch, key = self.last_text
        if last_id != message_id:
            key = message_id
        elif last_sketch != sketch(text):
            key = f"{message_id}:{sketch(text)}"
        self.last_text = [message_id, sketch(text), key]
        if not self._is_new(key) or text.startswith(_SUMMARY_RECEIPT):
            return
        if author == "gemini":
            self.say(key, "assistant_text", text)
        elif text.startswith(_SUMMARY_STARTS):
            self.say(key, "compact_summary", inside(text, "state_snapshot"))
        else:
            words, _, files = text.partition(_FILES_START)
            self.say(key, "user_instruction", words, follows=self.rewinds.get(message_id, message_id))
            if files:
                self.events.append(Shown(files, self.at))

    def _take_call(self, key: str, call: _Call, offset: int) -> None:
        is_done = call.status in ("success", "error") or (call.status is None and call.result is not None)
        if f"{key}:result" in self.reported:
            return
        if not self.cwd and isinstance(call.args, dict):
            self._settle_in(_folder_with_hash(call.args, self.project_hash), offset)
        server = _SERVER.search(call.display_name or "")
        tool = f"mcp_{server[1]}_{call.name}" if server and server[1] not in call.name else call.name
        self.calls.hold(call.id or key, tool, call.args, self.cwd)
        opened = self.calls.close(call.id or key)
        if self._is_new(key):
            self.calls.announce(key, self.at, opened)
        if is_done and self._is_new(f"{key}:result"):
            self._take_result(f"{key}:result", opened, call)

    def _take_result(self, key: str, opened: OpenCall, call: _Call) -> None:
        texts = []
        failed = call.status == "error"
        for part in _parts(call.result):
            response = part.function_response.response if part.function_response else part.text
            if isinstance(response, dict):
                failed = failed or "error" in response
                response = response.get("error") or response.get("output", response)
            texts.append(readable(response))
        output = "\n".join(texts)
        if failed:
            self.calls.fail(key, self.at, opened, output)
        elif opened.action == "run":
            self.calls.finish(key, self.at, opened, *_shell_output(output))
        else:
            self.calls.finish(key, self.at, opened, output)

    def _is_new(self, key: str) -> bool:
        is_new = key not in self.reported
        self.reported.add(key)
        return is_new

    def _settle_in(self, cwd: str | None, offset: int) -> None:
        if cwd and self.session and not self.cwd:
            self.cwd = cwd
            self.header.append(offset)
            self.enter(replace(self.session, cwd=cwd))


def _text(message: _Record) -> str:
    return "".join(part.text or "" for part in _parts(message.content) if not part.thought).strip()


def _parts(content: _Parts) -> list[_Part]:
    parts = content if isinstance(content, list) else [content]
    return [_Part(part) if isinstance(part, str) else part for part in parts if part]


def _folder_with_hash(arguments: dict[str, Any], project_hash: str | None) -> str | None:
    """Old chats name their project only by its SHA-256, which a parent of some path will match."""
    for path in arguments.values():
        while isinstance(path, str) and path.startswith("/") and 1 < len(path) < 1024:
            if sha256(path.encode()).hexdigest() == project_hash:
                return path
            path = path.rpartition("/")[0]
    return None


def _shell_output(report: str) -> tuple[str, int]:
    """The output and exit code in a report of `Name: value` lines."""
    report = inside(report, "untrusted_context") or report
    lines = report.split("\n")
    exit_code = 0
    while len(lines) > 1 and _SHELL_FOOTER.fullmatch(lines[-1]):
        name, _, value = lines[-1].partition(": ")
        if name == "Error" and value != "(none)":
            break
        if name == "Exit Code" and re.fullmatch(r"[0-9]{1,10}", value):
            exit_code = int(value)
        lines.pop()
    output = "\n".join(lines)
    if output.startswith("Command: "):
        output = output.partition("\nOutput: ")[2] or output
    output = output.removeprefix("Output: ")
    return "" if output == "(empty)" else output, exit_code
