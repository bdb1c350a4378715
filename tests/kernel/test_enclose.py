from flint import arb, ctx

from verify import enclose
from verify.kernel.graph import Expr, Routine


class Tiring(Routine):
    """Like an integral that runs out of work, it does worse when it aims higher."""

    name = "tiring"

    def enclose(self):
        return arb(1, 2.0**-60 if ctx.prec < 128 else 2.0**-10)


def test_more_precision_that_widens_the_ball_is_not_kept():
    assert enclose(Expr("routine", (), Tiring())).rad() < 2.0**-59
