"""A remembered result is given again only for the very same call."""

from flint import arb, ctx, fmpq

from verify.analysis.memory import remembered
from verify.kernel.numbers.lengths import repeated
from verify.kernel.numbers.reals import precision


def test_only_the_same_number_at_the_same_precision_is_recalled():
    calls = []
    function = remembered(lambda x: calls.append(x))
    for _ in range(2):
        for x in (fmpq(1), arb(1), arb(1, 1e-30), arb(1, 2e-30), arb(2, 1e-30)):
            function(x)
        with precision(ctx.prec + 1):
            function(fmpq(1))
        with repeated(1000):
            function(fmpq(1))
        assert len(calls) == 7
