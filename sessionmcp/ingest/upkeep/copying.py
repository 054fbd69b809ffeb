"""Adding sessions from another index.db to ours, as a refresh would add them from transcripts."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from sessionmcp.model import Redacted
from sessionmcp.store.archive.appending import Appender, SessionRow, create_session, session_row, set_project
from sessionmcp.store.archive.erasing import clear_session
from sessionmcp.store.archive.new_messages import NewMessages, message_facts
from sessionmcp.store.archive.transfer import Original, copy_attachments
from sessionmcp.store.database import Database

_RUN_CHARACTERS = 2_000_000


class Copier:
    """Use within `transaction`. `label` cleans titles, paths and names. Messages must come clean."""

    def __init__(self, index: Database, other: Database, label: Callable[[str], Redacted]) -> None:
        self._index, self._other, self._label = index, other, label
        self._appender = Appender(index)
        self._unindexed = 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._index:
            yield
            self._appender.index()

    def copy(self, theirs: SessionRow, messages: Iterable[Original]) -> int:
        """Create or extend a session, and return how many messages were new."""
        ours = self._adopted(theirs)
        is_current = ours.machine is not None and theirs.messages >= ours.messages
        is_retitled = is_current or theirs.title_rank > ours.title_rank
        title = (theirs.title_rank, self._label(theirs.title)) if is_retitled else (0, "")
        added = self._appender.extend(ours, title=title)
        for run in self._runs(messages):
            added += self._appender.extend(session_row(self._index, ours.id) or ours, run)
        if copy_attachments(self._index, ours.number, self._other, theirs.number, self._label):
            self._appender.write_heading(ours.number)
        return added

    def _adopted(self, theirs: SessionRow) -> SessionRow:
        """Our row for the session, with the facts that it lacked."""
        db, label = self._index, self._label
        ours = session_row(db, theirs.id)
        if ours is None:
            parent_id, is_subagent, _ = theirs.id.partition("/")
            parent = None
            if is_subagent:
                parent = session_row(db, parent_id) or create_session(db, parent_id, theirs.agent, None)
            ours = create_session(db, theirs.id, theirs.agent, parent)
        elif ours.prompts_only and theirs.messages and not theirs.prompts_only:
            self._appender.index()
            clear_session(db, ours.number)
            ours = session_row(db, theirs.id) or ours
        if not ours.messages:
            ours = ours._replace(
                machine=theirs.machine, transcript=theirs.transcript, prompts_only=theirs.prompts_only
            )
        if not ours.project:
            ours = ours._replace(project=label(theirs.project))
            set_project(db, ours.root, ours.project)
        branches = dict.fromkeys([*ours.branches.splitlines(), *map(label, theirs.branches.splitlines())])
        return ours._replace(
            cwd=ours.cwd or label(theirs.cwd),
            branches="\n".join(branches),
            forked_from=ours.forked_from or theirs.forked_from,
            veil=ours.veil or theirs.veil,
        )

    def _runs(self, messages: Iterable[Original]) -> Iterator[NewMessages]:
        """A few megabytes at a time, so that the memory needed does not grow with a session."""
        facts, texts = [], []
        for key, kind, at, tool, action, link, text in messages:
            facts.append(message_facts(key, kind, at, self._label(tool), action, link))
            texts.append(Redacted(text))
            self._unindexed += len(text) + 100
            if self._unindexed >= _RUN_CHARACTERS:
                yield NewMessages(facts, texts)
                self._appender.index()
                facts, texts, self._unindexed = [], [], 0
        if facts:
            yield NewMessages(facts, texts)
