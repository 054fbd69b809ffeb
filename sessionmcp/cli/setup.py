"""`install`, `uninstall` and `doctor`."""

from types import SimpleNamespace

from sessionmcp.cli.command import JSON, YES, Command, confirm, flag, output_style, show
from sessionmcp.config import Settings


def _install(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.install.steps import install, suggestion
    from sessionmcp.ops.search.first_query import first_query
    from sessionmcp.ops.vault.access import make_key
    from sessionmcp.secrets.master_key import HOW_TO_GET_A_KEY, NO_KEY_YET

    report = install(settings, args.allow_tools)
    try:
        if not args.no_index:
            _first_index(settings)
        elif not make_key(settings):
            report.to_do.append(f"{NO_KEY_YET} {HOW_TO_GET_A_KEY}")
    finally:
        # The hooks are in place, and will finish a first index that failed or was interrupted.
        print(report.render(output_style()))
    print(f"\n{suggestion(report.facts['Command'], first_query(settings))}")


def _first_index(settings: Settings) -> None:
    from sessionmcp.cli.progress import progress_bar
    from sessionmcp.ops.upkeep.index import refresh_index
    from sessionmcp.render.upkeep.index import render_refresh

    with progress_bar() as progress:
        refresh = refresh_index(settings, progress=progress)
    print(render_refresh(refresh, output_style()), end="\n\n")


def _uninstall(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.install.steps import uninstall

    if args.purge:
        confirm(
            args,
            f"Delete the archive, the vault and its key in {settings.home}? "
            "For sessions whose transcripts are gone, this is the only copy.",
        )
    print(uninstall(settings, args.purge).render(output_style()))


def _doctor(settings: Settings, args: SimpleNamespace) -> int:
    from sessionmcp.install.checks import CLIENT_CHECKS
    from sessionmcp.ops.upkeep.doctor import examine
    from sessionmcp.render.upkeep.doctor import render_checkup

    checkup = examine(settings, CLIENT_CHECKS)
    show(args, checkup, render_checkup)
    return 0 if checkup.healthy else 1


COMMANDS = {
    "install": Command(
        "Register the MCP server and hooks with Claude Code, and build the first index",
        (
            flag("--allow-tools", help="let Claude Code use every tool but get_credential without asking"),
            flag("--no-index", help="leave the first index to the hooks"),
        ),
        _install,
    ),
    "uninstall": Command(
        "Remove the server, the hooks and the program; the data stays",
        (flag("--purge", help="also delete the archive, the vault and its key"), YES),
        _uninstall,
        needs_config=False,
    ),
    "doctor": Command(
        "Check the installation and the data, and name the fix for each fault",
        (JSON,),
        _doctor,
        needs_config=False,
    ),
}
