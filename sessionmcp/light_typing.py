"""The few names of `typing` that search and the hooks need, without the cost of importing it.

With `re`, which it loads, that is over half of a bare Python start. Type checkers see the real names.
At run time annotations only have to evaluate, and a record is a plain `collections.namedtuple`.
"""

__all__ = ["TYPE_CHECKING", "Any", "Literal", "NamedTuple", "NewType", "TypeVar", "get_args"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, NamedTuple, NewType, TypeVar, get_args
else:
    from collections import namedtuple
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
            declared = super().__new__(cls, name, (), body)
            if not bases:
                return declared
            fields = declared.__annotations__
            defaults = [body[field] for field in fields if field in body]
            record = namedtuple(name, fields, defaults=defaults, module=body["__module__"])
            for key in body.keys() - fields:
                setattr(record, key, body[key])
            return record

    class NamedTuple(metaclass=_RecordType):
        pass
