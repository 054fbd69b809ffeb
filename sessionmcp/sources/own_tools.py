"""Recognising sessionmcp's own calls. Their results repeat the archive and may hold revealed credentials."""

import re
from collections.abc import Iterator
from itertools import chain

_NAME = "sessionmcp"
# Each client joins server and tool in its own way, and a plugin puts its name in front.
_MCP_TOOL = re.compile(r"(?:mcp[_-]{1,2})?(?:plugin_.*_|user-)?sessionmcp[_.:/-]")
_SCRIPTED_TOOL = re.compile(r"tools(?:\.|\[['\"])(?:mcp__)?sessionmcp(?![a-z0-9])")
_SCRIPT_STRING = re.compile(r"""'(?>(?:[^'\\]++|\\.)*)'?|"(?>(?:[^"\\]++|\\.)*)"?|`[^`]*+`?""")

_HEREDOC = re.compile(r"(?<!<)<<-?[ \t]*\\?['\"]?(\w+)")
_TOKEN = re.compile(
    r"""(?>(?:[^\s;&|()`'"\\#]++|\\.|'[^']*+'|"(?>(?:[^"\\]++|\\.)*)"|(?<=\S)#)+)|#.*|[;&|()`\n]"""
)
_SUBSTITUTION = re.compile(r"(?:\$\(|`)([^()`]*+)")
_SEPARATORS = frozenset(";&|()`\n")
_LAUNCHER = re.compile(
    r"if|then|elif|else|do|while|until|[!{]|time|timeout|env|exec|command|nice|nohup|sudo|xargs|watch"
    r"|uvx?|pipx|poetry|pdm|hatch|tool|run|python[\d.]*|py"
)
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "eval"})
_OWN_PROGRAMS = (_NAME, f"{_NAME}.cli", f"{_NAME}.exe")
# What stands around a question without being work of its own.
_GLUE = frozenset(
    "cd echo printf export true sleep for done fi "  # noqa: SIM905
    "head tail grep rg jq wc sort uniq cut tr less".split()
)
_DUPLICATION = re.compile(r">&\d|&(?=>)")
_SETTING = re.compile(r"-|\w+=|\d")
_OPTIONS_WITH_VALUE = frozenset({"--from", "--with", "--project", "--directory", "--python", "--spec", "-u"})


def is_own_tool(tool: str) -> bool:
    return _NAME in tool and _MCP_TOOL.match(tool) is not None


def is_own_script(script: str) -> bool:
    """Whether JavaScript that drives an agent's tools calls one of ours, or passes our command to a shell."""
    if _NAME not in script:
        return False
    strings = (quoted[1:-1].replace("\\n", "\n") for quoted in _SCRIPT_STRING.findall(script))
    return _SCRIPTED_TOOL.search(script) is not None or any(map(runs_own_command, strings))


def runs_own_command(command: str) -> bool:
    """Whether a shell command runs the sessionmcp CLI, as opposed to mentioning it."""
    return _NAME in command and any(words[0] == _NAME for words in _programs(command))


def does_other_work(command: str) -> bool:
    """Whether a shell command does more than ask sessionmcp something and trim the answer."""
    return any(
        words[1:3] == ["creds", "run"] if words[0] == _NAME else words[0] not in _GLUE
        for words in _programs(command)
    )


def _programs(command: str, depth: int = 0) -> Iterator[list[str]]:
    """The name and arguments of each program that a shell command runs."""
    if depth > 3:
        return
    words: list[str] = []
    plain = _DUPLICATION.sub(" ", _without_heredocs(command).replace("\\\n", " "))
    for token in chain((found[0] for found in _TOKEN.finditer(plain)), "\n"):
        if token in _SEPARATORS:
            yield from _launched(words, depth)
            words = []
        elif not token.startswith("#"):
            words.append(token.strip("'\""))
            for inner in _SUBSTITUTION.findall(token) if '"' in token and token[0] != "'" else ():
                yield from _programs(inner, depth + 1)


def _launched(words: list[str], depth: int) -> Iterator[list[str]]:
    previous = ""
    for position, word in enumerate(words):
        program = word.rpartition("/")[2]
        if previous == "command" and word in ("-v", "-V"):
            return
        if not (_SETTING.match(word) or previous in _OPTIONS_WITH_VALUE or _LAUNCHER.fullmatch(program)):
            arguments = words[position + 1 :]
            scripts = [script for script in arguments if " " in script] if program in _SHELLS else []
            for script in scripts:
                yield from _programs(script, depth + 1)
            if not scripts:
                yield [_NAME if program in _OWN_PROGRAMS else program, *arguments]
            return
        previous = word


def _without_heredocs(command: str) -> str:
    kept = []
    closing = None
    for line in command.split("\n"):
        if closing is None:
            kept.append(line)
            closing = opening[1] if (opening := _HEREDOC.search(line)) else None
        elif line.strip() == closing:
            closing = None
    return "\n".join(kept)
