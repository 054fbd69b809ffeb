"""What a rule is, and what it reports."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Literal, NamedTuple

from sessionmcp.secrets.values import is_placeholder, is_weak, service_of

_SOURCE_PATH = (
    r"\.(?:pyi?|[mc]?js|[jt]sx|ts|go|rs|java|kt|scala|swift|[ch](?:pp)?|c[cs]|rb|php|lua|dart|vue|exs?)$"
)
_CONFIG_PATH = r"\.(?:ya?ml|ini|cfg|cnf|conf|properties|env(?:\.\w+)?)$"
_SAMPLE_PATH = (
    r"(?:^|/)(?:tests|__tests__|fixtures|testdata|examples)/(?:[^/]*/){0,2}[^/]*\.\w{2,4}$|(?:^|/)test_[^/]*$"
    r"|[._/](?:test|spec)\.\w+$|\.(?:example|sample|template|dist)(?:\.\w+)?$"
)


class Finding(NamedTuple):
    """Where a value stands, in characters.

    A `secret` is to be redacted. A `setting` is worth recording but stays readable, and may enclose a
    secret. `confident` says that a person would want it in their vault, and that it is safe to remove
    wherever else it appears.
    """

    start: int
    end: int
    rule: str
    name: str
    service: str
    role: Literal["secret", "setting"] = "secret"
    confident: bool = False


class Hit(NamedTuple):
    """A place where a rule's trigger ended."""

    text: str
    at: int
    path: str
    rule: str

    def secret(self, start: int, end: int, name: str, service: str = "", sure: bool = True) -> Finding:
        value = self.text[start:end]
        confident = sure and not is_weak(value) and not is_placeholder(value)
        return Finding(start, end, self.rule, name, service or service_of(name, value), "secret", confident)

    def setting(self, start: int, end: int, name: str, service: str = "") -> Finding:
        service = service or service_of(name, self.text[start:end])
        in_use = not self.is_sample() and not self.path.endswith(("README.md", ".rst"))
        return Finding(start, end, self.rule, name, service, "setting", in_use)

    def is_sample(self) -> bool:
        """The text is a test, fixture or template, whose values are mostly made up."""
        return bool(self.path) and compiled(_SAMPLE_PATH).search(self.path[-300:]) is not None

    def is_source(self) -> bool:
        return compiled(_SOURCE_PATH).search(self.path[-8:]) is not None

    def is_config(self) -> bool:
        return compiled(_CONFIG_PATH).search(self.path[-20:]) is not None

    def before(self, end: int, reach: int = 160) -> str:
        """The line up to `end`, or the last `reach` characters of that."""
        return self.text[max(0, end - reach) : end].rpartition("\n")[2].rpartition("\0")[2]

    def above(self, reach: int) -> str:
        """The last `reach` characters of this text, earlier lines included."""
        return self.text[max(0, self.at - reach) : self.at].rpartition("\0")[2]

    def match(self, pattern: str, start: int, reach: int = 512) -> re.Match[str] | None:
        return compiled(pattern).match(self.text, start, start + reach)

    def skip(self, pattern: str, start: int, reach: int = 512) -> int:
        """Where `pattern` ends, or `start` if it is not there."""
        found = self.match(pattern, start, reach)
        return found.end() if found else start

    def behind(self, pattern: str, reach: int = 160) -> re.Match[str] | None:
        """The last match in the line before the trigger's end."""
        start = self.at - len(self.before(self.at, reach))
        found = list(compiled(pattern).finditer(self.text, start, self.at))
        return found[-1] if found else None


class Rule(NamedTuple):
    """`trigger` is a Hyperscan pattern that ends at few places; `confirm` looks around each of them.

    Several small triggers compile much faster than one that joins them. In examples, «» surround a
    secret, ‹› a setting, and `{hex:32}` stands for generated characters.
    """

    id: str
    trigger: str | tuple[str, ...]
    confirm: Callable[[Hit], Iterable[Finding]]
    finds: tuple[str, ...]
    spares: tuple[str, ...]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Most runs need few of the patterns, so each is compiled when first used."""
    return re.compile(pattern, re.ASCII)
