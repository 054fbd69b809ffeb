"""Codex CLI's rollout files."""

import os
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder
from msgspec.structs import replace

from sessionmcp.sources.codex.tools import (
    SCRIPT_TOOLS,
    CompletedItem,
    output_text,
    take_output,
    take_scripted,
)
from sessionmcp.sources.decoding import ANYTHING, Part, decode, decode_or, digest, seconds, sketch, text_of
from sessionmcp.sources.events import Event, SessionSeen, Shown
from sessionmcp.sources.jsonl import UNKNOWN_RECORD, LineReader, read_lines
from sessionmcp.sources.locate import Transcript
from sessionmcp.sources.markup import inside
from sessionmcp.sources.tools import first_text, readable


class _Line(Struct):
    type: str = ""
    timestamp: str | float | None = None
    payload: Raw = Raw()
    record_type: str | None = None


class _Git(Struct):
    branch: str | None = None


class _Meta(Struct):
    id: str
    cwd: str | None = None
    git: _Git | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    source: Any = None


class _Item(Struct):
    type: str = ""
    role: str | None = None
    content: str | list[Part] | None = None
    name: str = ""
    namespace: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None


class _Event(Struct):
    type: str = ""
    message: Any = None
    turn_id: str | None = None
    num_turns: int = 0
    item: Raw = Raw()


_LINE, _META, _ITEM, _EVENT = Decoder(_Line), Decoder(_Meta), Decoder(_Item), Decoder(_Event)
_COMPLETED = Decoder(CompletedItem)
_NOISE = frozenset({"turn_context", "inter_agent_communication", "world_state", "session_state"})
_QUIET_ITEMS = (
    "reasoning",
    "additional_tools",
    "ghost_snapshot",
    "compaction",
    "tool_search_",
    "image_generation",
    "agent_message",
)
_INJECTED = ("<", "# AGENTS.md", "Warning: ", "Another language model started")
_REMEMBERED_TURNS = 32


def read(transcript: Transcript, cursor: str | None) -> Iterator[Event]:
    return read_lines(transcript, cursor, _Rollout(transcript))


class _Rollout(LineReader):
    def __init__(self, transcript: Transcript) -> None:
        super().__init__(
            transcript, SessionSeen(os.path.basename(transcript.path).partition(".jsonl")[0][-36:])
        )
        self.last_key = digest(os.path.basename(transcript.path))
        """Records have no ids and a fork restamps its copy, so each key derives from the one before."""
        self.last_prompt = ""
        self.turns: list[str] = []
        """The point that each recent prompt follows, for a rollback to return to."""
        self.rolled_back_to = ""
        self.is_script_told = False
        """Whether completed items have said what the running script did."""

    def memo(self) -> Any:
        return [self.last_key, self.last_prompt, self.turns, self.rolled_back_to, self.is_script_told]

    def recall(self, memo: Any) -> None:
        self.last_key, self.last_prompt, self.turns, self.rolled_back_to, self.is_script_told = memo

    def take(self, line: bytes, offset: int) -> None:
        record = decode(_LINE, line)
        self.at = seconds(record.timestamp, self.at)
        if not record.payload:
            # Until September 2025, lines had no envelope.
            if record.type:
                self._take_item(decode(_ITEM, line), offset)
            elif not record.record_type:
                self._take_meta(decode(_META, line), offset)
        elif record.type == "response_item":
            self._take_item(decode(_ITEM, record.payload), offset)
        elif record.type == "event_msg":
            self._take_event(decode(_EVENT, record.payload))
        elif record.type == "session_meta":
            self._take_meta(decode(_META, record.payload), offset)
        elif record.type == "compacted":
            summary = readable(decode(_EVENT, record.payload).message)
            if summary.startswith("Another language model started"):
                summary = summary.partition("\n")[2]
            self.say(self._key(summary), "compact_summary", summary)
        elif record.type not in _NOISE:
            self.events.append(UNKNOWN_RECORD)

    def cwd(self) -> str | None:
        return self.session.cwd if self.session else None

    def _key(self, text: str) -> str:
        self.last_key, self.last_prompt = digest(self.last_key, sketch(text)), ""
        return self.last_key

    def _take_meta(self, meta: _Meta, offset: int) -> None:
        """A fork's file goes on to replay its parent's, header included."""
        self.last_key = digest(meta.id)
        if not self.header:
            self.header.append(offset)
            branch = meta.git.branch if meta.git else None
            if parent := _parent_thread(meta):
                self.enter(SessionSeen(parent, meta.id, meta.cwd, branch))
            else:
                self.enter(SessionSeen(meta.id, None, meta.cwd, branch, meta.forked_from_id))

    def _take_event(self, event: _Event) -> None:
        if event.type == "user_message":
            self._take_prompt(readable(event.message), "event")
        elif event.type == "item_completed":
            item = decode_or(_COMPLETED, event.item, CompletedItem())
            if item.type == "UserMessage":
                self._take_prompt(text_of(item.content), "event")
            elif item.is_from_script():
                self.is_script_told = True
                take_scripted(self.calls, self._key(item.id), self.at, item, self.cwd())
        elif event.type in ("task_started", "turn_started") and len(event.turn_id or "") > 30:
            # A turn's UUID survives a fork that leaves out earlier turns. Older turn ids only count up.
            self.last_key = digest(event.turn_id)
        elif event.type == "thread_rolled_back" and 0 < event.num_turns <= len(self.turns):
            self.rolled_back_to = self.turns[-event.num_turns]
            del self.turns[-event.num_turns :]

    def _take_prompt(self, text: str, form: str) -> None:
        """A prompt is recorded as an item and as an event, in either order. The first one counts."""
        before, heading, request = text.partition("## My request for Codex:")
        words = (request if heading else text).strip()
        twin_form, _, twin = self.last_prompt.partition(" ")
        if twin == sketch(words) and twin_form != form:
            self.last_prompt = ""
        elif words:
            key = self._key(words)
            self.turns = [*self.turns[-_REMEMBERED_TURNS:], self.rolled_back_to or key]
            self.last_prompt, self.rolled_back_to = f"{form} {sketch(words)}", ""
            self.say(key, "user_instruction", words, follows=self.turns[-1])
            if heading:
                self.events.append(Shown(before, self.at))

    def _take_item(self, item: _Item, offset: int) -> None:
        if item.type == "message":
            if item.role == "assistant":
                text = text_of(item.content)
                self.say(self._key(text), "assistant_text", text)
            elif item.role == "user":
                self._take_user_item(item, offset)
        elif item.type.startswith(_QUIET_ITEMS):
            return
        elif item.type.endswith("_call"):
            self._take_call(item, offset)
        elif item.type.endswith("_call_output"):
            self._take_output(item)
        else:
            self.events.append(UNKNOWN_RECORD)

    def _take_user_item(self, item: _Item, offset: int) -> None:
        texts = (
            [item.content]
            if isinstance(item.content, str)
            else [part.text or "" for part in item.content or ()]
        )
        for text in texts:
            if text.startswith(_INJECTED):
                if self.session and not self.session.cwd and (cwd := inside(text, "cwd")):
                    self.header.append(offset)
                    self.enter(replace(self.session, cwd=cwd))
                self.events.append(Shown(text, self.at))
        self._take_prompt("\n".join(text for text in texts if not text.startswith(_INJECTED)), "item")

    def _take_call(self, item: _Item, offset: int) -> None:
        tool = item.name or item.type.removesuffix("_call")
        if item.namespace:
            tool = f"{item.namespace.removesuffix('__')}__{tool}" if "mcp" in item.namespace else tool
        arguments = item.arguments or item.input or item.action
        if isinstance(item.arguments, str):
            arguments = decode_or(ANYTHING, item.arguments, item.arguments)
        key = self._key(item.call_id or tool)
        call = self.calls.hold(item.call_id or key, tool, arguments, self.cwd(), offset)
        if tool in SCRIPT_TOOLS:
            self.is_script_told = False
        else:
            self.calls.announce(key, self.at, call)
        if not item.call_id:
            self.calls.close(key)

    def _take_output(self, item: _Item) -> None:
        call, output = self.calls.close(item.call_id or ""), output_text(item.output)
        if call.tool in SCRIPT_TOOLS:
            if self.is_script_told and not output.startswith("Script failed"):
                return
            self.calls.announce(self._key(call.tool), self.at, call)
        take_output(self.calls, self._key(call.id), self.at, call, output)


def _parent_thread(meta: _Meta) -> str | None:
    spawn = meta.source
    for name in ("subagent", "thread_spawn"):
        spawn = spawn.get(name) if isinstance(spawn, dict) else None
    return meta.parent_thread_id or (
        first_text(spawn, ("parent_thread_id",)) if isinstance(spawn, dict) else None
    )
