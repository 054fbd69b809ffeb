"""A session in brief. Every line is quoted from the archive or computed from it."""

import re

from sessionmcp.config import Settings
from sessionmcp.errors import SessionMcpError
from sessionmcp.light_typing import NamedTuple
from sessionmcp.model import Filter, Moment
from sessionmcp.ops.sessions.work_done import CommandRuns, Commands, Commit, project_files
from sessionmcp.store.archive import activity
from sessionmcp.store.archive.calls import call_ids
from sessionmcp.store.archive.messages import (
    StoredMessage,
    abandoned_ranges,
    messages_by_id,
    session_messages,
)
from sessionmcp.store.archive.schema import open_archive, position_of
from sessionmcp.store.archive.sessions import (
    Session,
    current_project,
    find_session,
    sessions_by_number,
    subagents_of,
)
from sessionmcp.store.archive.summaries import ModelSummary, summary_of
from sessionmcp.store.database import Database
from sessionmcp.text.clip import one_line
from sessionmcp.text.shares import both_ends

_TASK_LIST_REACH = 5000


class Reach(NamedTuple):
    """How much is read of each thing, so that a huge session costs no more than a long one."""

    prompts: int
    commands: int
    commits: int
    subagents: int


BRIEF, USUAL, WHOLE = Reach(6, 0, 0, 0), Reach(120, 200, 60, 20), Reach(*[1 << 24] * 4)


class Quote(NamedTuple):
    position: int
    at: Moment
    text: str
    abandoned: bool = False
    """Part of a turn that was rewound."""


class Subagent(NamedTuple):
    session_id: str
    short_id_: str
    title: str
    messages: int
    active_seconds: int
    report: str
    """The start of its last reply."""


class Ending(NamedTuple):
    """Where things were left."""

    last_prompt: Quote | None
    last_reply: Quote | None
    unanswered_question: Quote | None
    open_tasks: list[str]


class Digest(NamedTuple):
    session: Session
    model_written: ModelSummary | None
    prompts: list[Quote]
    """In order. Of very many, the first and the last."""
    files_changed: list[str]
    """The latest edits first."""
    scratch_files: int
    commands: list[CommandRuns]
    commands_from: int
    """The position from which commands were read."""
    commits: list[Commit]
    earlier_commits: bool
    pull_requests: list[str]
    subagents: list[Subagent]
    left_off: Ending


def digest(settings: Settings, session_id: str, whole: bool = False) -> Digest:
    with open_archive(settings) as db:
        return digest_of(db, find_session(db, session_id), WHOLE if whole else USUAL)


def last_work(
    settings: Settings, folder: str, session_id: str | None = None, exclude: str | None = None
) -> Digest | None:
    """Enough for a brief on one session, or else on the latest in the project that `folder` is in."""
    with open_archive(settings) as db:
        if session_id:
            try:
                session = find_session(db, session_id)
            except SessionMcpError:
                return None
            return digest_of(db, session, BRIEF) if session.messages else None
        project = current_project(db, folder)
        for number in activity.worked_sessions(db, Filter(project=project)) if project else ():
            session = sessions_by_number(db, [number])[number]
            if session.session_id != exclude and session.project_path == project:
                return digest_of(db, session, BRIEF)
    return None


def digest_of(db: Database, session: Session, reach: Reach = USUAL) -> Digest:
    number = session.number_
    agents = subagents_of(db, number)
    family = {member.number_: member for member in (session, *agents)}
    rewound = abandoned_ranges(db, number)
    prompt_ids = activity.message_ids(db, number, ["user_instruction"])
    commands = Commands([], 1, [], False, [])
    if reach.commits:
        # The brief does without: loading this would add a tenth to the time that a session waits for it.
        from sessionmcp.ops.sessions.commands_run import read_commands

        commands = read_commands(db, family, number, reach.commands, reach.commits)
    changed = _changed_files(db, session, list(family))
    files = project_files(session, changed)
    links = [*activity.linked_pull_requests(db, list(family)), *commands.pull_requests]
    return Digest(
        session=session,
        model_written=summary_of(db, number),
        prompts=quotes(db, both_ends(prompt_ids, reach.prompts), rewound),
        files_changed=files,
        scratch_files=sum(not project_files(session, [path]) for path in changed),
        commands=commands.notable,
        commands_from=commands.read_from,
        commits=commands.commits,
        earlier_commits=commands.earlier_commits,
        pull_requests=list(dict.fromkeys(links)),
        subagents=[_subagent(db, agent) for agent in agents[max(0, len(agents) - reach.subagents) :]],
        left_off=_ending(db, session, prompt_ids, rewound),
    )


def quotes(db: Database, ids: list[int], rewound: list[range]) -> list[Quote]:
    messages = messages_by_id(db, ids)
    return [_quote(messages[id])._replace(abandoned=_is_within(position_of(id), rewound)) for id in ids]


def _quote(message: StoredMessage) -> Quote:
    return Quote(message.position, message.at, message.text)


def _is_within(position: int, spans: list[range]) -> bool:
    return any(position in span for span in spans)


def _changed_files(db: Database, session: Session, family: list[int]) -> list[str]:
    changed = dict.fromkeys(activity.changed_files(db, family))
    ids = call_ids(db, session.number_, ["write"], limit=30, newest_first=True)
    edits = messages_by_id(db, ids)
    latest = [edits[id].text.partition("\n")[0] for id in ids]
    return list(dict.fromkeys([*(path for path in latest if path in changed), *changed]))


def _subagent(db: Database, agent: Session) -> Subagent:
    replies = session_messages(db, agent.number_, kinds=["assistant_text"], limit=1, newest_first=True)
    report = one_line(replies[0].text, 200) if replies else ""
    facts = agent.title, agent.messages, agent.active_seconds
    return Subagent(agent.session_id, agent.short_id_, *facts, report)


def _ending(db: Database, session: Session, prompt_ids: list[int], rewound: list[range]) -> Ending:
    # A rewound stretch always ends at a prompt, so the last prompt is never in one.
    prompt = next(iter(quotes(db, prompt_ids[-1:], rewound)), None)
    reply = _last_reply(db, session, rewound)
    question = _open_question(db, session, prompt.position if prompt else 0, reply)
    return Ending(prompt, reply, question, _open_tasks(db, session, rewound))


def _last_reply(db: Database, session: Session, rewound: list[range]) -> Quote | None:
    last = session.messages
    while replies := session_messages(
        db, session.number_, last=last, kinds=["assistant_text"], limit=1, newest_first=True
    ):
        starts = [span.start for span in rewound if replies[0].position in span]
        if not starts:
            return _quote(replies[0])
        last = min(starts)
    return None


def _open_question(db: Database, session: Session, asked: int, reply: Quote | None) -> Quote | None:
    """A question that the session ends on, put through a tool or at the end of a reply."""
    last = session_messages(db, session.number_, first=asked + 1, limit=1, newest_first=True)
    if last and last[0].kind == "tool_call" and last[0].action in ("ask", "plan"):
        message = last[0]
        questions = "\n".join(re.findall(r"(?m)^question: (.+)", message.text))
        return _quote(message)._replace(
            text=questions if message.action == "ask" and questions else message.text
        )
    if not last or not reply or last[0].position != reply.position:
        return None
    end = reply.text[-2000:]
    # A question may be followed by its choices, but not by more prose or by code.
    for line in reversed(end.splitlines() if "?" in end or "？" in end else []):
        if re.search(r"[?？][*_)\"”]*(?:\s|$)|？", re.sub(r"`[^`]*`", "", line)):
            return reply._replace(text=line.strip())
        if line.strip() and not re.match(r"\s*(?:[-*•]|\w{1,2}[.)]) ", line):
            break
    return None


def _open_tasks(db: Database, session: Session, rewound: list[range]) -> list[str]:
    id = activity.last_task_list(db, session.number_, session.messages - _TASK_LIST_REACH)
    if id is None or _is_within(position_of(id), rewound):
        return []
    return re.findall(r"(?m)^\[[ ~]\] (.+)", messages_by_id(db, [id])[id].text)
