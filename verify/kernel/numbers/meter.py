"""Counts the work done in this process."""

# The cases that were drawn, traced or judged. A claim hangs when this count stands still.
cases = 0
# The terms that finite sums have added up, which the size of a formula does not show.
terms = 0
# About how many operations on short numbers those terms took.
work = 0
# The rationals that sums have replaced by balls for their length.
roundings = 0
