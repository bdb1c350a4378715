"""Counts the work done in this process."""

import math

# The cases that were drawn, traced or judged. A claim hangs when this count stands still.
cases = 0
# The terms that finite sums have added up, which the size of a formula does not show.
terms = 0
# About how many operations on short numbers those terms took.
work = 0
# The rationals that sums have replaced by balls for their length.
roundings = 0
# What the searches for extrema may still spend, if the claim has such an allowance.
extremum_work_left = math.inf


class OutOfAllowance(BaseException):
    """Ends the whole claim, so no search may catch it."""


def spend_on_extremum(operations: int) -> None:
    global extremum_work_left
    extremum_work_left -= operations
    if extremum_work_left < 0:
        raise OutOfAllowance
