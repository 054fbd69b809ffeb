"""The stand-ins do at run time what the names in `typing` do."""

import pickle
import typing

import pytest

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
    made = Span._make(iter((1, None, 3))), Span(end=4, side=1, start=0), Span.__match_args__
    return shape, made, tuple(span), repr(span), span._asdict(), span._replace(end=5).size


def test_a_record_is_the_same():
    assert observed(light_typing) == observed(typing)


def test_a_record_can_be_sent_to_another_process():
    assert type(pickle.loads(pickle.dumps(Excerpt("text")))) is Excerpt


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: Excerpt(),
        lambda: Excerpt(highlights=()),
        lambda: Excerpt("text", (), "more"),
        lambda: Excerpt("text", text="again"),
        lambda: Excerpt("text", colour="red"),
        lambda: Excerpt("text")._replace(colour="red"),
    ],
)
def test_a_record_refuses_missing_and_stray_fields(misuse):
    with pytest.raises(TypeError, match="Excerpt takes each of these once: text, highlights"):
        misuse()


def test_a_record_cannot_be_changed():
    with pytest.raises(AttributeError):
        Excerpt("text").text = "other"
