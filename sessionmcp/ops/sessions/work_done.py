"""The records of what a session did, and its files as the project names them."""

import re
from collections.abc import Iterable

from sessionmcp.light_typing import NamedTuple
from sessionmcp.model import Moment
from sessionmcp.store.archive.sessions import Session
from sessionmcp.text.projects import is_within

_SCRATCH = r"(?i)/(?:te?mp|scratch(?:pad)?|var/folders|\.cache|\.(?:claude|cursor)/(?:plans|projects|todos))/"


class Commit(NamedTuple):
    hash: str | None
    """None where git was told to be quiet."""
    subject: str
    at: Moment
    session_id: str
    position: int
    short_id_: str


class CommandRuns(NamedTuple):
    """One command, as it was last run."""

    command: str
    runs: int
    failures: int
    outcome: str
    position: int


class Commands(NamedTuple):
    notable: list[CommandRuns]
    read_from: int
    commits: list[Commit]
    earlier_commits: bool
    pull_requests: list[str]


def project_files(session: Session, paths: Iterable[str]) -> list[str]:
    """Paths as the project knows them, without scratch files from outside it."""
    return list(dict.fromkeys(filter(None, (project_path(session, path) for path in paths))))


def project_path(session: Session, path: str) -> str | None:
    in_worktree = "worktrees" in session.cwd or not is_within(session.cwd, session.project_path)
    for folder in (session.cwd if in_worktree else "", session.project_path):
        if folder and is_within(path, folder):
            return path[len(folder.rstrip("/\\")) + 1 :]
    return None if re.search(_SCRATCH, path.replace("\\", "/")) else path
