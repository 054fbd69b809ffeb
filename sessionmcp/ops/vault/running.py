"""Running a command with credentials that neither the caller nor its transcript gets to see."""

import os
import re
import selectors
import signal
import subprocess
from collections.abc import Sequence
from typing import IO

from sessionmcp.config import Settings
from sessionmcp.errors import SessionMcpError, UsageError
from sessionmcp.ops.vault.access import read_values
from sessionmcp.ops.vault.candidates import Candidate, only_candidate, ranked_candidates
from sessionmcp.ops.vault.view import VaultView, open_view
from sessionmcp.secrets.fingerprint import marker
from sessionmcp.secrets.stream_mask import StreamMask
from sessionmcp.store import vault_queries

_VARIABLE = re.compile(r"[A-Za-z_][\w.-]*")
_PASSED_ON = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


def run_with_credentials(
    settings: Settings,
    wanted: Sequence[str],
    command: Sequence[str],
    project: str | None,
    outputs: tuple[IO[bytes], IO[bytes]],
) -> int:
    """Each of `wanted` is `NAME` or `VARIABLE=NAME-OR-FINGERPRINT`. Returns the status that a shell would."""
    with open_view(settings) as view:
        chosen = dict(_choose(view, request, project) for request in wanted)
        entries = vault_queries.entries(view.vault, chosen.values())
        held = vault_queries.entries(
            view.vault, (part for one in entries.values() for part in one.holds.split())
        )
    values = read_values(settings, {*entries, *(part for part, entry in held.items() if entry.kept)})
    if lost := [variable for variable, one in chosen.items() if one not in values]:
        raise SessionMcpError(
            f"The value for {lost[0]} is lost, so the command was not run. "
            f"`sessionmcp creds fp {chosen[lost[0]]}` says why."
        )
    environment = {**os.environ, **{variable: values[one] for variable, one in chosen.items()}}
    markers = {value: marker(fingerprint) for fingerprint, value in values.items()}
    try:
        child = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    except OSError as error:
        raise SessionMcpError(f"Cannot run {command[0]}: {error.strerror}.") from None
    handlers = {number: signal.signal(number, lambda got, _: _pass_on(child, got)) for number in _PASSED_ON}
    try:
        with child:
            _relay(child, outputs, markers)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return child.returncode if child.returncode >= 0 else 128 - child.returncode


def _choose(view: VaultView, request: str, project: str | None) -> tuple[str, str]:
    variable, _, source = request.partition("=")
    if not _VARIABLE.fullmatch(variable):
        raise UsageError("--env takes NAME, or VARIABLE=NAME, or VARIABLE=FINGERPRINT.")
    candidates = ranked_candidates(view, source or variable, project)
    usable: list[Candidate] = [
        one for one in candidates if not one.placeholder and (one.in_project or not project)
    ]
    if not usable:
        where = f" in {project}" if project else ""
        raise SessionMcpError(f"{candidates[0].name} has no real value{where}, so the command was not run.")
    by_project = "--project, or " * (not project and len({one.projects for one in usable}) > 1)
    advice = f"Choose with {by_project}--env {variable}=FINGERPRINT:"
    return variable, only_candidate(usable, advice).fingerprint


def _pass_on(child: subprocess.Popen[bytes], number: int) -> None:
    if child.poll() is not None:
        # Only something that the child left running still holds its output open.
        raise SystemExit(128 + number)
    # A terminal sends Ctrl-C to the child itself.
    if number != signal.SIGINT or not os.isatty(0):
        child.send_signal(number)


def _relay(
    child: subprocess.Popen[bytes], outputs: tuple[IO[bytes], IO[bytes]], markers: dict[str, str]
) -> None:
    with selectors.DefaultSelector() as selector:
        for pipe, output in zip(filter(None, (child.stdout, child.stderr)), outputs, strict=True):
            selector.register(pipe, selectors.EVENT_READ, (StreamMask(markers), output))
        while selector.get_map():
            for ready, _ in selector.select():
                mask, output = ready.data
                chunk = os.read(ready.fd, 1 << 16)
                output.write(mask.feed(chunk) if chunk else mask.finish())
                output.flush()
                if not chunk:
                    selector.unregister(ready.fileobj)
