"""Running one command, and the one place where its errors become a message and an exit status."""

import io
import os
import sys

from sessionmcp import __version__
from sessionmcp.cli.arguments import parse_arguments
from sessionmcp.cli.catalog import command_name, load_command, overview
from sessionmcp.cli.command import output_style
from sessionmcp.config import load_settings, locations, restart_in_utf_8
from sessionmcp.errors import SessionMcpError, UsageError


def run_command(argv: list[str] | None) -> int:
    _prepare_streams()
    if argv is None:
        restart_in_utf_8()
        argv = [os.fsencode(word).decode(errors="replace") for word in sys.argv[1:]]
    try:
        status = _run(argv)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Stop Python from flushing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (SessionMcpError, OSError) as error:
        from sessionmcp.ops.vault.echoes import without_secrets

        return report(error, without_secrets(str(error), argv))
    except KeyboardInterrupt:
        return 130
    return status


def report(error: Exception, cause: str = "") -> int:
    """Print the cause, and return the exit status."""
    print(f"sessionmcp: {cause or error}", file=sys.stderr)
    return 2 if isinstance(error, UsageError) else 1


def _prepare_streams() -> None:
    """A closed stream, as after `>&-`, becomes the null device, so that no file of ours takes its place."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, "r" if name == "stdin" else "w", encoding="utf-8"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _run(words: list[str]) -> int:
    if words == ["--version"]:
        print(f"sessionmcp {__version__}")
        return 0
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    name = command_name(words)
    if name is None:
        group = words[0] if words and words[0] not in ("-h", "--help") else ""
        print(output_style().wrap(overview(group)))
        return 0
    command = load_command(name)
    args = parse_arguments(f"sessionmcp {name}", command, words[len(name.split()) :])
    return command.run(load_settings() if command.needs_config else locations(), args) or 0
