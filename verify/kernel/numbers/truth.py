"""Three-valued truth, and the two ways in which a computation can give no value."""

from __future__ import annotations

from enum import Enum


class Undefined(ArithmeticError):
    """The expression certainly has no value here, like log(0)."""


class Undecided(ArithmeticError):
    """The computation could not tell. More precision may help."""


class TooClose(Undecided):
    """The sides of a relation have values, but could not be told apart."""


class TooLong(Undecided):
    """The computation would take more work than its budget allows."""


class MayNotExist(Undecided):
    """A limit or a root was not shown to exist, which more work will hardly change."""


class Truth(Enum):
    """Kleene's logic.

    >>> UNKNOWN & FALSE, UNKNOWN | FALSE
    (Truth.FALSE, Truth.UNKNOWN)
    """

    FALSE = 0
    UNKNOWN = 1
    TRUE = 2

    @staticmethod
    def of(value: bool) -> Truth:
        return TRUE if value else FALSE

    def __and__(self, other: Truth) -> Truth:
        if not isinstance(other, Truth):
            return NotImplemented
        return self if self._value_ <= other._value_ else other

    def __or__(self, other: Truth) -> Truth:
        if not isinstance(other, Truth):
            return NotImplemented
        return self if self._value_ >= other._value_ else other

    def __invert__(self) -> Truth:
        return FALSE if self is TRUE else TRUE if self is FALSE else UNKNOWN

    def __bool__(self) -> bool:
        if self is UNKNOWN:
            raise TooClose("a condition could not be decided")
        return self is TRUE

    def __repr__(self) -> str:
        return str(self)


FALSE, UNKNOWN, TRUE = Truth.FALSE, Truth.UNKNOWN, Truth.TRUE
