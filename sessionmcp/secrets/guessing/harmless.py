"""Places where no guess is made, whatever the network says, since a wrong one would do real harm."""

from sessionmcp.secrets.guessing.places import Candidate
from sessionmcp.secrets.rules.rule import Hit, compiled

_OPENS_STRING_OR_COMMENT = r"""["'`#]|//|/\*|^\s*(?:\*|--)|\[\["""
_NAME_OR_PATH = r"""(?:[\w./-]+|(?:~?/|[A-Z]:\\)(?:[^\n\0"'=:-]|(?<! )-)+)(?:$|[\n\0])"""
_LONGEST_LABEL = 400


def is_harmless(candidate: Candidate, hit: Hit) -> bool:
    """`hit` is at the candidate's start."""
    value = hit.text[candidate.start : candidate.end]
    is_variable = candidate.kind != "quoted" and _is_variable(value, hit)
    return is_variable or _is_other_argument(value, hit) or _is_in_label(hit)


def _is_variable(value: str, hit: Hit) -> bool:
    """In source code, a value is a number, or stands in a string or a comment. PHP marks its variables."""
    if not hit.is_source() or hit.path.endswith(".php") or value.isdigit():
        return False
    return not compiled(_OPENS_STRING_OR_COMMENT).search(hit.before(hit.at))


def _is_other_argument(value: str, hit: Hit) -> bool:
    """A user, a port, a process, or the prompt that an agent is given."""
    if hit.text.endswith((" -u ", " --user ", " --username "), 0, hit.at):
        return True
    if not hit.text.endswith((" -p ", " -p '", ' -p "'), 0, hit.at):
        return False
    return value.isdigit() or bool(compiled(r"\b(?:claude|gemini|copilot)\b").search(hit.before(hit.at)))


def _is_in_label(hit: Hit) -> bool:
    """A first line that is one name or path is a branch, project, id or file, which things are found by."""
    above = hit.above(_LONGEST_LABEL)
    is_first_line = "\n" not in above and len(above) < _LONGEST_LABEL
    return is_first_line and hit.match(_NAME_OR_PATH, hit.at - len(above), _LONGEST_LABEL) is not None
