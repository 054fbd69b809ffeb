"""Finding history on disk. This runs on every refresh, so it opens no file and imports no reader."""

import os
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from sessionmcp.config import Settings, absolute
from sessionmcp.model import Agent
from sessionmcp.sources.agents import CLAUDE_PROMPT_LOG, CLAUDE_TRANSCRIPTS, PLACES, Place, agent_folders

# What agents keep beside their conversations, and what a folder of saved transcripts may also hold.
_OTHER_FOLDERS = frozenset({"tool-results", "memory", "model-calls", ".git", "node_modules"})
_OTHER_FILES = ("journal.jsonl", "history.jsonl", "agent-acompact-", "._")
_DEEPEST = 12
_UUID_LENGTH = 36
_NAME = attrgetter("name")


class Transcript(NamedTuple):
    """A file that holds history, as found on disk."""

    agent: Agent
    reader: str
    """The module of this package whose `read(transcript, cursor)` yields its events."""
    path: str
    size: int
    modified_ns: int


def find_transcripts(settings: Settings) -> list[Transcript]:
    """Every file of history, once however many paths lead to it. Prompt logs come last."""
    search = _Search()
    for place, folder in sorted(_places(settings), key=lambda pair: pair[0] is CLAUDE_PROMPT_LOG):
        search.walk(place, folder, place.route)
    return [_with_log(found) if found.path.endswith(".db") else found for found in search.found.values()]


def uuids_of_sessions(settings: Settings) -> set[str]:
    """The ids with which the names of transcripts end, as Claude Code's, Codex's and Cursor's do."""
    return {found.path.rpartition(".jsonl")[0][-_UUID_LENGTH:] for found in find_transcripts(settings)}


def searched_folders(settings: Settings) -> list[str]:
    """Where `find_transcripts` looks, whether or not the folders exist."""
    logs = ("history.jsonl", "session_index.jsonl")
    return list(dict.fromkeys(folder for place, folder in _places(settings) if place.prefix not in logs))


def _places(settings: Settings) -> Iterator[tuple[Place, str]]:
    folders = agent_folders(settings)
    for place in PLACES:
        yield place, os.path.normpath(os.path.join(folders[place.agent], place.folder))
    for root in map(absolute, settings.transcript_roots):
        projects = os.path.join(root, CLAUDE_TRANSCRIPTS.folder)
        is_config_root = os.path.isdir(projects) or os.path.isfile(os.path.join(root, "history.jsonl"))
        yield CLAUDE_TRANSCRIPTS, projects if is_config_root else root
        yield CLAUDE_PROMPT_LOG, root


class _Search:
    def __init__(self) -> None:
        self.found: dict[object, Transcript] = {}
        self._followed_links: set[tuple[Place, object]] = set()

    def walk(self, place: Place, folder: str, route: tuple[str, ...], depth: int = 0) -> None:
        """Take the place's files along `route`: a folder's own in order of name, then those further down."""
        step = route[0] if route else ""
        if step not in ("", "*", "**"):
            self.walk(place, f"{folder}/{step}", route[1:], depth + 1)
            return
        try:
            # Listing by descriptor spares the kernel a walk down the whole path for each file.
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                below = self._list(place, folder, descriptor, step)
            finally:
                os.close(descriptor)
        except OSError:
            return
        for name in below if depth < _DEEPEST else ():
            self.walk(place, f"{folder}/{name}", route if step == "**" else route[1:], depth + 1)

    def _list(self, place: Place, folder: str, descriptor: int, step: str) -> list[str]:
        """Take one folder's files, and give the folders to go down into."""
        agent, reader, _, endings, prefix, _ = place
        below: list[str] = []
        for entry in sorted(os.scandir(descriptor), key=_NAME):
            name = entry.name
            try:
                if name.endswith(endings) and entry.is_file():
                    is_wanted = name.startswith(prefix) if prefix else not name.startswith(_OTHER_FILES)
                    if is_wanted and step != "*":
                        if below and len(below[-1]) == _UUID_LENGTH and name == f"{below[-1]}.jsonl":
                            # A session's side folder need not be listed to find its subagents.
                            below[-1] += "/subagents"
                        path, status = f"{folder}/{name}", entry.stat()
                        transcript = Transcript(agent, reader, path, status.st_size, _modified_ns(status))
                        self.found.setdefault(_identity(path, status), transcript)
                elif step and entry.is_dir() and name not in _OTHER_FOLDERS and self._is_new(place, entry):
                    below.append(name)
            except OSError:
                continue
        return below

    def _is_new(self, place: Place, folder: os.DirEntry[str]) -> bool:
        """A link to a folder is followed once, which ends any loop."""
        if not folder.is_symlink():
            return True
        target = place, _identity(folder.name, folder.stat())
        is_new = target not in self._followed_links
        self._followed_links.add(target)
        return is_new


def _identity(path: str, status: os.stat_result) -> object:
    """Some network file systems have no inode numbers."""
    return (status.st_dev, status.st_ino) if status.st_ino else path


def _modified_ns(status: os.stat_result) -> int:
    """A bad copy can date a file before 1970, or past what a database's integer holds."""
    return status.st_mtime_ns if 0 <= status.st_mtime_ns < 1 << 63 else 0


def _with_log(database: Transcript) -> Transcript:
    """SQLite's newest rows are in its write-ahead log. An empty log is only the trace of a reader."""
    try:
        log = os.stat(f"{database.path}-wal")
    except OSError:
        return database
    if not log.st_size:
        return database
    modified_ns = max(database.modified_ns, _modified_ns(log))
    return database._replace(size=database.size + log.st_size, modified_ns=modified_ns)
