"""What the user should know about the archive until they act on it."""

from contextlib import suppress

from sessionmcp.config import Settings
from sessionmcp.errors import SessionMcpError
from sessionmcp.ingest.upkeep.data_folder import kept_aside
from sessionmcp.secrets.master_key import HOW_TO_GET_A_KEY, NO_KEY_YET, is_waiting_for_keyring
from sessionmcp.store.archive.schema import INDEX
from sessionmcp.store.database import reading


def notices(settings: Settings) -> list[str]:
    found = []
    for path in kept_aside(settings):
        with suppress(OSError), open(f"{path}.txt", encoding="utf-8", errors="replace") as note:
            found.append(note.read())
    with suppress(SessionMcpError, OSError):
        if is_waiting_for_keyring(settings):
            found.append(f"{NO_KEY_YET} {HOW_TO_GET_A_KEY}")
    if settings.exclude_projects:
        from sessionmcp.ingest.upkeep.retention import excluded_sessions

        with suppress(SessionMcpError), reading(settings, INDEX) as index:
            if held := sum(not session.has_source for session in excluded_sessions(settings, index)):
                found.append(
                    f"exclude_projects covers {held:,} of the sessions that have no transcript here. As this "
                    "may be their only copy, they are hidden and kept. "
                    "`sessionmcp prune --excluded` erases them."
                )
    return found
