"""What happened between a failure and the next success of the same call. It is reported, not judged."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from heapq import merge
from itertools import groupby

from sessionmcp.light_typing import Literal, NamedTuple
from sessionmcp.model import Filter, Moment
from sessionmcp.ops.sessions import retries
from sessionmcp.ops.sessions.commands_run import outcome
from sessionmcp.ops.sessions.work_done import project_path
from sessionmcp.sources.tools import NEXT_EDIT, REPLACED
from sessionmcp.store.archive import calls
from sessionmcp.store.archive.activity import family_of
from sessionmcp.store.archive.calls import Exchange, exchanges
from sessionmcp.store.archive.matching import Matcher
from sessionmcp.store.archive.messages import StoredMessage, abandoned_ranges, messages_by_id
from sessionmcp.store.archive.schema import LAST_POSITION, kind_of, session_of
from sessionmcp.store.archive.sessions import Session, sessions_by_number
from sessionmcp.store.database import Database
from sessionmcp.text.clip import head_and_tail
from sessionmcp.text.query import parse_query
from sessionmcp.text.shares import both_ends
from sessionmcp.text.shell import (
    Step,
    command_of,
    read_script,
)

_MOST_RETRIES, _MOST_SIMILAR, _MOST_STEPS_READ = 100, 10, 45
_STEP_CHARACTERS = 2000
_ANY_TIME = (0, 1 << 62)


StepKind = Literal["command", "edit", "prompt", "retry"]


class Change(NamedTuple):
    removed: str
    added: str


class FixStep(NamedTuple):
    kind: StepKind
    address: str
    position: int
    at: Moment
    text: str
    """A command, a prompt or the path of an edit."""
    changes: list[Change]
    failed: bool
    short_id_: str
    key_: int


class Fix(NamedTuple):
    status: Literal["fixed", "similar", "never", "unknown"]
    """`similar`: it never succeeded, but the same program or tool did with other arguments.
    `unknown`: it had not succeeded where the search stopped."""
    later_failures: int
    success: FixStep | None = None
    reworded: bool = False
    """The command that passed was not spelt as the one that failed."""
    steps: Sequence[FixStep] = ()
    steps_unread: int = 0
    """Of a very long stretch, only both ends are read."""


class FixFinder:
    """One for each question: neighbouring failures ask for the same messages."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._matcher = Matcher(db, Filter(), ["tool_call"])
        self.rewound = cache(partial(abandoned_ranges, db))
        self._sessions: dict[int, Session] = {}
        self._matches: dict[tuple[str, tuple[int, ...]], list[int]] = {}
        self._exchanges: dict[int, tuple[Exchange, str]] = {}

    def session(self, message: StoredMessage) -> Session:
        number = session_of(message.id_)
        if number not in self._sessions:
            self._sessions |= sessions_by_number(self._db, [number])
        return self._sessions[number]

    def fix_for(self, failed: StoredMessage) -> Fix:
        # Of `a && b`, both must pass, though they may do so apart.
        pending = set(retries.signature(failed))
        later = self._later_calls(
            failed, [retries.search_words(failed, step) for step in retries.signature(failed)]
        )
        failures = 0
        for call, ending in self._read(later[:_MOST_RETRIES]):
            if not retries.is_same_place(failed, call):
                continue
            if ending == "passed":
                pending = retries.unproved(pending, call)
                if not pending:
                    return self._solved(Fix("fixed", failures), failed, call)
            failures += ending == "failed" and retries.is_retry(failed, call)
        if len(later) > _MOST_RETRIES:
            return Fix("unknown", failures)
        if similar := self._similar_success(failed, pending):
            return self._solved(Fix("similar", failures), failed, similar)
        return Fix("never", failures)

    def _solved(self, fix: Fix, failed: StoredMessage, passed: StoredMessage) -> Fix:
        steps, unread = self._steps(failed, passed)
        reworded = failed.action == "run" and command_of(failed.text) != command_of(passed.text)
        return fix._replace(
            success=self._step(passed, "retry"), reworded=reworded, steps=steps, steps_unread=unread
        )

    def _similar_success(self, failed: StoredMessage, pending: set[Step]) -> StoredMessage | None:
        programs = {retries.program(failed, step) for step in pending}
        only_looks = failed.action == "run" and read_script(command_of(failed.text)).only_looks
        # That another file could be read says nothing about this one.
        if failed.action in ("read", "write") or (only_looks and programs != {("git", "add")}):
            return None
        later = self._later_calls(failed, [retries.search_words(failed, name) for name in programs])
        for call, ending in self._read(later[:_MOST_SIMILAR]):
            if ending == "passed" and all(retries.resembles(failed, step, call) for step in pending):
                return call
        return None

    def _later_calls(self, failed: StoredMessage, alternatives: list[str]) -> list[int]:
        """Calls with these words that follow, in the session or its subagents, in the order made."""
        own = session_of(failed.id_)
        family = tuple({own, *family_of(self._db, self.session(failed).root_, failed.at)})
        queries = [parse_query(words) for words in alternatives[:20]]
        ids: set[int] = set()
        for query in queries:
            if not query.clauses:
                for member in family:
                    first = failed.position if member == own else 1
                    ids.update(calls.call_ids(self._db, member, [failed.action], first=first))
                continue
            if (key := (query.match(), family)) not in self._matches:
                self._matches[key] = self._matcher.ids_within(query.match(), family)
            ids.update(self._matches[key])
        nearest = sorted(id for id in ids if id > failed.id_ and session_of(id) == own)[: _MOST_RETRIES + 1]
        timed = calls.times_of(self._db, [*nearest, *(id for id in ids if session_of(id) != own)])
        return _in_order(entry for entry in timed if session_of(entry[1]) == own or entry[0] >= failed.at)

    def _read(self, ids: list[int]) -> Iterator[tuple[StoredMessage, str]]:
        """Calls and how they went, a few at a time, as the first is usually the one."""
        start, size = 0, 3
        while batch := ids[start : start + size]:
            for exchange in exchanges(self._db, [id for id in batch if id not in self._exchanges]):
                self._exchanges[exchange.call.id_] = exchange, outcome(exchange)
            yield from ((self._exchanges[id][0].call, self._exchanges[id][1]) for id in batch)
            start, size = start + size, size * 3

    def _steps(self, failed: StoredMessage, passed: StoredMessage) -> tuple[list[FixStep], int]:
        ids = self._between(failed, passed)
        unread = max(0, len(ids) - _MOST_STEPS_READ)
        ids = both_ends(ids, _MOST_STEPS_READ)
        prompts = messages_by_id(self._db, [id for id in ids if kind_of(id) == "user_instruction"])
        steps = {id: self._step(prompt, "prompt") for id, prompt in prompts.items()}
        for call, ending in self._read([id for id in ids if id not in prompts]):
            if call.action == "write" and ending == "passed":
                steps[call.id_] = self._step(call, "edit")
            elif self._exchanges[call.id_][0].result is None:
                continue
            elif ending == "failed" and retries.is_retry(failed, call):
                steps[call.id_] = self._step(call, "retry", failed=True)
            elif call.action == "run" and not read_script(command_of(call.text)).only_looks:
                steps[call.id_] = self._step(call, "command", failed=ending == "failed")
        # A subagent's prompt is its task, which no person typed.
        found = [steps[id] for id in ids if id in steps]
        return [step for step in found if step.kind != "prompt" or "/" not in step.address], unread

    def _between(self, failed: StoredMessage, passed: StoredMessage) -> list[int]:
        root, start, end = self.session(failed).root_, session_of(failed.id_), session_of(passed.id_)
        # What its siblings did meanwhile is no part of a fix that one subagent made alone.
        others = [] if start == end != root else family_of(self._db, root, failed.at, passed.at)
        timed = []
        for member in sorted({start, end, *others}):
            first, since = (failed.position + 1, _ANY_TIME[0]) if member == start else (1, failed.at)
            last, until = (passed.position - 1, _ANY_TIME[1]) if member == end else (LAST_POSITION, passed.at)
            timed += calls.doings(self._db, member, since, until, first, last)
        return _in_order(timed)

    def _step(self, message: StoredMessage, kind: StepKind, failed: bool = False) -> FixStep:
        session = self.session(message)
        text = command_of(message.text) if message.action == "run" else message.text
        changes = []
        if message.action == "write":
            text, _, edits = text.partition("\n")
            text = project_path(session, text) or text
            changes = [_change(edit) for edit in edits.split(NEXT_EDIT)[:20] if edit]
        place = session.session_id, message.position, message.at
        return FixStep(kind, *place, _clipped(text), changes, failed, session.short_id_, message.key_)


def _change(edit: str) -> Change:
    """An edit without the lines that stay, which only say where it goes."""
    after, _, before = (part.splitlines() for part in edit.partition(REPLACED))
    staying = set(before) & set(after) if set(before) != set(after) else set()
    removed, added = ("\n".join(line for line in lines if line not in staying) for lines in (before, after))
    return Change(_clipped(removed), _clipped(added))


def _clipped(text: str) -> str:
    return head_and_tail(text, _STEP_CHARACTERS)


def _in_order(timed: Iterable[tuple[int, int]]) -> list[int]:
    """By time between sessions, and by position within one, since clocks step back."""
    by_session = [list(group) for _, group in groupby(timed, lambda entry: session_of(entry[1]))]
    return [id for _, id in merge(*by_session)]
