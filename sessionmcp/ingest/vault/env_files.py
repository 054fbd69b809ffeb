"""Credentials from the `.env*` files of known projects."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sessionmcp.config import Settings
from sessionmcp.ingest.vault.sightings import Sighting, record_sightings
from sessionmcp.secrets.env_entries import UNDECODABLE, found_in_dotenv
from sessionmcp.secrets.gate import Found, Gate
from sessionmcp.store import vault
from sessionmcp.store.database import writing
from sessionmcp.store.vault import ENV_FILE, VAULT

MAX_FILE_BYTES = 1 << 20
_MAX_DEPTH, _MAX_FOLDERS = 3, 1000
_NOT_THE_PROJECTS_OWN = {"node_modules", "vendor", "venv", "site-packages", "target", "dist", "build", "Pods"}
_TEMPLATE_WORDS = {"example", "sample", "template", "dist", "tpl", "tmpl"}


class EnvFile(NamedTuple):
    path: str
    credentials: int
    problem: str = ""


def scan_env_files(settings: Settings, gate: Gate, project_roots: Iterable[str]) -> list[EnvFile]:
    """Record what the files hold now, and retire what they no longer do. `rescrub` should follow."""
    scanned = []
    with writing(settings, VAULT) as db:
        for root in filter(os.path.isabs, project_roots):
            sightings: list[Sighting] = []
            for path in _env_files(root):
                held, problem = _read(gate, root, path)
                sightings += held
                count = sum(sighting.found.naming == "given" for sighting in held)
                scanned.append(EnvFile(gate.redact_quietly(path), count, problem))
            with db:
                vault.retire_env_files(db, gate.redact_quietly(root))
                record_sightings(db, gate, sightings, current=True)
    return scanned


def found_in_env_file(gate: Gate, path: str, text: str) -> Iterable[Found]:
    """The credentials in a `.env*` file, on disk or as an agent read it. None in any other file."""
    name = os.path.basename(path).lower()
    if not name.startswith(".env") or len(text) > MAX_FILE_BYTES:
        return ()
    return found_in_dotenv(gate, text, not _TEMPLATE_WORDS.isdisjoint(name.replace("-", ".").split(".")))


def _read(gate: Gate, root: str, path: str) -> tuple[list[Sighting], str]:
    """What the file holds, and why that may not be all."""
    try:
        status = os.stat(path)
        if status.st_size > MAX_FILE_BYTES:
            return [], f"larger than {MAX_FILE_BYTES >> 20} MB"
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read()
    except OSError as error:
        return [], f"cannot be read: {error.strerror}"
    if "\0" in text:
        return [], "not UTF-8 text"
    founds = found_in_env_file(gate, path, text)
    sightings = [Sighting(found, "", root, int(status.st_mtime), ENV_FILE, path) for found in founds]
    return sightings, "values that are not UTF-8 are left out" if UNDECODABLE in text else ""


def _env_files(root: str) -> Iterator[str]:
    """Those of the root and, for monorepos, of its nearer subfolders."""
    real_root = os.path.realpath(root)
    # A session can start in the home folder, or above it. That makes no project of everything below.
    holds_home = os.path.commonpath([real_root, os.path.realpath(os.path.expanduser("~"))]) == real_root
    folders = [(root, _MAX_DEPTH if holds_home else 0)]
    for folder, depth in folders:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        if folder != root and any(entry.name == ".git" for entry in entries):
            continue
        for entry in entries:
            # A name that is not valid Unicode cannot be stored.
            if not entry.name.isprintable():
                continue
            if entry.name.lower().startswith(".env") and os.path.isfile(entry.path):
                yield entry.path
            elif depth < _MAX_DEPTH and len(folders) < _MAX_FOLDERS and _is_own_folder(entry):
                folders.append((entry.path, depth + 1))


def _is_own_folder(entry: os.DirEntry[str]) -> bool:
    is_foreign = entry.name.startswith(".") or entry.name in _NOT_THE_PROJECTS_OWN
    return not is_foreign and entry.is_dir(follow_symlinks=False)
