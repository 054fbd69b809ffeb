"""What it takes to reopen a session in the client that ran it."""

import os
import shlex
from typing import NamedTuple

from sessionmcp.config import Settings
from sessionmcp.model import MARKER_OPEN
from sessionmcp.sources.agents import resume_command
from sessionmcp.store.archive.schema import open_archive
from sessionmcp.store.archive.sessions import Session, find_session, sessions_by_number
from sessionmcp.store.archive.transcripts import transcript_path
from sessionmcp.text.projects import is_within

_CONFIGURATION_FILES = (".claude.json", "settings.json")


class Resumption(NamedTuple):
    session_id: str
    folder: str
    command: list[str]
    environment: dict[str, str]
    shell: str
    """All of the above as one line, quoted for a shell."""
    obstacle: str | None
    """Why the client could not reopen the session."""


def plan_resume(settings: Settings, session_id: str) -> Resumption:
    """A subagent is resumed through the session that started it."""
    with open_archive(settings) as db:
        root = find_session(db, session_id).root_
        session = sessions_by_number(db, [root])[root]
        transcript = transcript_path(db, root)
    obstacle = _obstacle(session, transcript)
    environment = {}
    if transcript and not obstacle and session.agent == "claude":
        owner = os.path.dirname(os.path.dirname(os.path.dirname(transcript)))
        if not is_within(os.path.realpath(transcript), os.path.realpath(f"{settings.claude_dir}/projects")):
            if any(os.path.exists(os.path.join(owner, name)) for name in _CONFIGURATION_FILES):
                environment["CLAUDE_CONFIG_DIR"] = owner
            elif os.path.normpath(owner) != settings.claude_dir:
                obstacle = (
                    f"its transcript is {transcript}, and Claude Code looks only in "
                    f"{settings.claude_dir}/projects. Copy it there with its folder"
                )
    command = resume_command(session.agent, session.session_id)
    assignments = "".join(f"{name}={shlex.quote(value)} " for name, value in environment.items())
    shell = f"cd {shlex.quote(session.cwd)} && {assignments}{shlex.join(command)}"
    return Resumption(session.session_id, session.cwd, command, environment, shell, obstacle)


def _obstacle(session: Session, transcript: str | None) -> str | None:
    if session.machine:
        return f"it was imported from {session.machine}, where its transcript is"
    if transcript and MARKER_OPEN in transcript and not session.transcript_gone:
        return "its id or its path holds a secret, and is not stored. Choose it in the client's own list"
    if session.transcript_gone or not transcript or not os.path.exists(transcript):
        return "its transcript is gone, and the client cannot reopen a session without it"
    if session.session_id.startswith("-"):
        return "the client would take its id for an option"
    if not session.cwd:
        return "its transcript does not say which folder it ran in"
    if not os.path.isabs(session.cwd) or not os.path.isdir(session.cwd):
        return f"its folder, {session.cwd}, is missing. Create it again to resume there"
    return None
