"""The stand-ins do at run time what the names in `typing` do."""

import pickle
import typing

from sessionmcp import light_typing
from sessionmcp.model import Excerpt


def observed(names):
    class Span(names.NamedTuple):
        """Part of a line."""

        start: int
        side: names.Literal[-1, 1] | None
        end: int = 9

        @property
        def size(self):
            return self.end - self.start

    span = Span(2, side=-1)
    shape = Span._fields, Span._field_defaults, Span.__doc__, hasattr(span, "__dict__")
    return shape, tuple(span), repr(span), span._asdict(), span._replace(end=5).size


def test_a_record_is_the_same():
    assert observed(light_typing) == observed(typing)


def test_a_record_can_be_sent_to_another_process():
    assert type(pickle.loads(pickle.dumps(Excerpt("text")))) is Excerpt
