"""`creds …`, `scan-env` and `verify-redaction`."""

import sys
from types import SimpleNamespace

from sessionmcp.cli.command import (
    JSON,
    LIST_FORMATS,
    PROJECT,
    SINCE,
    Command,
    argument,
    filter_from,
    flag,
    show,
)
from sessionmcp.config import Settings
from sessionmcp.errors import UsageError


def _list(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.ops.vault.credentials import list_credentials
    from sessionmcp.render.vault.credentials import render_credential_list

    result = list_credentials(settings, args.service, args.key_name, args.project)
    show(args, result, render_credential_list, result.credentials)


def _get(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.ops.vault.credentials import get_credential
    from sessionmcp.render.vault.credentials import render_candidates

    show(
        args,
        get_credential(settings, args.key_name, args.project, reveal=not args.masked),
        render_candidates,
        verbatim=not args.masked,
    )


def _lookup(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.ops.vault.credentials import lookup_secret
    from sessionmcp.render.vault.credentials import render_secret

    show(args, lookup_secret(settings, args.fingerprint), render_secret)


def _run(settings: Settings, args: SimpleNamespace) -> int:
    from sessionmcp.ops.vault.running import run_with_credentials

    outputs = (sys.stdout.buffer, sys.stderr.buffer)
    return run_with_credentials(settings, args.env, args.command, args.project, outputs)


def _audit(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.ops.vault.audit import audit_credentials
    from sessionmcp.render.vault.upkeep import render_audit

    result = audit_credentials(settings, args.project, filter_from(args).since)
    show(args, result, render_audit, result.secrets)


def _forget(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.ops.vault.upkeep import forget_credential
    from sessionmcp.render.vault.upkeep import render_forgotten

    show(args, forget_credential(settings, args.key_name, args.fingerprint, args.reason), render_forgotten)


def _blocked(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.ops.vault.upkeep import list_blocked
    from sessionmcp.render.vault.upkeep import render_blocked

    result = list_blocked(settings)
    show(args, result, render_blocked, result.blocked)


def _unblock(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.ops.vault.upkeep import unblock_credential
    from sessionmcp.render.vault.upkeep import render_unblocked

    show(args, unblock_credential(settings, args.fingerprint or args.blocked or ""), render_unblocked)


def _export_key(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.ops.vault.access import export_key, export_key_to

    if args.file == "-":
        print(export_key(settings))
    else:
        written = export_key_to(settings, args.file)
        print(f"Wrote the master key to {written}. It opens the vault: keep it apart from your backups.")


def _import_key(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.ops.vault.access import import_key, start_with_key_file

    if args.file:
        with open(0 if args.file == "-" else args.file, encoding="utf-8", errors="replace") as file:
            place = import_key(settings, file.read(4096), args.key_file)
    elif args.key_file:
        place = start_with_key_file(settings)
    else:
        raise UsageError("Name the file that `sessionmcp creds export-key` wrote.")
    print(f"The master key is now in {place}.")


def _scan_env(settings: Settings, args: SimpleNamespace) -> None:
    from sessionmcp.ops.vault.upkeep import scan_env
    from sessionmcp.render.vault.upkeep import render_env_scan

    show(args, scan_env(settings, args.project), render_env_scan)


def _verify(settings: Settings, args: SimpleNamespace) -> int:
    from sessionmcp.ops.vault.verification import verify_redaction
    from sessionmcp.render.vault.verification import render_verification

    result = verify_redaction(settings, fix=args.fix)
    show(args, result, render_verification)
    return 0 if result.ok else 1


_FINGERPRINT_HELP = "the digits of a ⟦SECRET:…⟧ marker, or their start"

COMMANDS = {
    "creds list": Command(
        "List the credentials in the vault, without their values",
        (
            argument("--service", help="only this service, such as stripe"),
            argument("--key-name", "--name", metavar="TEXT", help="only names that hold this text"),
            PROJECT,
            *LIST_FORMATS,
        ),
        _list,
    ),
    "creds get": Command(
        "Print every value that a name has had, the likeliest first",
        (
            argument("key_name", metavar="NAME", help="a credential's name, or a fingerprint"),
            argument("--project", help="rank this project's values first"),
            flag("--masked", help="show no values; needs no unlock"),
            JSON,
        ),
        _get,
    ),
    "creds fp": Command(
        "Say what a marker stands for, and where it appears",
        (argument("fingerprint", metavar="FINGERPRINT", help=_FINGERPRINT_HELP), JSON),
        _lookup,
    ),
    "creds run": Command(
        "Run a command with credentials in its environment, masked in its output",
        (
            argument(
                "--env",
                action="append",
                required=True,
                metavar="NAME",
                help="a credential to pass; also VARIABLE=NAME or VARIABLE=FINGERPRINT; may be repeated",
            ),
            argument("--project", help="take only this project's values"),
            argument("command", nargs="+", metavar="COMMAND", help="the command and its arguments, after --"),
        ),
        _run,
    ),
    "creds audit": Command(
        "List the secrets that a model has seen, to rotate", (PROJECT, SINCE, *LIST_FORMATS), _audit
    ),
    "creds forget": Command(
        "Erase a value and block it for good; it stays redacted",
        (
            argument("key_name", nargs="?", metavar="NAME", help="a name that has one value"),
            argument("--fingerprint", help=_FINGERPRINT_HELP),
            argument("--reason", default="", metavar="TEXT", help="a note for `creds blocked`"),
            JSON,
        ),
        _forget,
    ),
    "creds blocked": Command("List the values that were forgotten", LIST_FORMATS, _blocked),
    "creds unblock": Command(
        "Let a forgotten value into the vault again",
        (
            argument(
                "blocked",
                nargs="?",
                metavar="NAME",
                help="a name or fingerprint, as `creds blocked` lists it",
            ),
            argument("--fingerprint", help="the same, spelt as for `creds forget`"),
            JSON,
        ),
        _unblock,
    ),
    "creds export-key": Command(
        "Write the vault's master key to a file, for a backup or a new machine",
        (argument("file", metavar="FILE", help="a new file, or - for standard output"),),
        _export_key,
    ),
    "creds import-key": Command(
        "Give this machine the master key of a restored vault",
        (
            argument(
                "file", nargs="?", metavar="FILE", help="what export-key wrote, or - for standard input"
            ),
            flag(
                "--key-file",
                help="use a 0600 file, not the OS keyring; without FILE, for a vault with no key yet",
            ),
        ),
        _import_key,
    ),
    "scan-env": Command("Read the .env files of indexed projects into the vault", (PROJECT, JSON), _scan_env),
    "verify-redaction": Command(
        "Search every stored byte for secrets; exit 1 on a leak",
        (flag("--fix", help="remove what is found, and correct file modes"), JSON),
        _verify,
    ),
}
