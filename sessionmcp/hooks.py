"""Claude Code's hooks: `python -I -m sessionmcp.hooks EVENT CLIENT_PID`.

Each starts the detached writer and returns. Stop runs after every reply, so it reads no input and no
settings, and whatever the other two need is imported where they use it.
"""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sessionmcp.background import last_failure, start_refresh
from sessionmcp.config import Settings, load_settings, locations, restart_in_utf_8
from sessionmcp.errors import NoIndexError, SessionMcpError
from sessionmcp.hook_notes import note_hook, shared_notes
from sessionmcp.light_typing import Any

CONTEXT_BUDGET = 1500
_LONGEST_CAUSE = 300
_CATCH_UP_SECONDS = 3
_BEHIND = "\nIts last turn is not indexed yet, and may be missing here."

BudgetedText = Callable[[int], str]


def run_hook(event: str, client: str = "") -> None:
    """`client` tells terminals apart: it is the same in all hooks of one Claude Code process."""
    if os.environ.get("SESSIONMCP_INTERNAL"):
        return
    folders = locations()
    failures: list[str] = []
    digest = None
    with _noting(failures):
        if event == "SessionStart":
            digest = _start_digest(folders, client)
        elif event == "SessionEnd":
            _note_cleared_session(folders, client)
    # Only now, so that the writer does not compete with the hook for a processor.
    unsaved: list[str] = []
    with _noting(unsaved):
        start_refresh(folders)
    if event == "SessionStart":
        with _noting(failures):
            _greet(digest, _daily_warning(folders, unsaved[0] if unsaved else last_failure(folders)))
    with suppress(OSError):
        note_hook(folders, event, next(iter(unsaved + failures), None))


@contextmanager
def _noting(failures: list[str]) -> Iterator[None]:
    try:
        yield
    except (SessionMcpError, OSError) as error:
        failures.append(str(error))
    except Exception as error:
        # The message of an unforeseen error could quote a transcript.
        failures.append(f"unexpected {type(error).__name__}")


def _read_request() -> Any:
    import json

    return json.load(sys.stdin.buffer)


def _note_cleared_session(folders: Settings, client: str) -> None:
    """After /clear, SessionStart is told only the new session's id."""
    request = _read_request()
    if request.get("reason") == "clear":
        transcript = request["transcript_path"]
        size = os.path.getsize(transcript) if os.path.exists(transcript) else 0
        with shared_notes(folders) as notes:
            notes[f"cleared in {client}"] = f"{size} {request['session_id']}"


def _greet(digest: BudgetedText | None, warning: str) -> None:
    import json

    if context := f"{warning}\n{digest(CONTEXT_BUDGET - len(warning) - 1) if digest else ''}".strip():
        output = {"hookEventName": "SessionStart", "additionalContext": context}
        for_user = {"systemMessage": warning} if warning else {}
        print(json.dumps({"hookSpecificOutput": output, **for_user}), flush=True)


def _daily_warning(folders: Settings, trouble: str | None) -> str:
    if not (warning := _warning(folders, trouble)):
        return ""
    today = time.strftime("%Y-%m-%d")
    with shared_notes(folders) as notes:
        last_warned = notes.pop("warned", None)
        notes["warned"] = today
    return "" if last_warned == today else f"{warning} `sessionmcp doctor` names the fix."


def _warning(folders: Settings, trouble: str | None) -> str:
    if trouble:
        return f"sessionmcp has been failing to save sessions: {trouble[:_LONGEST_CAUSE].rstrip('. ')}."
    from sessionmcp.secrets.master_key import NO_KEY_YET, is_waiting_for_keyring

    # Damaged keys fail the refresh, which then says so.
    with suppress(SessionMcpError):
        if is_waiting_for_keyring(folders):
            return f"sessionmcp: {NO_KEY_YET}"
    return ""


def _start_digest(folders: Settings, client: str) -> BudgetedText | None:
    from binascii import crc32

    request = _read_request()
    if request.get("source") not in ("startup", "clear"):
        return None
    # Installed both as a plugin and by install.sh, this hook runs twice. The first to come speaks.
    claim = f"greeted {crc32(request['session_id'].encode())}"
    with shared_notes(folders) as notes:
        cleared = notes.pop(f"cleared in {client}", "")
        is_second = claim in notes
        notes[claim] = ""
    settings = load_settings()
    if is_second or not settings.start_digest:
        return None

    from sessionmcp.ops.sessions.digests import last_work
    from sessionmcp.render.sessions.digests import render_brief

    session_id, remark = None, ""
    if cleared and request["source"] == "clear":
        size, session_id = cleared.split(" ", 1)
        remark = "" if _caught_up(settings, session_id, int(size)) else _BEHIND
    try:
        work = last_work(settings, request["cwd"], session_id, exclude=request["session_id"])
    except NoIndexError:
        return None
    return (lambda budget: render_brief(work, budget - len(remark)) + remark) if work else None


def _caught_up(settings: Settings, session_id: str, size: int) -> bool:
    """Wait a little for the writer that SessionEnd started, unless writers have been failing."""
    from sessionmcp.store.health import bytes_indexed

    deadline = time.monotonic() + (0 if last_failure(settings) else _CATCH_UP_SECONDS)
    while bytes_indexed(settings, f"{session_id}.jsonl") < size:
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.03)
    return True


if __name__ == "__main__":
    restart_in_utf_8()
    # Collecting garbage and shutting Python down would take a fifth of so short a run.
    gc.disable()
    run_hook(*sys.argv[1:3])
    os._exit(0)
