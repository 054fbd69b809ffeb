"""How a command is declared. Parsing, help, completion and the reference page all read these records."""

import os
import sys
from collections.abc import Callable, Sequence
from types import SimpleNamespace

from sessionmcp.config import Settings
from sessionmcp.errors import SessionMcpError, UsageError
from sessionmcp.light_typing import Any, NamedTuple, TypeVar
from sessionmcp.model import AGENTS, KINDS, Filter
from sessionmcp.render.labels import discreet
from sessionmcp.render.style import Style

Result = TypeVar("Result")


class Argument(NamedTuple):
    names: tuple[str, ...]
    options: dict[str, Any]


class Command(NamedTuple):
    summary: str
    arguments: tuple[Argument, ...]
    run: Callable[[Settings, SimpleNamespace], int | None]
    """Returns the exit status, where None is success."""
    needs_config: bool = True
    """False for a command that must run while config.toml is broken: it gets the default settings."""


def argument(*names: str, help: str, **options: Any) -> Argument:
    """Takes the keywords of `ArgumentParser.add_argument` that `arguments.py` reads."""
    return Argument(names, {"help": help, **options})


def flag(*names: str, help: str) -> Argument:
    return argument(*names, help=help, action="store_true")


def limit(default: int, of: str) -> Argument:
    return argument("--limit", type=int, default=default, metavar="N", help=f"most {of} to show ({default})")


JSON = flag("--json", help="print one JSON object")
LIST_FORMATS = (JSON, argument("--format", choices=("text", "json", "csv"), help="output format (text)"))
YES = flag("--yes", "-y", help="do not ask for confirmation")
SESSION_ID = argument("session_id", metavar="ID", help="a session id, or its first characters")
PROJECT = argument("--project", help="a project's name or path")
KIND = argument(
    "--kind", choices=KINDS, type=str.lower, metavar="KIND", help=f"only this kind: {', '.join(KINDS)}"
)
SINCE = argument("--since", metavar="DATE", help="from this date: 2026-03-01, 7d, 2w")
UNTIL = argument("--until", metavar="DATE", help="up to and including this date")
BRANCH = argument("--branch", help="only sessions on this git branch")
SESSION = argument("--session", metavar="ID", help="only this session and its subagents")
AGENT = argument(
    "--agent", choices=AGENTS, type=str.lower, metavar="AGENT", help=f"only this agent: {', '.join(AGENTS)}"
)
KEYWORD = argument("--keyword", help="only sessions with this keyword")


def filter_from(args: SimpleNamespace) -> Filter:
    """The filter that a command's options spell, whichever of them it has."""
    given: dict[str, Any] = {name: getattr(args, name, None) for name in Filter._fields}
    if given["since"] or given["until"]:
        from sessionmcp.text.dates import parse_since, parse_until

        given.update(since=parse_since(given["since"]), until=parse_until(given["until"]))
    return Filter(**given)


def output_style() -> Style:
    if not sys.stdout.isatty():
        return Style()
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Style(colour=colour, width=os.get_terminal_size(sys.stdout.fileno()).columns or None)


def show(
    args: SimpleNamespace,
    result: Result,
    render: Callable[[Result, Style], str],
    rows: Sequence[object] = (),
    verbatim: bool = False,
) -> None:
    """Print `result` in the format asked for. `rows` are its records for CSV.

    A `verbatim` answer holds values, commands or code to copy, so no line of it is broken to fit a terminal.
    """
    result = discreet(result)
    form = "json" if getattr(args, "json", False) else getattr(args, "format", None)
    if form in ("json", "csv"):
        from sessionmcp.render.data import as_csv, as_json

        print(as_json(result) if form == "json" else as_csv(rows))
    else:
        style = output_style()
        answer = render(result, style)
        print(answer if verbatim else style.wrap(answer))


def confirm(args: SimpleNamespace, question: str) -> None:
    """Return only if the user agrees, at the terminal or with --yes."""
    if args.yes:
        return
    if not sys.stdin.isatty():
        raise UsageError(f"{question} There is no terminal to ask at: add --yes to go ahead.")
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise SessionMcpError("Nothing was changed.")
