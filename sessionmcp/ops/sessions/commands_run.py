"""What a session's commands amount to: how each went, the notable ones, commits and pull requests."""

import re
from collections.abc import Iterable

from sessionmcp.model import Filter
from sessionmcp.ops.sessions.work_done import CommandRuns, Commands, Commit
from sessionmcp.store.archive.calls import Exchange, call_ids, commands_among, each_exchange
from sessionmcp.store.archive.matching import Matcher
from sessionmcp.store.archive.schema import position_of, session_of
from sessionmcp.store.archive.sessions import Session
from sessionmcp.store.database import Database
from sessionmcp.text.clip import one_line
from sessionmcp.text.outcomes import Outcome, outcome_of
from sessionmcp.text.query import parse_query
from sessionmcp.text.shell import Step, command_of, read_script

COMMIT: Step = ("git", "commit")
_COMMITTED = r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)"
_COMMIT_MESSAGE = r"""(?s)\bcommit\b[^\n]{0,200}?(?:<<[^\n]*\n\s*([^\n]+)|(?:\ -[a-z]{0,3}m|--message)[ =]?
    (?:"(?!\$\(cat)((?:[^"\\\n]|\\.)+)|'([^'\n]+)|([\w-]+)))"""
_PUBLISHING = '(git commit) OR "gh pr create" OR "glab mr create"'
_PULL_REQUEST = r"https://[\w.-]+/[\w./-]{1,200}/(?:pull|merge_requests)/\d+"
_OPENS_PULL_REQUEST = (("gh", "pr", "create"), ("glab", "mr", "create"))


def outcome(exchange: Exchange) -> Outcome:
    call, result = exchange
    if result is None:
        return "passed" if call.action == "read" else "unknown"
    if call.action == "run":
        return outcome_of(call.text, result.text, exchange.is_error)
    return "failed" if exchange.is_error else "passed"


def notable_commands(runs: Iterable[Exchange]) -> list[CommandRuns]:
    """Commands that did more than look around or commit, in the order of their last runs."""
    found: dict[tuple[Step, ...], CommandRuns] = {}
    keeps_results = False
    for run in runs:
        # A command without a result was refused, unless this agent records none at all.
        if run.result and not keeps_results:
            keeps_results = True
            found.clear()
        command = command_of(run.call.text)
        script = read_script(command)
        if script.only_looks or (keeps_results and run.result is None):
            continue
        ending = outcome(run)
        before = found.pop(script.steps, CommandRuns("", 0, 0, ending, 0))
        if script.steps != (COMMIT,) or ending == "failed":
            counts = before.runs + 1, before.failures + (ending == "failed")
            found[script.steps] = CommandRuns(one_line(command, 300), *counts, ending, run.call.position)
    return list(found.values())


def publishing_ids(db: Database, sessions: list[int]) -> list[int]:
    """The commands that may have made a commit or a pull request, oldest first."""
    ids = Matcher(db, Filter(), ["tool_call"]).ids(parse_query(_PUBLISHING).match(), -1, sessions)
    return commands_among(db, ids)


def commits_in(runs: Iterable[Exchange], sessions: dict[int, Session]) -> list[Commit]:
    commits = []
    for run in runs:
        call, result = run
        if result is None or COMMIT not in read_script(command_of(call.text)).steps:
            continue
        # Git's own word holds even where a later step, such as the push, failed.
        made: list[tuple[str | None, str]] = re.findall(_COMMITTED, result.text)
        if not made and outcome(run) == "passed" and not re.search("nothing (added )?to commit", result.text):
            message = re.search(_COMMIT_MESSAGE, call.text[:4000], re.VERBOSE)
            made = (
                [(None, message[message.lastindex or 0])] if message and "--dry-run" not in call.text else []
            )
        session = sessions[session_of(call.id_)]
        place = session.session_id, call.position, session.short_id_
        commits += [Commit(hash, one_line(subject, 200), call.at, *place) for hash, subject in made]
    return sorted(commits, key=lambda commit: commit.at)


def opened_pull_requests(runs: Iterable[Exchange]) -> list[str]:
    return [
        url
        for call, result in runs
        if result
        and any(step[:3] in _OPENS_PULL_REQUEST for step in read_script(command_of(call.text)).steps)
        for url in re.findall(_PULL_REQUEST, result.text)[-1:]
    ]


def read_commands(db: Database, family: dict[int, Session], number: int, runs: int, commits: int) -> Commands:
    """From a session's last `runs` commands, and the last `commits` of its family that may have published."""
    run_ids = call_ids(db, number, ["run"], limit=runs + 1, newest_first=True)
    latest = run_ids[:runs][::-1]
    published = publishing_ids(db, list(family))
    publishing = published[-commits:]
    return Commands(
        notable=notable_commands(each_exchange(db, latest)),
        read_from=position_of(latest[0]) if latest and len(run_ids) > runs else 1,
        commits=commits_in(each_exchange(db, publishing), family),
        earlier_commits=len(published) > commits,
        pull_requests=opened_pull_requests(each_exchange(db, publishing)),
    )
