"""The text that certificates are assembled from. Each copies only the definitions that it names.

A number is an exact rational `Q`, or a ball that holds the true value. What has no value, or none that this
precision can show, raises ArithmeticError. Nothing here may import from the package.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NoReturn, TypeAlias

import mpmath
from flint import acb, arb, arb_mat, ctx, fmpq_mat, fmpz, fmpz_mat
from flint import fmpq as Q

# Annotations are left out of the copies.
Real: TypeAlias = Any
Lazy: TypeAlias = Callable[[], Any]
Function: TypeAlias = Callable[..., Real]

inf = arb("inf")


class Unknown(ArithmeticError):
    """This precision cannot tell."""


def number(text: Any) -> Any:
    return list(map(number, text)) if isinstance(text, list) else Q(*Fraction(str(text)).as_integer_ratio())


def holds(a: Real, relation: str, b: Real) -> Any:
    # A comparison of balls is True only if it is certain, so each answer needs its own.
    cases = {"<": (a < b, a >= b), "<=": (a <= b, a > b), "==": (a == b, a != b), "!=": (a != b, a == b)}
    yes, no = (cases | {">": cases["<="][::-1], ">=": cases["<"][::-1]})[relation]
    if not (yes or no):
        raise ArithmeticError("no value") if arb(a - b).is_nan() else Unknown("too close to tell")
    return yes


def show(left: Real, relation: str, right: Real) -> Any:
    truth = holds(left, relation, right)
    for name, value in ("left", left), ("right", right), ("left - right", left - right):
        print(f"{name} =", value if type(value) is Q and value.height_bits() < 99 else arb(value).str(20))
    print(f"left {relation} right is {truth}")
    return truth


def unknown() -> NoReturn:
    raise Unknown("a condition could not be decided")


def either(first: Lazy, second: Lazy) -> Any:
    try:
        if first():
            return True
    except Unknown:
        return second() or unknown()
    return second()


def both(first: Lazy, second: Lazy) -> bool:
    return not either(lambda: not first(), lambda: not second())


def finite(x: Real) -> Real:
    if not arb(x).is_finite():
        raise ArithmeticError("a value is undefined, or could not be enclosed")
    return x


def enclose(function: Function, x: Real) -> Real:
    y = finite(function(arb(finite(x))))
    return Q(y.unique_fmpz()) if y.is_integer() and abs(y) < 2**64 else y


def times(a: Real, b: Real) -> Real:
    if inf not in (abs(a), abs(b)):
        return a * b
    if not (abs(a) > 0 and abs(b) > 0):
        raise ArithmeticError("0 * inf")
    return inf if (a > 0) == (b > 0) else -inf


def over(a: Real, b: Real) -> Real:
    return Q(0) if abs(b) == inf and arb(a).is_finite() else times(a, finite(Q(1) / b))


def exp(x: Real) -> Real:
    return inf if x == inf else Q(0) if x == -inf else enclose(arb.exp, x)


def expm1(x: Real) -> Real:
    return inf if x == inf else Q(-1) if x == -inf else enclose(arb.expm1, x)


def log(x: Real) -> Real:
    return inf if x == inf else enclose(arb.log, x)


def log1p(x: Real) -> Real:
    return inf if x == inf else enclose(arb.log1p, x)


def log2(x: Real) -> Real:
    if type(x) is Q and x == Q(2) ** (exponent := x.p.bit_length() - x.q.bit_length()):
        return Q(exponent)
    return inf if x == inf else log(x) / log(2)


def xlog_ratio(x: Real, a: Real, b: Real) -> Real:
    """x·log(a/b), where 0·log 0 = 0 and p·log(p/0) = inf."""
    if x == 0 and ((a >= 0 and b >= 0) or (a < 0 and b < 0)):
        return Q(0)
    if (a > 0 and b == 0) or (a == 0 and b > 0) or (a > 0 and b == inf != a):
        return times(x, inf if b == 0 else -inf)
    return times(x, inf if a == inf and b > 0 and b != inf else log(a / b))


def sqrt(x: Real) -> Real:
    if type(x) is Q and x.p.is_square() and x.q.is_square():
        return x.sqrt()
    return inf if x == inf else enclose(arb.sqrt, x)


def power(x: Real, n: Real) -> Real:
    if abs(n) < 2**17 and arb(n).is_integer():
        n = Q(arb(n).mid().fmpq())
    if abs(x) == inf and type(n) is Q and n.q == 1:
        return Q(1) if n == 0 else Q(0) if n < 0 else x if n.p % 2 else inf
    if type(n) is Q and type(x) is Q and x >= 0 and 1 < n.q <= x.height_bits():
        base = Q(x.p.root(int(n.q)), x.q.root(int(n.q)))
        x, n = (base, Q(n.p)) if base**n.q == x else (x, n)
    if type(n) is not Q or n.q != 1:
        return Q(0) if x == 0 and n > 0 else exp(times(n, log(x)))
    if type(finite(x)) is Q and x.height_bits() * abs(n) <= 16 * ctx.prec:
        return x**n.p
    if n > 0 and arb(x).contains(0):
        bound = arb(x).abs_upper() ** n.p
        return bound.union(-bound) if n.p % 2 else bound.union(arb(0)).nonnegative_part()
    return finite(arb(x) ** n.p) if n else Q(1)


def minimum(a: Real, b: Real) -> Real:
    return a if a <= b else b if b <= a else arb(finite(a)).min(arb(finite(b)))


def maximum(a: Real, b: Real) -> Real:
    return a if a >= b else b if b >= a else arb(finite(a)).max(arb(finite(b)))


def floor(x: Real) -> Real:
    if type(x) is Q or abs(x) == inf:
        return Q(x.floor()) if type(x) is Q else x
    n = Q(midpoint(x).floor())
    return n if n <= x < n + 1 else unknown()


def ceil(x: Real) -> Real:
    return -floor(-x)


def midpoint(x: Real) -> Real:
    mantissa, exponent = arb(finite(x)).mid().man_exp()
    return mantissa * Q(2) ** exponent if abs(exponent) < 2**20 else unknown()


def gamma(x: Real) -> Real:
    is_short = type(x) is Q and x.q == 1 and 0 < x <= 2 * ctx.prec
    return Q(fmpz.fac_ui(x.p - 1)) if is_short else enclose(arb.gamma, x)


def binomial(n: Real, k: Real) -> Real:
    if type(k) is Q and k.q == 1:
        if type(finite(n)) is Q and n.q == 1 and k >= 0:
            if n < 0:
                return (-1 if k.p % 2 else 1) * binomial(k - n - 1, k)
            k = min(k, n - k)
            if k >= 0 and n < 2**32 and min(n, k * n.height_bits()) <= 16 * ctx.prec:
                return Q(fmpz.bin_uiui(int(n.p), int(k.p)))
        if k <= 64:
            product = Q(int(k >= 0))
            for factor in range(int(k.p)):
                product *= (n - factor) / (factor + 1)
            return product
    return gamma(n + 1) * enclose(arb.rgamma, k + 1) * enclose(arb.rgamma, n - k + 1)


def hyp0f1(b: Real, z: Real) -> Real:
    return enclose(lambda ball: ball.hypgeom_0f1(arb(b)), z) if b > 0 else unknown()


def gammaincc(a: Real, x: Real) -> Real:
    if not (finite(a) > 0 and x >= 0):
        unknown()
    return Q(int(x == 0)) if x in (0, inf) else finite(arb(x).gamma_upper(arb(a), regularized=1))


def gammainc(a: Real, x: Real) -> Real:
    if not (x > 0 and 2 * x < finite(a)):
        return 1 - gammaincc(a, x)
    # Each term of the series is less than half of the one before.
    total, term = arb(0), (a * arb(x).log() - x - arb(a + 1).lgamma()).exp()
    for k in range(1, ctx.prec):
        total, term = total + term, term * x / (a + k)
    return total + term * arb(1, 1)


def betainc(a: Real, b: Real, x: Real) -> Real:
    if not (finite(a) > 0 and finite(b) > 0 and 0 <= x <= 1):
        unknown()
    if x * (a + b + 2) > a + 1:
        return 1 - betainc(b, a, 1 - x)
    return Q(0) if x == 0 else finite(arb(x).beta_lower(arb(a), arb(b), regularized=1))


def square(entries: Any) -> Any:
    size = round(len(entries) ** 0.5)
    is_exact = all(type(finite(entry)) is Q for entry in entries)
    return (fmpq_mat if is_exact else arb_mat)(size, size, entries)


def det(*entries: Real) -> Real:
    return square(entries).det()


def inverse(*entries: Real) -> Any:
    return square(entries).inv().entries()


def polygamma(order: int, x: Real) -> Real:
    return enclose(lambda ball: acb(ball).polygamma(acb(order)).real, x)


def integer(x: Real) -> int:
    return int(floor(x).p) if floor(finite(x)) == x else unknown()


def finite_sum(term: Function, start: Real, stop: Real, *parameters: Real) -> Real:
    total: Real = Q(0)
    for k in range(integer(start), integer(stop)):
        total += term(Q(k), *parameters)
        total = arb(total) if type(total) is Q and total.height_bits() > 16 * ctx.prec else total
    return total


def root(function: Function, lower: Real, upper: Real, *parameters: Real) -> Real:
    """A ball between two points at which the function certainly has opposite signs."""

    def sign(x: Real) -> Any:
        try:
            value = function(x, *parameters)
        except ArithmeticError:
            return 0
        return (value > 0) - (value < 0)

    for depth in (2**k for k in range(1, 14)):
        far = Q(2) ** depth
        a = midpoint(lower) if lower != -inf else midpoint(minimum(upper, 0)) - far
        b = midpoint(upper) if upper != inf else max(a, Q(0)) + far
        margin = min(b - a, Q(1)) / far
        a, b = a + margin, b - margin
        if lower < a < b < upper and sign(a) * sign(b) < 0:
            break
    else:
        raise ArithmeticError("no change of sign was found")
    at_a = sign(a)
    for _ in range(ctx.prec + 2 * depth):
        cuts = ((x, sign(x)) for x in ((a + b) / 2, (3 * a + b) / 4))
        x, at_x = next((cut for cut in cuts if cut[1]), (None, 0))
        if not at_x:
            break
        a, b = (x, b) if at_x == at_a else (a, x)
    simple = Q(*Fraction(int(a.p), int(a.q)).limit_denominator(2 ** (ctx.prec // 3)).as_integer_ratio())
    if a <= simple <= b and function(simple, *parameters) == 0:
        return simple
    # A pole or a jump changes the sign too, but has no enclosure.
    finite(function(ball := arb(a).union(arb(b)), *parameters))
    return ball


def first_guess(text: Any) -> Any:
    return list(map(first_guess, text)) if isinstance(text, list) else number(str(text).split("near")[-1])


def certified_root(equations: Function, size: int, index: int, *values: Real) -> Real:
    """One of `size` unknowns at a solution. A box that the interval Newton step maps into itself holds it."""

    # `equations` yields left - right for each equation, then the slopes of those. The unknowns come first.
    def at(unknowns: Any) -> Any:
        found = [finite(value) for value in equations(*unknowns.entries(), *values[size:])]
        return arb_mat(size, 1, found[:size]), arb_mat(size, size, found[size:])

    x = arb_mat(size, 1, values[:size]).mid()
    for _ in range(20):
        gaps, slopes = at(x)
        move = slopes.solve(gaps)
        x = (x - move).mid()
    tiny = arb(2) ** (8 - ctx.prec)
    pairs = zip(x.entries(), move.entries(), strict=True)
    box = arb_mat([[arb(a, (16 * abs(b) + tiny * (tiny if a == 0 else abs(a))).upper())] for a, b in pairs])
    image = x - at(box)[1].solve(at(x)[0])
    return finite(image[index, 0]) if box.contains(image) else unknown()


def tilt(points: Any, weights: Any, facets: Any, *mean: Real) -> list[Real]:
    """The parameter of the law with this mean on its face, then 1 for each point on that face and else -1."""

    def slack(facet: Any, x: Real) -> Real:
        return facet[1] - sum(n * entry for n, entry in zip(facet[0], x, strict=True) if n)

    if not all(holds(0, "<=", slack(facet, mean)) for facet in facets):
        raise ArithmeticError("a mean outside the hull of the support")
    touched = [facet for facet in facets if holds(slack(facet, mean), "==", 0)]
    face = {p: w for p, w in zip(points, weights, strict=True) if not any(slack(f, p) for f in touched)}
    echelon, _, rank = fmpz_mat([[a - b for a, b in zip(p, min(face), strict=True)] for p in face]).rref()
    axes = [next(axis for axis, entry in enumerate(row) if entry) for row in echelon.tolist()[:rank]]
    offsets = [[point[axis] - mean[axis] for axis in axes] for point in face]
    found = dict(zip(axes, centre(offsets, face.values()), strict=True)) if axes else {}
    return [found.get(axis, Q(0)) for axis in range(len(mean))] + [Q(2 * (p in face) - 1) for p in points]


def centre(offsets: Any, weights: Any) -> Any:
    """The b with Σ w·exp(b·c)·c = 0. A box that the interval Newton step maps into itself holds it."""
    rows = arb_mat(offsets)

    def masses(b: Real) -> list[Real]:
        return [w * e.exp() for w, e in zip(weights, (rows * b).entries(), strict=True)]

    def step(b: Real, box: Any) -> Any:
        scaled = arb_mat([[m * c for c in row] for m, row in zip(masses(box), offsets, strict=True)])
        return (rows.transpose() * scaled).solve(rows.transpose() * arb_mat(len(offsets), 1, masses(b)))

    b, radius = arb_mat(rows.ncols(), 1), arb(2) ** -(ctx.prec // 2)
    for _ in range(20_000):
        move = step(b, b).mid()
        if all(abs(entry) < radius / 4 for entry in move.entries()):
            box = arb_mat([[arb(entry, radius)] for entry in b.entries()])
            image = b - step(b, box)
            return image.entries() if box.contains(image) else unknown()
        b = (b - move / max(arb(1), *(entry.abs_upper() for entry in (rows * move).entries()))).mid()
    return unknown()


def numerical(function: Function) -> Function:
    """`function` of exact numbers and balls, as one of mpmath's numbers."""

    def approximate(x: Real) -> Real:
        mantissa, exponent = mpmath.frexp(x)
        point = Q(int(mpmath.ldexp(mantissa, ctx.prec * 4))) * Q(2) ** (exponent - ctx.prec * 4)
        with ctx.workprec(2 * max(ctx.prec, mpmath.mp.prec)):
            mantissa, exponent = arb(finite(function(point))).mid().man_exp()
        return mpmath.ldexp(int(mantissa), int(exponent))

    return approximate


def estimate(value: Real, error: Real) -> Real:
    """NOT an enclosure: mpmath's value, with a wide margin around its own estimate of the error."""
    margin = 100 * error + abs(value) / 2 ** (ctx.prec // 4)
    return arb(mpmath.nstr(value, ctx.prec), mpmath.nstr(margin))


def integral(function: Function, lower: Real, upper: Real, *parameters: Real) -> Real:
    if holds(upper, "<", lower):
        return -integral(function, upper, lower, *parameters)
    if lower == -inf and upper == inf:
        return integral(function, lower, Q(0), *parameters) + integral(function, Q(0), upper, *parameters)
    start, scale, cuts = (upper, -1, [0, 1, "inf"]) if lower == -inf else (lower, 1, [0, 1, "inf"])
    if lower != -inf and upper != inf:
        scale, cuts = upper - lower, [0, 1]

    def value(t: Real) -> Real:
        try:
            return function(start + scale * t, *parameters)
        except ArithmeticError:
            # A single point without a value does not count, so one beside it stands in.
            return function(start + scale * t * (1 - Q(1, 2) ** (ctx.prec // 2)), *parameters)

    integrand = numerical(value)
    with mpmath.workprec(ctx.prec):
        return abs(scale) * estimate(*mpmath.quad(integrand, list(map(mpmath.mpf, cuts)), error=True))


def infinite_sum(term: Function, start: Real, *parameters: Real) -> Real:
    terms, ends = numerical(lambda k: term(k, *parameters)), [integer(start), mpmath.inf]
    with mpmath.workprec(ctx.prec):
        try:
            return estimate(mpmath.nsum(terms, ends, strict=True), 0)
        except mpmath.mp.NoConvergence:
            return estimate(mpmath.nsum(terms, ends, method="euler-maclaurin"), 0)


def gibbs_supremum(function: Function, temperature: Function, size: int, *parameters: Real) -> Real:
    """Of r@h − c·Σ r·log(r) over the simplex: c·log Σ exp(h/c) for c > 0, and else max(h)."""
    vertices = [[Q(int(i == k)) for i in range(size)] for k in range(size)]
    c, heights = temperature(*vertices[0], *parameters), [function(*r, *parameters) for r in vertices]
    top = -inf
    for height in heights:
        top = maximum(top, height)
    if abs(top) == inf or holds(c, "<=", 0):
        return top
    return top + c * log(sum(exp(over(height - top, c)) for height in heights))


def sampled(value: Real, error: Real) -> Real:
    """NOT an enclosure: a value nearby, with a wide margin around a guess at its error."""
    return finite(value + arb(0, 1) * (100 * abs(error) + abs(value) / 2 ** (ctx.prec // 4)))


def simplex_supremum(function: Function, size: int, *parameters: Real) -> Real:
    """Climbs from the best of a few points, by moving ever less weight from one entry to another."""

    def scored(r: Any) -> Any:
        try:
            return (arb(function(*r, *parameters)).mid() if min(r) >= 0 else -inf), r
        except ArithmeticError:
            return -inf, r

    indices = range(size)
    pairs = [(i, j) for i in indices for j in indices]
    starts = [[Q((k == i) + (k == j), 2) for k in indices] for i, j in pairs]
    best, r = max(map(scored, [[Q(1, size)] * size, *starts]))
    for depth in range(1, ctx.prec // 2):
        before, step = best, Q(1, 2**depth)
        for i, j in pairs * 8:
            moved = [x + min(step, r[j]) * ((k == i) - (k == j)) for k, x in enumerate(r)]
            best, r = max((best, r), scored(moved), key=lambda pair: pair[0])
    return sampled(best, best - before)


def limit(function: Function, side: int, at: Real, *parameters: Real) -> Real:
    """By the values at two points, the second far closer to the place than the first."""
    for direction in [side] if side else [1, -1]:
        steps = [direction * Q(1, 2 ** (ctx.prec // share)) for share in (8, 4)]
        points = [(1 if at > 0 else -1) / abs(step) if abs(at) == inf else at + step for step in steps]
        try:
            with ctx.workprec(8 * ctx.prec):
                far, near = (arb(finite(function(x, *parameters))) for x in points)
        except ArithmeticError:
            continue
        return sampled(near, near - far)
    raise ArithmeticError("no value near the place of a limit")
