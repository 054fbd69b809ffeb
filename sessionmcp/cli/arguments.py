"""From the words after a command's name to its arguments.

argparse only writes the help: loading it takes a tenth of a search, and it mishandles `--` when options
and words are mixed. Options may stand anywhere up to a `--`, and a command has at most one positional.
"""

from types import SimpleNamespace

from sessionmcp.cli.command import Argument, Command
from sessionmcp.errors import UsageError
from sessionmcp.light_typing import Any


def parse_arguments(program: str, command: Command, words: list[str]) -> SimpleNamespace:
    options = {spelling: each for each in command.arguments for spelling in each.names if spelling[0] == "-"}
    values = {_key(each): _default(each) for each in command.arguments}
    loose: list[str] = []
    rest = words[::-1]
    while rest and (word := rest.pop()) != "--":
        spelling, has_value, value = word.partition("=")
        if word in ("-h", "--help"):
            _print_help(program, command)
            raise SystemExit(0)
        if option := options.get(spelling):
            values[_key(option)] = _option_value(
                option, values[_key(option)], value if has_value else None, rest
            )
        elif _looks_like_option(word):
            raise UsageError(
                f"`{program}` has no option {spelling[:40]}. Its --help lists them; "
                "put `--` before words that start with a dash."
            )
        else:
            loose.append(word)
    loose += rest[::-1]
    for each in command.arguments:
        if each.names[0][0] != "-":
            values[_key(each)], loose = _positional_value(program, each, loose)
        elif each.options.get("required") and values[_key(each)] is None:
            raise _missing(program, each)
    if loose:
        raise UsageError(f"`{program}` was given too many words. See its --help.")
    return SimpleNamespace(**values)


def _option_value(option: Argument, earlier: Any, given: str | None, rest: list[str]) -> Any:
    action = option.options.get("action")
    if action == "store_true":
        if given is not None:
            raise UsageError(f"{_label(option)} takes no value.")
        return True
    if given is None and rest and not _looks_like_option(rest[-1]):
        given = rest.pop()
    if given is None:
        if option.options.get("nargs") != "?":
            raise UsageError(f"{_label(option)} needs a value.")
        return option.options["const"]
    value = _converted(option, given)
    return [*(earlier or ()), value] if action == "append" else value


def _positional_value(program: str, positional: Argument, loose: list[str]) -> tuple[Any, list[str]]:
    """Its value, and the words left over."""
    count = positional.options.get("nargs")
    if not loose and count not in ("?", "*"):
        raise _missing(program, positional)
    if count in ("+", "*"):
        return loose, []
    return _converted(positional, loose[0]) if loose else _default(positional), loose[1:]


def _converted(argument: Argument, word: str) -> Any:
    try:
        value = argument.options.get("type", str)(word)
    except ValueError:
        raise UsageError(f"{_label(argument)} takes a whole number.") from None
    if (choices := argument.options.get("choices")) and value not in choices:
        raise UsageError(f"{_label(argument)} must be one of {', '.join(choices)}.")
    return value


def _looks_like_option(word: str) -> bool:
    """A negative number does not, nor a quoted phrase that starts with a dash."""
    return word.startswith("-") and len(word) > 1 and not word[1].isdigit() and " " not in word


def _key(argument: Argument) -> str:
    name = next((name for name in argument.names if name.startswith("--")), argument.names[0])
    return str(argument.options.get("dest") or name.lstrip("-").replace("-", "_"))


def _default(argument: Argument) -> Any:
    return argument.options.get("default", False if argument.options.get("action") == "store_true" else None)


def _label(argument: Argument) -> str:
    name = argument.names[0]
    return name if name[0] == "-" else str(argument.options.get("metavar", name.upper()))


def _missing(program: str, argument: Argument) -> UsageError:
    return UsageError(f"`{program}` needs {_label(argument)}. See its --help.")


def _print_help(program: str, command: Command) -> None:
    from argparse import ArgumentParser

    parser = ArgumentParser(prog=program, description=command.summary)
    for names, options in command.arguments:
        parser.add_argument(*names, **options)
    parser.print_help()
