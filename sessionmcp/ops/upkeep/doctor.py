"""Checking the data folder. Nothing is changed, and one failing check does not stop the others."""

import os
import shlex
import time
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from sessionmcp import background
from sessionmcp.config import Settings, load_settings
from sessionmcp.errors import DamagedStoreError, SessionMcpError
from sessionmcp.hook_notes import last_hook_failure
from sessionmcp.ingest.upkeep.notices import notices
from sessionmcp.model import Moment
from sessionmcp.ops.upkeep.purge import our_paths
from sessionmcp.ops.vault.access import unlock
from sessionmcp.ops.vault.credentials import vault_status
from sessionmcp.secrets.master_key import HOW_TO_GET_A_KEY, NO_KEY_YET
from sessionmcp.sources.locate import find_transcripts
from sessionmcp.store.archive.schema import INDEX
from sessionmcp.store.code.schema import CODE
from sessionmcp.store.health import check_integrity
from sessionmcp.store.vault import VAULT

# Longer than a turn takes, after which the Stop hook should have started a refresh.
_OVERDUE_SECONDS = 3600


class Verdict(NamedTuple):
    status: Literal["ok", "note", "fault"]
    detail: str
    fix: str | None = None


class Check(NamedTuple):
    name: str
    status: Literal["ok", "note", "fault"]
    detail: str
    fix: str | None


class Checkup(NamedTuple):
    healthy: bool
    checks: tuple[Check, ...]


Examiner = Callable[[Settings], Verdict]


def ok(detail: str) -> Verdict:
    return Verdict("ok", detail)


def note(detail: str, fix: str | None = None) -> Verdict:
    return Verdict("note", detail, fix)


def fault(detail: str, fix: str) -> Verdict:
    return Verdict("fault", detail, fix)


def examine(folders: Settings, client_checks: Mapping[str, Examiner]) -> Checkup:
    try:
        settings = load_settings()
    except SessionMcpError:
        settings = folders
    examiners = {
        "settings": _settings,
        **client_checks,
        "last hook": _last_hook,
        "last refresh": _last_refresh,
        "file modes": _modes,
        "keyring": _keyring,
        "databases": _databases,
    }
    checks = tuple(Check(name, *_verdict(examiner, settings)) for name, examiner in examiners.items())
    return Checkup(all(check.status != "fault" for check in checks), checks)


def _verdict(examiner: Examiner, settings: Settings) -> Verdict:
    try:
        return examiner(settings)
    except (SessionMcpError, OSError) as error:
        return fault(str(error), "Correct that, then run `sessionmcp doctor` again.")


def _settings(settings: Settings) -> Verdict:
    path = settings.path("config.toml")
    try:
        if patterns := load_settings().secret_patterns:
            from sessionmcp.secrets.user_patterns import UserPatterns

            UserPatterns(patterns)
    except SessionMcpError as error:
        return fault(str(error), f"Correct {path}. Nothing is indexed until then.")
    return ok(path if os.path.exists(path) else "the defaults, as there is no config.toml")


def _last_hook(settings: Settings) -> Verdict:
    if failure := last_hook_failure(settings):
        return fault(failure, "Correct that. This clears when the hook next works.")
    return ok("no failure recorded")


def _last_refresh(settings: Settings) -> Verdict:
    finished = background.last_refresh(settings)
    if failure := background.last_failure(settings):
        return fault(f"It failed: {failure}", "Correct that, then run `sessionmcp index`.")
    if background.writer_is_running(settings):
        return ok("running now")
    changes = [transcript.modified_ns / 1e9 for transcript in find_transcripts(settings)]
    if not changes and finished is None:
        return note("There is no history yet.", "`sessionmcp index` names the folders that are searched.")
    if finished is None:
        return fault("Nothing has been indexed.", "Run `sessionmcp index`.")
    when = Moment(finished).minute()
    if overdue := sum(finished < changed < time.time() - _OVERDUE_SECONDS for changed in changes):
        detail = f"It was at {when}, and {overdue} of the transcripts changed after that, over an hour ago."
        return note(
            detail, "Run `sessionmcp index`. Agents without hooks are indexed only at the next refresh."
        )
    return ok(when)


def _modes(settings: Settings) -> Verdict:
    if not os.path.isdir(settings.home):
        return ok(f"{settings.home} is not created yet")
    wrong = [path for path in (settings.home, *our_paths(settings)) if not _is_private_and_usable(path)]
    if wrong:
        names = ", ".join(map(os.path.basename, wrong))
        return fault(
            f"Open to others, or closed to you: {names}.", f"Run: chmod u=rwX,go= {shlex.join(wrong)}"
        )
    return ok(f"only you can read {settings.home}")


def _is_private_and_usable(path: str) -> bool:
    try:
        return os.stat(path).st_mode & 0o677 == 0o600
    except FileNotFoundError:
        # A log that a writer has just closed.
        return True


def _keyring(settings: Settings) -> Verdict:
    try:
        status = vault_status(settings)
    except DamagedStoreError:
        return note("Not checked, as a database is damaged.")
    detail = f"The vault's key is {status.key}."
    if status.key_place == "none":
        return ok(detail)
    if status.key_place == "locked" or status.waiting:
        return fault(NO_KEY_YET, HOW_TO_GET_A_KEY)
    unlock(settings)
    if status.key_place == "file":
        return note(detail, "Whoever can read that file can read the vault: keep it out of shared backups.")
    return ok(detail)


def _databases(settings: Settings) -> Verdict:
    present = [schema for schema in (INDEX, VAULT, CODE) if os.path.exists(settings.path(schema.file))]
    damaged = []
    for schema in present:
        try:
            check_integrity(settings, schema)
        except DamagedStoreError:
            damaged.append(schema.file)
    if damaged:
        fix = "Run `sessionmcp index --force`: it sets the file aside and explains how to recover."
        return fault(f"Damaged: {', '.join(damaged)}.", fix)
    # The keyring has a check of its own.
    if pending := [notice for notice in notices(settings) if NO_KEY_YET not in notice]:
        return note("\n".join(pending).strip())
    return ok(f"{', '.join(schema.file for schema in present)} passed" if present else "none yet")
