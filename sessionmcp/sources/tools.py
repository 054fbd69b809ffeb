"""What a tool call does and how it reads, whichever agent made it."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from sessionmcp.model import Action
from sessionmcp.sources.own_tools import does_other_work, is_own_script, is_own_tool, runs_own_command
from sessionmcp.sources.patches import Change, parse_patch

REPLACED = "\n--- was ---\n"
"""In an edit's text, this stands between the new text and the text it replaced."""
NEXT_EDIT = "\n--- and ---\n"

_NAMES: dict[Action, str] = {
    "run": "Bash PowerShell Shell bash powershell shell shell_command exec_command local_shell "
    "container.exec run_shell_command run_terminal_cmd",
    "read": "Read NotebookRead ReadFile read view read_file read_many_files view_image",
    "write": "Write Edit MultiEdit NotebookEdit StrReplace ApplyPatch Delete write edit multiedit create "
    "patch apply_patch write_file replace str_replace search_replace",
    "delegate": "Task Agent task subagent spawn_agent delegate_to_agent invoke_agent",
    "ask": "AskUserQuestion AskQuestion ask_user question request_user_input",
    "plan": "ExitPlanMode CreatePlan exit_plan_mode",
}
_ACTIONS = {name: action for action, names in _NAMES.items() for name in names.split()}

_PATH = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_CONTENT = ("content", "file_text", "contents")
_OLD = ("old_string", "oldString", "old_str")
_NEW = ("new_string", "newString", "new_str", "new_source")
_EVERYWHERE = ("replace_all", "replaceAll", "allow_multiple")
_TODO_MARKS = {"completed": "x", "in_progress": "~", "cancelled": "-"}

_BASE64 = re.compile(r"(?:data:[\w/+.-]{1,80};base64,)?[A-Za-z0-9+/]{1024}[A-Za-z0-9+/=]*")
_ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:")
_DEEPEST = 8


class Call(Struct, frozen=True, gc=False):
    action: Action
    text: str
    path: str = ""
    changes: Sequence[Change] = ()
    is_withheld: bool = False
    """Its output includes ours, so only the outcome is kept."""


def describe_call(tool: str, arguments: Any, cwd: str | None) -> list[Call]:
    """One call, or one for each file of a patch, or none for a call of our own."""
    action = _ACTIONS.get(tool)
    if action is None and is_own_tool(tool):
        return []
    if not isinstance(arguments, dict):
        arguments = {"input": arguments}
    if tool in ("exec", "execute") and (script := first_text(arguments, ("input", "code"))):
        return [] if is_own_script(script) else [Call("other", script)]
    if action == "run":
        return _describe_command(arguments, cwd)
    if action == "read" and (path := first_text(arguments, _PATH)):
        path = _resolve(path, cwd)
        return [Call("read", path, path)]
    if action == "write":
        if path := first_text(arguments, _PATH):
            return [_describe_changes(_resolve(path, cwd), _changes(arguments))]
        if patched := _describe_patch(first_text(arguments, ("input", "patch", "patchText")) or "", cwd):
            return patched
    if action == "plan":
        return [Call("plan", first_text(arguments, ("plan", "summary")) or "")]
    if action == "delegate" and (prompt := first_text(arguments, ("prompt", "message"))):
        return [Call("delegate", f"{first_text(arguments, ('description',)) or ''}\n{prompt}".strip())]
    todos = arguments.get("todos") or arguments.get("plan")
    if isinstance(todos, list) and all(isinstance(todo, dict) for todo in todos):
        return [Call("other", "\n".join(map(_describe_todo, todos)))]
    return [Call(action or "other", readable(arguments))]


def first_text(fields: dict[str, Any], names: tuple[str, ...]) -> str | None:
    for name in names:
        if isinstance(value := fields.get(name), str):
            return value
    return None


def readable(value: Any) -> str:
    """JSON as `name: value` lines, with strings unescaped and binary data left out."""
    return "\n".join(_lines("", value, 0))


def _lines(name: str, value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, dict | list):
        pairs = value.items() if isinstance(value, dict) else ((name, item) for item in value)
        if depth < _DEEPEST:
            for inner_name, item in pairs:
                yield from _lines(inner_name, item, depth + 1)
    elif value is not None and value != "":
        text = str(value).lower() if isinstance(value, bool) else str(value)
        shown = "[binary data]" if _BASE64.fullmatch(text) else text
        yield f"{name}: {shown}" if name else shown


def _describe_command(arguments: dict[str, Any], cwd: str | None) -> list[Call]:
    command = arguments.get("command") or arguments.get("cmd") or arguments.get("input") or ""
    if isinstance(command, list):
        words = [str(word) for word in command]
        if words[:1] == ["apply_patch"]:
            command = "\n".join(words)
        elif len(words) == 3 and words[1] in ("-c", "-lc", "-Command"):
            command = words[2]
        else:
            command = shlex.join(words)
    if not isinstance(command, str):
        return [Call("run", readable(arguments))]
    if command.startswith("apply_patch") and (
        patched := _describe_patch(command, first_text(arguments, ("workdir",)) or cwd)
    ):
        return patched
    is_ours = runs_own_command(command)
    if is_ours and not does_other_work(command):
        return []
    description = first_text(arguments, ("description",))
    text = f"{command}\n# {' '.join(description.split())}" if description else command
    return [Call("run", text, is_withheld=is_ours)]


def _describe_patch(patch: str, cwd: str | None) -> list[Call]:
    return [_describe_changes(_resolve(path, cwd), changes) for path, changes in parse_patch(patch)]


def _describe_changes(path: str, changes: list[Change]) -> Call:
    texts = [f"{change.new}{REPLACED}{change.old}" if change.old else change.new for change in changes]
    return Call("write", f"{path}\n{NEXT_EDIT.join(texts)}" if texts else path, path, changes)


def _changes(arguments: dict[str, Any]) -> list[Change]:
    edits = arguments.get("edits")
    changes = []
    for edit in edits if isinstance(edits, list) else [arguments]:
        if not isinstance(edit, dict):
            continue
        if (new := first_text(edit, _NEW)) is not None:
            old = first_text(edit, _OLD)
            # Replacing nothing is how an edit tool creates a file. A notebook cell has no old text.
            changes.append(Change(new, None if old == "" else old or "", any(map(edit.get, _EVERYWHERE))))
        elif (content := first_text(edit, _CONTENT)) is not None:
            changes.append(Change(content))
    return changes


def _describe_todo(todo: dict[str, Any]) -> str:
    mark = _TODO_MARKS.get(str(todo.get("status")), " ")
    return f"[{mark}] {first_text(todo, ('content', 'step', 'description')) or readable(todo)}"


def _resolve(path: str, cwd: str | None) -> str:
    if not cwd or _ABSOLUTE.match(path):
        return path
    return posixpath.normpath(f"{cwd}/{path}")
