"""What a command's output says about how it went."""

import re

from sessionmcp.light_typing import Literal
from sessionmcp.text.shell import command_of, read_script

Outcome = Literal["passed", "failed", "unknown"]

_ENDS_READ = 2000
# Verdicts that tools print about their own run. A mere mention of an error is not one.
_VERDICT = r"""(?mx)^[ \t=]*(?:
    (?:[\w:.]+[ \t]+|\d+\ \w+,\ ){0,6}[1-9]\d*\ (?:failed|failing|failures?|errors?)(?:$|[,.;]|\ [(|=]|\ in\ )
  | FAIL(?:ED)?\b | ---\ FAIL | test\ result:\ FAILED | \#\ fail\ [1-9]
  | BUILD\ FAIL | \*\*\ (?:BUILD|TEST)\ FAILED | Failed\ to\ compile | make(?:\[\d+\])?:\ \*\*\*
  | Traceback\ \(most\ recent | (?:\w+\.)*[A-Z]\w*(?:Error|Exception): | panic: | fatal: | \*\*\ \(\w+
  | error(?:\[\w+\])?: | Error: | ERROR: | npm\ (?:ERR!|error)
  | \S{1,200}:\ (?:fatal\ )?error(?::|\ TS\d) | \S{1,200}\.go:\d+:\d+:\ \S | ✖\ \d+\ problems?\ \([1-9]
  | (?:\S+\ ){1,4}command\ not\ found | \S+\ \d+:\ \S+\ not\ found$
  | (?i:exit(?:\ code|\ status)?)[:=\ ]+[1-9]\d*$
)"""
# A test run that ends well may have logged any number of errors on its way.
_ALL_CLEAR = r"""(?mx)\b0\ (?:failures|failed|errors)\b | ^[ \t=]*(?:Tests:?\ +)?\d+\ pass(?:ed|ing)\b
  | ^(?:OK|PASS|ok)\b | All\ checks\ passed | BUILD\ SUCCE"""
_COUNTED_FAILURE = r"\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|\bFAIL"
_CAUSES = (
    r"(?m)Error:|Exception:|error(?::|\[| TS)|ERROR:|panic:|fatal:|^E   |\*\* \(|^ +1\) ",
    r"FAIL|CONFLICT|not found|[Ee]rror\b|[Ff]ail",
)
_NO_SUCH_FILE = r"(?m)^\w+: .{1,300}: No such file"
_NOT_FINISHED = ("Command running in background", "Process running with session", "Command was manually")


def outcome_of(call: str, output: str, is_error: bool) -> Outcome:
    """How a command went. Its output overrules an exit status that a pipe or a `;` has replaced."""
    script = read_script(command_of(call))
    if is_error:
        found_nothing = script.ends_in_search and output.strip() in ("", "Error", "Exit code 1")
        return "unknown" if found_nothing else "failed"
    if output.startswith(_NOT_FINISHED):
        return "unknown"
    if script.only_looks and ("||" in call or re.search(_NO_SUCH_FILE, output[:_ENDS_READ])):
        return "unknown"
    return "failed" if script.hides_status and says_failed(output) else "passed"


def says_failed(output: str) -> bool:
    if len(output) > 2 * _ENDS_READ:
        output = f"{output[:_ENDS_READ]}\n…{output[-_ENDS_READ:]}"
    verdicts = list(re.finditer(_VERDICT, output))
    if not verdicts:
        return False
    if any(re.search(_COUNTED_FAILURE, verdict[0]) for verdict in verdicts):
        return True
    return not re.search(_ALL_CLEAR, output[verdicts[-1].end() :])


def telling_part(output: str) -> str:
    """A failure's output from the line that best names its cause."""
    text = output if len(output) < 20_000 else f"{output[:10_000]}\n{output[-10_000:]}"
    for cause in _CAUSES:
        if found := re.search(cause, text):
            start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - 120)
            return "…" * bool(start) + text[start:]
    return text
