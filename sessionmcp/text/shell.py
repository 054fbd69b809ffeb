"""Reading a shell command well enough to tell what it does, and when two are the same. Nothing is run."""

import re
from functools import lru_cache

from sessionmcp.light_typing import NamedTuple

Step = tuple[str, ...]
"""One program and its arguments, without what makes no difference to what it does."""

_LONGEST_READ = 4000
_HEREDOC = re.compile(r"""<(?<!<<)<-? ?\\?['"]?([A-Za-z_]\w*)['"]?""")
_TOKEN = r"""\#[^\n]*|&&|\|\||\|&?|[;\n(){}](?<!\$[({])|\d?&?>>?(?:&[\d-]|\ ?[^\s;|&()]*)|&
    |(?>(?:\$\([^()]*\)|\$\{[^{}]*\}|[^\s;|&()>'"\\$]+|\$|\\.|'[^']*'?|"(?>(?:[^"\\]+|\\.)*)"?)+)"""
_SEPARATORS = frozenset({"&&", "||", "|", "|&", ";", "\n", "&", "(", ")", "{", "}"})


def _names(text: str) -> frozenset[Step]:
    return frozenset(tuple(name.split()) for name in text.split(","))


# Words before the program that matters.
_LAUNCHERS = _names(
    "sudo, time, env, exec, nohup, nice, timeout, npx, bunx, uvx, do, then, else, if, while, until, !,"
    "uv run, poetry run, pipenv run, pdm run, hatch run, bundle exec, pnpm exec, python -m"
)
_SCAFFOLDING = _names(
    "cd, pushd, popd, echo, printf, export, set, unset, source, ., sleep, true, :, exit, wait, clear,"
    "for, done, fi, git add"
)
_LOOKING = _names(
    "ls, cat, head, tail, less, more, grep, egrep, rg, ag, find, fd, tree, wc, pwd, which, type, file, stat,"
    "du, df, ps, pgrep, lsof, date, whoami, uname, printenv, diff, sort, uniq, cut, tr, awk, sed, jq, nl,"
    "tee, column, xxd, od, test, [, [[, realpath, readlink, basename, dirname, command, journalctl, man,"
    "git status, git diff, git log, git show, git branch, git remote, git rev-parse, git ls-files, git grep,"
    "git blame, git reflog, git check-ignore, git stash list, git worktree list, git config --get,"
    "gh pr view, gh pr list, gh pr diff, gh pr checks, gh issue view, gh issue list, gh run view,"
    "gh run list, docker ps, docker logs, docker images, docker compose logs, docker compose ps,"
    "kubectl get, kubectl logs, kubectl describe"
)
_IDLE = _SCAFFOLDING | _LOOKING
_LOUDNESS = re.compile(r"-[qv]+|-[xsv]{2,4}|--(?:quiet|verbose|silent|no-pager|(?:no-)?colou?r\S*|tb=\w+)")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_OPTION = re.compile(r"-|\d+[smh]?$")
_PROGRAM_VARIANT = re.compile(r"^[^=]*bin/|(?<=python)[\d.]+$|(?<=pip)3$")
_NO_WORD = re.compile(r"#|\d?&?>")
_INTO_FILE = re.compile(r">>? ?(?!/dev/)[^&> ]")


class Script(NamedTuple):
    steps: tuple[Step, ...]
    """What it is run for: the steps that do something, or else those that look at something."""
    proves: frozenset[Step]
    """The steps that its success vouches for."""
    only_looks: bool
    hides_status: bool
    """One of its steps could fail and leave the exit status at zero."""
    ends_in_search: bool
    """Its exit status is that of a `grep`, which fails when it finds nothing."""
    folder: str
    """Where it changes to first, if it does."""


def command_of(call: str) -> str:
    """A stored call's command, without the description that follows it."""
    command, found, description = call.rpartition("\n# ")
    return command if found and "\n" not in description else call


@lru_cache(maxsize=512)
def read_script(command: str) -> Script:
    acting: list[Step] = []
    looking: list[Step] = []
    chained: list[Step] = []
    hides_status = False
    folder = ""
    step: Step = ()
    for joint, words in _simple_commands(command):
        step = _step(words)
        if joint != "&&":
            hides_status = hides_status or bool(acting)
            chained.clear()
        chained.append(step)
        if step[:1] == ("cd",) and not acting:
            folder = step[-1].removeprefix("./").rstrip("/")
        if _edits_in_place(step) or (step and not _starts_with(step, _IDLE)):
            acting.append(step)
        elif _starts_with(step, _LOOKING) and joint not in ("|", "|&"):
            looking.append(step)
    steps = tuple(dict.fromkeys(acting or looking)) or (step,)
    is_search = step[:1] in (("grep",), ("egrep",), ("rg",))
    return Script(steps, frozenset((*steps, *chained)), not acting, hides_status, is_search, folder)


def same_folder(one: Script, other: Script) -> bool:
    """False only where both say where they run, and the places differ."""
    shorter, longer = sorted((one.folder, other.folder), key=len)
    return not shorter or f"/{longer}".endswith(f"/{shorter.lstrip('~./')}")


def same_step(one: Step, other: Step) -> bool:
    return one == other or (len(one) == len(other) and all(map(_same_word, one, other)))


def program_of(step: Step) -> Step:
    """The program and its subcommand: `go test` for `go test ./... -run Login`."""
    return step[: 2 if step[1:] and re.fullmatch(r"[a-z][a-z:-]*", step[1]) else 1]


def is_related(one: Step, other: Step) -> bool:
    """Whether both run one program on the same thing, or one takes in the other."""
    programs = program_of(one), program_of(other)
    shared = min(map(len, programs))
    if one[:shared] != other[:shared]:
        return False
    mine, theirs = (
        [word.removeprefix("./").rstrip("./") for word in step[shared:20] if word[:1] != "-"]
        for step in (one, other)
    )
    if not mine or not theirs:
        return programs[0] == programs[1]
    return any(a.startswith(b) or b.startswith(a) or _same_word(a, b) for a in mine for b in theirs)


def _same_word(one: str, other: str) -> bool:
    """A file is the same from whichever folder it is named."""
    shorter, longer = sorted(
        (one.removeprefix("./").rstrip("/"), other.removeprefix("./").rstrip("/")), key=len
    )
    is_path = longer.startswith("/") or re.search(r"\w[./]\w", shorter)
    return shorter == longer or bool(is_path and longer.endswith(f"/{shorter}"))


def _simple_commands(command: str) -> list[tuple[str, list[str]]]:
    """The words of each, with the operator that comes before it."""
    text = _without_heredocs(command)[:_LONGEST_READ].replace("\\\n", " ")
    found: list[tuple[str, list[str]]] = [("&&", [])]
    for token in re.findall(_TOKEN, text, re.VERBOSE | re.DOTALL):
        if token not in _SEPARATORS:
            found[-1][1].append(token)
        elif found[-1][1]:
            found.append(("" if token in "(){}" else token, []))
        elif not found[-1][0] and token not in "(){}":
            found[-1] = token, []
    return [(joint, words) for joint, words in found if words and not words[0].startswith("#")]


def _without_heredocs(command: str) -> str:
    """Each body becomes one word, which is the same only for the same body."""
    pieces: list[str] = []
    start = 0
    while len(pieces) < 60 and (opening := _HEREDOC.search(command, start)):
        body = command.find("\n", opening.end())
        closing = body >= 0 and re.compile(rf"\n\t*{opening[1]}(?!\w)").search(command, body)
        if not closing:
            break
        word = f"<<{hash(command[body : closing.start()]):x}"
        pieces += [command[start : opening.start()], word, command[opening.end() : body]]
        start = closing.end()
    return "".join([*pieces, command[start:]])


def _step(tokens: list[str]) -> Step:
    words = _launched([word.replace('"', "").replace("'", "") for word in tokens if not _NO_WORD.match(word)])
    step = [*words[:1], *(word for word in words[1:] if word[:1] != "-" or not _LOUDNESS.fullmatch(word))]
    while step[:1] == ["git"] and step[1:2] in (["-C"], ["-c"]):
        del step[1:3]
    if step[:2] == ["git", "commit"]:
        # The message is reworded from one attempt to the next.
        return "git", "commit"
    if step[:1] in (["npm"], ["pnpm"], ["yarn"], ["bun"]) and step[1:2] == ["run"]:
        del step[1]
    if step[:1] in (["cat"], ["echo"], ["printf"]) and (files := list(filter(_INTO_FILE.match, tokens))):
        return *step, *files, ">"
    return tuple(step)


def _launched(words: list[str]) -> list[str]:
    """From the program that matters on: without variables, launchers and their options."""
    is_launched = False
    while words:
        words[0] = _PROGRAM_VARIANT.sub("", words[0][:200])
        launcher = 1 if (words[0],) in _LAUNCHERS else 2 if tuple(words[:2]) in _LAUNCHERS else 0
        if not (launcher or _ASSIGNMENT.match(words[0]) or (is_launched and _OPTION.match(words[0]))):
            break
        is_launched = is_launched or bool(launcher)
        del words[: launcher or 1]
    return words


def _starts_with(step: Step, names: frozenset[Step]) -> bool:
    return step[:1] in names or step[:2] in names or step[:3] in names


def _edits_in_place(step: Step) -> bool:
    if step[:1] == ("sed",):
        return any(re.match(r"-[a-zA-Z]?i|--in-place", word) for word in step)
    return step[-1:] == (">",) or (step[:1] == ("find",) and "-delete" in step)
