"""Finding a command by its name. Only the module of the command being run is imported."""

from sessionmcp.cli.command import Command
from sessionmcp.errors import UsageError

# Help section -> module -> commands. Each module has a `COMMANDS` table with these names.
SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "Find": {"search": ("search",), "tool_calls": ("tool",), "topics": ("timeline", "synth", "evolution")},
    "Read": {
        "sessions": ("session", "sessions"),
        "digests": ("digest", "last", "journal"),
        "browse": ("browse",),
        "continuity": ("resume", "summarize"),
        "export": ("export",),
    },
    "Code": {"code": ("code find", "code dup", "code show", "code map", "code index")},
    "Credentials": {
        "creds": (
            *("creds list", "creds get", "creds fp", "creds run", "creds audit"),
            *("creds forget", "creds blocked", "creds unblock", "creds export-key", "creds import-key"),
            *("scan-env", "verify-redaction"),
        )
    },
    "Archive": {
        "index": ("index", "stats"),
        "semantic": ("embed",),
        "ownership": ("forget", "prune", "backup", "restore", "import"),
    },
    "Set-up": {
        "setup": ("install", "uninstall", "doctor"),
        "serve": ("serve",),
        "completion": ("completion",),
    },
}
MODULES = {name: module for group in SECTIONS.values() for module, names in group.items() for name in names}


def load_command(name: str) -> Command:
    command: Command = __import__(f"sessionmcp.cli.{MODULES[name]}", fromlist=["COMMANDS"]).COMMANDS[name]
    return command


def command_name(words: list[str]) -> str | None:
    """The command that `words` start with, or None when they ask for the overview."""
    for name in (" ".join(words[:2]), " ".join(words[:1])):
        if name in MODULES:
            return name
    named = [word for word in words[:2] if word not in ("-h", "--help")]
    if not named or (len(named) == 1 and any(name.startswith(f"{named[0]} ") for name in MODULES)):
        return None
    from difflib import get_close_matches

    near = get_close_matches(named[0], MODULES, 1) or get_close_matches(" ".join(named), MODULES, 1)
    advice = f"Did you mean `sessionmcp {near[0]}`?" if near else "`sessionmcp --help` lists them."
    raise UsageError(f"There is no such command. {advice}")


def overview(group: str = "") -> str:
    """The commands with their summaries; with `group`, only those such as `creds …`."""
    lines = ["usage: sessionmcp COMMAND [OPTIONS]    (sessionmcp COMMAND --help describes one)"]
    for section, modules in SECTIONS.items():
        if names := [name for names in modules.values() for name in names if name.startswith(group)]:
            lines += ["", f"{section}:", *(f"  {name:<18}{load_command(name).summary}" for name in names)]
    return "\n".join(lines)
