"""The vocabulary that every layer shares.

Records are NamedTuples and paths are strings throughout the package: `dataclasses` and
`pathlib` together take longer to import than a search takes to run.
"""

import time

from sessionmcp.light_typing import Literal, NamedTuple, NewType, get_args

Redacted = NewType("Redacted", str)
"""Text that has passed the redaction gate. Stores accept no other."""

Kind = Literal[
    "title", "user_instruction", "assistant_text", "compact_summary", "tool_call", "tool_result", "tool_error"
]
KINDS: tuple[Kind, ...] = get_args(Kind)

Action = Literal["", "run", "read", "write", "delegate", "ask", "plan", "other"]
"""What a tool does, whatever its agent calls it. Empty on messages that involve no tool."""
ACTIONS: tuple[Action, ...] = get_args(Action)

Agent = Literal["claude", "codex", "gemini", "copilot", "opencode", "cursor"]
AGENTS: tuple[Agent, ...] = get_args(Agent)

MARKER_OPEN, MARKER_CLOSE = "⟦SECRET:", "⟧"


class Moment(int):
    """Seconds since the epoch, shown in local time."""

    def day(self) -> str:
        return time.strftime("%Y-%m-%d", time.localtime(self))

    def minute(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self))

    def iso(self) -> str:
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(self))
        return f"{stamp[:-2]}:{stamp[-2:]}"


class Filter(NamedTuple):
    """What narrows a question. `until` is exclusive."""

    project: str | None = None
    kind: Kind | None = None
    since: Moment | None = None
    until: Moment | None = None
    branch: str | None = None
    session: str | None = None
    agent: Agent | None = None
    file: str | None = None
    keyword: str | None = None


class Excerpt(NamedTuple):
    """Readable text, and the ranges of it that matched."""

    text: str
    highlights: tuple[tuple[int, int], ...] = ()
