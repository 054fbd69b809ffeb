"""The few names of `typing` that search and the hooks need, without the cost of importing it.

With `re`, which it loads, that is over half of a bare Python start. Type checkers see the real names.
At run time annotations only have to evaluate. Records are not made by `collections.namedtuple`, which
compiles a constructor for each: the two dozen that a search declares would take a fifth of a start.
"""

__all__ = ["TYPE_CHECKING", "Any", "Literal", "NamedTuple", "NewType", "TypeVar", "get_args"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, NamedTuple, NewType, TypeVar, get_args
else:
    from operator import itemgetter
    from types import GenericAlias

    Any = object

    class Literal:
        __class_getitem__ = classmethod(GenericAlias)

    def get_args(literal):
        return literal.__args__

    def NewType(name, base):
        return base

    def TypeVar(name, *choices, **limits):
        return object

    class _RecordType(type):
        def __new__(cls, name, bases, body):
            record = super().__new__(cls, name, bases, {**body, "__slots__": ()})
            record._fields = record.__match_args__ = tuple(record.__annotations__)
            record._field_defaults = {field: body[field] for field in record._fields if field in body}
            for place, field in enumerate(record._fields):
                setattr(record, field, property(itemgetter(place)))
            return record

    class NamedTuple(tuple, metaclass=_RecordType):
        def __new__(cls, /, *values, **named):
            if named or len(values) != len(cls._fields):
                rest, given = cls._fields[len(values) :], cls._field_defaults | named
                values += tuple([given[field] for field in rest if field in given])
                if len(values) != len(cls._fields) or named.keys() - rest:
                    raise TypeError(f"{cls.__name__} takes each of these once: {', '.join(cls._fields)}")
            return tuple.__new__(cls, values)

        @classmethod
        def _make(cls, values):
            return cls(*values)

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def _replace(self, /, **changes):
            return type(self)(*[changes.pop(*field) for field in self._asdict().items()], **changes)

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            fields = ", ".join(f"{field}={value!r}" for field, value in self._asdict().items())
            return f"{type(self).__name__}({fields})"
