"""When one tool call is another attempt at an earlier one."""

import re

from sessionmcp.store.archive.messages import StoredMessage
from sessionmcp.store.archive.schema import session_of
from sessionmcp.text.shell import (
    Step,
    command_of,
    is_related,
    program_of,
    read_script,
    same_folder,
    same_step,
)

# Of a pattern or a script given as one word. Its start narrows enough, and each token costs a look-up.
_TAIL = re.compile(r"(?<=.{24})[ -/:-@|\\].*", re.DOTALL)


def signature(call: StoredMessage) -> tuple[Step, ...]:
    """What another call must share to be the same one."""
    if call.action == "run":
        return read_script(command_of(call.text)).steps
    if call.action in ("read", "write"):
        return ((call.action, call.text.partition("\n")[0]),)
    return ((call.tool, call.text),)


def _proved(call: StoredMessage) -> frozenset[Step]:
    return read_script(command_of(call.text)).proves if call.action == "run" else frozenset(signature(call))


def unproved(steps: set[Step], call: StoredMessage) -> set[Step]:
    proved = _proved(call)
    if call.action != "run":
        return steps - proved
    return {step for step in steps if not any(same_step(step, other) for other in proved)}


def resembles(failed: StoredMessage, step: Step, call: StoredMessage) -> bool:
    """The same program, run straight afterwards or on the same thing."""
    is_next = session_of(call.id_) == session_of(failed.id_) and call.position <= failed.position + 3
    return any(
        (is_next and program(call, other) == program(failed, step))
        or (call.action == "run" and is_related(step, other))
        for other in _proved(call)
    )


def program(call: StoredMessage, step: Step) -> Step:
    return program_of(step) if call.action == "run" else step[:1]


def is_retry(failed: StoredMessage, call: StoredMessage) -> bool:
    return is_same_place(failed, call) and not unproved(set(signature(failed)), call)


def is_same_place(failed: StoredMessage, call: StoredMessage) -> bool:
    if failed.action != "run" or call.action != "run":
        return failed.action == call.action
    return same_folder(read_script(command_of(failed.text)), read_script(command_of(call.text)))


def search_words(call: StoredMessage, step: Step) -> str:
    """A query that every call with this step matches. It only narrows what has to be read."""
    if call.action in ("read", "write"):
        # The folders above are in every call of the project, and cost the most to look up.
        words = ["/".join(path.split("/")[-2:]) for path in step[1:]]
    elif call.action != "run":
        words = [_TAIL.sub("", word) for word in " ".join(step[1:]).split()[:8]]
    else:
        words = [_TAIL.sub("", word.rstrip("/").rpartition("/")[2]) for word in step[:8] if "<<" not in word]
    quoted = ['"' + word.replace('"', " ") + '"' for word in words if len(word) < 300]
    return " ".join(
        f"({word} OR {word[1:-1]}3)" if word in ('"python"', '"pip"') else word for word in quoted
    )
