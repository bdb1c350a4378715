"""Runs the claims about exponential families on one more family: `verify examples/own_family.py`."""

from verify import Counting, Family, claims_over, expm1, log, reals


class Logarithmic(Family):
    """The logarithmic series laws: the mass at k = 1, 2, ... is proportional to exp(b·k)/k."""

    name = "logarithmic"
    parameters = reals(below=0)
    base = Counting(lambda k: -log(k), start=1)

    def log_partition(self, b):
        return log(-log(-expm1(b)))


claims = claims_over(Logarithmic())
