"""The reader of a Claude Code session or subagent."""

import os
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.json import Decoder
from msgspec.structs import replace

from sessionmcp.sources.claude.attachments import ATTACHMENT, shown_by
from sessionmcp.sources.claude.identity import Identity
from sessionmcp.sources.claude.prompts import summary_words, typed_words
from sessionmcp.sources.claude.queue import Queue
from sessionmcp.sources.claude.records import NOISE, Block, Origin, Record, Typed
from sessionmcp.sources.claude.results import take_result
from sessionmcp.sources.decoding import TEXT, decode, decode_or, seconds, text_of
from sessionmcp.sources.events import (
    CHOSEN_TITLE,
    GENERATED_TITLE,
    SUMMARY_TITLE,
    Event,
    Message,
    PullRequest,
    SessionSeen,
    Shown,
    Skipped,
)
from sessionmcp.sources.jsonl import UNKNOWN_RECORD, LineReader, read_lines
from sessionmcp.sources.locate import Transcript
from sessionmcp.sources.markup import inside
from sessionmcp.sources.side_files import side_file_field

_RECORD = Decoder(Record)
_TYPED = Decoder(Typed)
_CONVERSATION = frozenset({"user", "assistant", "attachment", "system"})
_NO_REPLY = ("", "(no content)", "No response requested.")
_TYPED_COMMAND = "typed:"
_PROGRESS = b'"type":"progress","data":'
_BULKY_NOISE = (b'{"type":"file-history-', b'{"type":"api-request')


def read(transcript: Transcript, cursor: str | None) -> Iterator[Event]:
    return read_lines(transcript, cursor, ClaudeReader(transcript))


class ClaudeReader(LineReader):
    def __init__(self, transcript: Transcript) -> None:
        self.identity = identity = Identity(transcript.path)
        named = SessionSeen(identity.id, identity.subagent) if identity.is_named_by_path else None
        super().__init__(transcript, named)
        self.path = transcript.path
        self.queue = Queue()
        self.is_warmup = False
        self.last_place: object = None

    def open_lines(self) -> list[int]:
        return [*super().open_lines(), *self.queue.prompts]

    def memo(self) -> Any:
        return [list(self.queue.states.items()), self.identity.sidechains]

    def recall(self, memo: Any) -> None:
        states, self.identity.sidechains = memo
        self.queue.restore(dict(states))
        self.last_place = None
        if self.session and not self.identity.subagent:
            self.session = SessionSeen(self.identity.id, None, self.identity.cwd)

    def take(self, line: bytes, offset: int) -> None:
        # Before a second brace, a match can only be the record's own type.
        if line.endswith(_PROGRESS, 0, line.find(b"{", 1)) or line.startswith(_BULKY_NOISE):
            return
        try:
            record = decode(_RECORD, line)
        except msgspec.ValidationError:
            kind = decode(_TYPED, line).type
            if kind in _CONVERSATION:
                raise
            record = Record(type=kind)
        kind = record.type
        if self.is_warmup or kind in NOISE:
            return
        self.at = seconds(record.timestamp, self.at)
        if kind not in _CONVERSATION:
            self._take_state(record, offset)
            return
        place = record.git_branch, record.request_session_id or record.session_id, record.is_sidechain
        if place != self.last_place:
            self._locate(record, offset, place)
            if self.is_warmup:
                return
        key = record.uuid or f"{self.identity.id}:{self.identity.subagent or ''}:{offset}"
        if kind == "assistant":
            self._take_reply(record, key, offset)
        elif kind == "user":
            self._take_user(record, key, offset)
        elif kind == "attachment":
            self._take_attachment(record, key)
        else:
            self._take_system(record, key)

    def _locate(self, record: Record, offset: int, place: object) -> None:
        identity = self.identity
        is_first, had_cwd = not self.header, identity.cwd
        session = identity.session_of(record)
        # Chains within a main file interleave, so each of their records has to be placed.
        is_settled = identity.cwd and session.subagent == identity.subagent
        self.last_place = place if is_settled else None
        if is_first or identity.cwd != had_cwd:
            self.header.append(offset)
        if is_first and identity.subagent and record.message and text_of(record.message.content) == "Warmup":
            self.is_warmup = True
            return
        self.enter(session)
        if is_first and identity.subagent:
            self.name(_description(self.path), GENERATED_TITLE)
        elif session.subagent and not identity.subagent and not record.parent_uuid and record.message:
            self.name(self._description_in_call(text_of(record.message.content)), GENERATED_TITLE)

    def _description_in_call(self, prompt: str) -> str | None:
        for call in self.calls.open.values():
            for part in call.parts:
                description, _, task = part.text.partition("\n")
                if part.action == "delegate" and task == prompt.strip():
                    return description
        return None

    def _take_reply(self, record: Record, key: str, offset: int) -> None:
        if self.queue.prompts and not record.is_sidechain:
            self.events += self.queue.replied()
        if record.is_api_error_message:
            return
        for number, block in enumerate(self._blocks(record)):
            block_key = f"{key}:{number}" if number else key
            if block.type == "tool_use":
                self.calls.start(block_key, self.at, block.id, block.name, block.input, record.cwd, offset)
            elif block.text and (text := block.text.strip()) not in _NO_REPLY:
                self.events.append(Message(block_key, "assistant_text", text, self.at))

    def _take_user(self, record: Record, key: str, offset: int) -> None:
        texts = []
        results = 0
        for block in self._blocks(record):
            if block.type == "tool_result":
                block_key = f"{key}:{results}" if results else key
                take_result(self.calls, block_key, self.at, block, record, self.identity.side_folder)
                results += 1
            elif block.text:
                texts.append(block.text)
        if texts:
            self._take_texts(record, f"{key}:{results}" if results else key, texts, offset)

    def _blocks(self, record: Record) -> list[Block]:
        if record.message is None or record.message.content is None:
            self.events.append(Skipped("unexpected shape"))
            return []
        content = record.message.content
        return [Block(content)] if isinstance(content, str) else content

    def _take_texts(self, record: Record, key: str, texts: list[str], offset: int) -> None:
        text, at = "\n".join(texts), self.at
        if record.is_compact_summary:
            self.events.append(Message(key, "compact_summary", summary_words(text), at))
        elif text.startswith("<task-notification>"):
            self._take_notification(key, text)
        elif record.is_meta or not (_is_human(record.origin) or record.is_sidechain):
            self.events.append(Shown(text, at))
        elif text.startswith("<bash-input>"):
            command = {"command": inside(text, "bash-input")}
            self.calls.start(key, at, _TYPED_COMMAND + key, "Bash", command, record.cwd, offset)
        elif text.startswith(("<bash-stdout>", "<bash-stderr>")):
            output = f"{inside(text, 'bash-stdout')}\n{inside(text, 'bash-stderr')}".strip()
            typed = [call_id for call_id in self.calls.open if call_id.startswith(_TYPED_COMMAND)]
            self.calls.succeed(key, at, self.calls.close(typed[-1] if typed else ""), output)
        elif record.plan_content:
            self.events.append(
                Message(key, "tool_call", record.plan_content, at, "ExitPlanMode", "plan", key)
            )
            self.name(record.plan_content.strip().partition("\n")[0].lstrip("# "), SUMMARY_TITLE)
        else:
            words = "\n".join(filter(None, map(typed_words, texts)))
            if len(words) < len(text.strip()):
                self.events.append(Shown(text, at))
            if record.prompt_source != "system" or record.is_sidechain:
                self._add_prompt(key, words, "" if record.is_sidechain else record.parent_uuid or "")

    def _add_prompt(self, key: str, words: str, follows: str = "") -> None:
        if words:
            prompt = Message(key, "user_instruction", words, self.at, follows=follows)
            is_main = self.session and not self.session.subagent and not self.is_replaying
            self.events += self.queue.deliver(prompt) if is_main else [prompt]

    def _take_notification(self, key: str, text: str) -> None:
        if report := inside(text, "result"):
            call_id = inside(text.partition("<result>")[0], "tool-use-id")
            self.events.append(Message(key, "tool_result", report, self.at, "Agent", "delegate", call_id))

    def _take_attachment(self, record: Record, key: str) -> None:
        attachment = decode(ATTACHMENT, record.attachment or b"null")
        if attachment.type != "queued_command":
            self.events += [shown for shown in shown_by(attachment, record.attachment, self.at) if shown.text]
        elif (text := text_of(attachment.prompt)).startswith("<task-notification>"):
            self._take_notification(key, text)
        elif (
            attachment.command_mode in ("prompt", None)
            and _is_human(attachment.origin)
            and not attachment.is_meta
        ):
            self._add_prompt(key, typed_words(text))

    def _take_system(self, record: Record, key: str) -> None:
        if record.subtype == "local_command":
            self._add_prompt(
                key, typed_words(_content(record)) if "<command-name>" in _content(record) else ""
            )
        elif record.subtype == "away_summary" and (recap := _content(record)):
            recap = recap.removesuffix("(disable recaps in /config)").strip()
            self.events.append(Message(key, "assistant_text", recap, self.at))

    def _take_state(self, record: Record, offset: int) -> None:
        kind = record.type
        if kind == "queue-operation":
            words = typed_words(_content(record))
            if record.operation == "enqueue":
                key = f"{self.identity.id}:queued:{record.timestamp or offset}:{len(words)}"
                # A command is recorded anew in its tags, and JSON comes from another agent.
                text = "" if words.startswith(("/", '{"')) else words
                self.queue.add(offset, Message(key, "user_instruction", text, self.at))
            else:
                self.queue.leave(record.operation, words)
            return
        if kind not in ("custom-title", "ai-title", "summary", "pr-link"):
            self.events.append(UNKNOWN_RECORD)
        elif self.session:
            if not self.identity.subagent:
                self.enter(replace(self.session, subagent=None))
            self.name(record.custom_title, CHOSEN_TITLE)
            self.name(record.ai_title, GENERATED_TITLE)
            self.name(record.summary, SUMMARY_TITLE, record.leaf_uuid or "")
            if record.pr_url:
                self.events.append(PullRequest(record.pr_url))


def _is_human(origin: Origin | str | None) -> bool:
    return (origin.kind if isinstance(origin, Origin) else origin) in ("human", None)


def _content(record: Record) -> str:
    return text_of(decode_or(TEXT, record.content, None))


def _description(path: str) -> str | None:
    folder, name = os.path.split(path)
    return side_file_field(folder, f"{name.removesuffix('.jsonl')}.meta.json", "description")
