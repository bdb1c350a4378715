"""Gives a function, a class, a method or an attribute of the library its meaning in a general statement."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from operator import attrgetter
from typing import Any, TypeVar, cast

from verify.kernel.general.sorts import Meaning, Sort
from verify.kernel.general.terms import LOOPS, Loops, Term, called, sort_of, stated_arguments
from verify.kernel.graph import Expr

_Function = TypeVar("_Function", bound=Callable[..., Any])


def attribute(owner: Sort, name: str, gives: Sort, coq: str, **more: Any) -> None:
    """The meaning of a field or a property of the things of the sort `owner`."""
    owner.members[name] = Meaning(name, [owner], gives, coq, attrgetter(name), **more)


def method(takes: list[Sort], gives: Sort, coq: str, **more: Any) -> Callable[[_Function], _Function]:
    """The meaning of a method. Its first argument is the object.

    One with a `type` declares a variable. It takes `let` and a name next, which `takes` leaves out. Its `coq`
    is what every subclass promises of that variable, which is {1}.
    """

    def decorate(function: _Function) -> _Function:
        name, signature = function.__name__, inspect.signature(function)

        def build(owner: Any, *arguments: Any) -> Any:
            return getattr(owner, name)(*arguments)

        takes[0].members[name] = Meaning(name, takes, gives, coq, build, signature=signature, **more)
        return function

    return decorate


def _is_abstract(value: Any, loops: Loops) -> bool:
    if isinstance(value, Term):
        return True
    return type(value) in (list, tuple) and any(
        isinstance(item, Term) or (isinstance(item, Expr) and loops.ended_in(item)) for item in value
    )


def _fits(value: Any, sort: Sort) -> bool:
    """Whether a list has the entries of this sort."""
    entry = value.sort.entry if isinstance(value, Term) else sort_of(value[0])
    return entry is sort.entry


def _in_general(meaning: Meaning, bound: inspect.BoundArguments, loops: Loops, *, if_it_fits: bool) -> Any:
    """None if no argument is abstract. Iterators among them are replaced by lists."""
    bound.apply_defaults()
    for name, value in bound.arguments.items():
        if not isinstance(value, Term) and isinstance(value, Iterator):
            bound.arguments[name] = list(value)
    values = list(bound.arguments.values())
    if not any(_is_abstract(value, loops) for value in values):
        return None
    if if_it_fits and not _fits(values[0], meaning.takes[0]):
        return None
    return called(meaning, *stated_arguments(meaning, bound))


def general(takes: list[Sort], gives: Sort, coq: str, **more: Any) -> Callable[[_Function], _Function]:
    """The meaning of a function. One of a single list may have a meaning for each sort of entry."""

    def decorate(concrete: _Function) -> _Function:
        signature, has_another = inspect.signature(concrete), hasattr(concrete, "__wrapped__")
        meaning = Meaning(concrete.__name__, takes, gives, coq, concrete, **more)

        @wraps(concrete)
        def call(*arguments: Any, **named: Any) -> Any:
            if (loops := LOOPS.get()) is None:
                return concrete(*arguments, **named)
            bound = signature.bind(*arguments, **named)
            value = _in_general(meaning, bound, loops, if_it_fits=has_another)
            return concrete(*bound.args, **bound.kwargs) if value is None else value

        return cast(_Function, call)

    return decorate


def constructor(kind: type, takes: list[Sort], gives: Sort, coq: str, **more: Any) -> None:
    """The meaning of making an object of the class `kind`."""
    meaning, signature = Meaning(kind.__name__, takes, gives, coq, kind, **more), inspect.signature(kind)

    def new(cls: type, *arguments: Any, **named: Any) -> Any:
        loops = LOOPS.get() if cls is kind else None
        value = loops and _in_general(meaning, signature.bind(*arguments, **named), loops, if_it_fits=False)
        return object.__new__(cls) if value is None else value

    kind.__new__, kind.__signature__ = new, signature  # type: ignore[assignment, attr-defined]
