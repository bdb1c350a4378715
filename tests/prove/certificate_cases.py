"""Certificates that are written out step by step, and a way to send any to both checkers."""

from contextlib import suppress
from functools import partial

from flint import fmpq
from proof_cases import last_goal, typed

from verify import exp, log, sqrt
from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import as_expr, fresh_variable, substitute, variable, walk
from verify.prove.checker import steps
from verify.prove.checker.derivatives import derivative_of
from verify.prove.checker.enclosures import bounds, is_enclosed
from verify.prove.checker.goals import REAL, Goal, normal
from verify.prove.checker.replay import subgoals
from verify.prove.checker.signs import OF_GAP, divisors
from verify.prove.coq.checker import Coq
from verify.prove.coq.scripts import coq_file
from verify.prove.searches.builder import Builder, evident, shown_as
from verify.prove.searches.finding import find_certificate

a, b, c, d, p, q, t, x, y = map(variable, "abcdpqtxy")


def certified(text, search, **options):
    """The formula for "relation; condition; ...", and the certificate that `search` gives it."""
    formula, reasons = last_goal(typed(text, **options)), {}
    certificate = find_certificate(formula, {"test": search}, 10**8, reasons)
    assert certificate, (text, reasons)
    return formula, certificate


def coq_problems(proofs):
    """For each pair of a formula and a certificate, None if Coq accepts it. One call checks them all."""
    sources, coq = [coq_file([proof], "proof.v")[1] for proof in proofs], Coq(patience=240)
    try:
        problems = coq.check_generated(sources)
    finally:
        coq.clean_up()
    return [problems[source] for source in sources]


def building(write):
    return lambda goal, budget: write(Builder(goal, budget))


def gap(fact):
    return fact.args[1] - fact.args[0]


def settle_atoms(proof, value_at):
    """Put log 1 = 0 and exp 0 = 1 into the target, where `value_at` gives what an argument comes to."""
    for node in walk(proof.goal.target):
        if node.op in ("log", "exp") and (value := value_at(node)) is not None:
            inner = Builder(proof.goal.towards(node == 1 - value), proof.budget)
            if node.args[0] is not as_expr(value):
                inner.rewrite(node.args[0], value, lambda goal: Builder(goal, proof.budget).show(0))
            inner.use("log_one" if value else "exp_zero")
            proof.rewrite(node, 1 - value, inner.close())


def mean_value(proof, function, along, start, end, slope):
    """The mean value theorem. `slope` is the derivative of `function` in `along`, in any form.

    Returns the point t, the share s with t == start + s*(end − start), and the fact
    f(end) − f(start) == (end − start)*slope(t). Signs that both ends give a linear part hold at t too.
    """
    point, share, a, b = fresh_variable(), fresh_variable(), as_expr(start), as_expr(end)
    function, slope = (substitute(term, {along: point}) for term in (function, slope))
    step = partial(steps.MeanValue, function, point, share, a, b, slope)
    derivative, _ = derivative_of(function, point)
    smooth = subgoals(step(steps.Known(), steps.Known()), proof.goal.target)[0]
    inner = Builder(smooth.within(proof.goal), proof.budget)
    carry_signs(inner, (derivative, function, slope), point, share, a, b)
    proof._add(partial(step, inner.close()))
    rise = proof.goal.facts[-1]
    carry_signs(proof, (function, slope), point, share, a, b)
    return point, share, rise


def carry_signs(proof, terms, point, share, a, b):
    """A linear part is a weighted mean of its values at the ends."""
    linear = {point}
    for node in walk(*terms):
        if node.op in ("+", "-", "*", "/", "neg") and not linear.isdisjoint(node.args):
            others = [argument for argument in node.args if argument not in linear]
            is_scaled = len(others) == 1 and (node.op == "*" or node.args[1] is others[0])
            if (is_scaled or node.op not in "*/") and point not in set(walk(*others)):
                linear.add(node)
    for node in walk(*terms):
        if node in linear and (node is point or node.op in "+-") and proof.signs(node) not in ({1}, {-1}):
            first, last = (substitute(node, {point: end}) for end in (a, b))
            proof.examine(first, last)
            drift = substitute(node, {point: a + share * (b - a)})
            for relation in (node > 0, node < 0, node >= 0, node <= 0):
                with suppress(NotProved):
                    ends = [gap_at_end(proof, relation, node, end) for end in (first, last)]
                    inner = Builder(proof.goal.towards(relation), proof.budget)
                    inner.rewrite(point, a + share * (b - a))
                    mean = (1 - share) * ends[0] + share * ends[1]
                    inner.examine(*divisors(drift))
                    proof.have(relation, inner.by_cases(partial(shown_as, mean, proof.budget), share))
                    break


def gap_at_end(proof, relation, node, end):
    """The gap of `relation` at an end, once its sign is evident."""
    at_end = gap(substitute(normal(relation), {node: end}))
    if not proof.signs(at_end) <= OF_GAP["<="]:
        raise NotProved("an end has no evident sign")
    return at_end


def from_zero(proof, function, along, start, slope, form):
    """Shows the target, whose gap is `function`. It is 0 at `start`, and `form` gives its rise from there."""
    point, share, rise = mean_value(proof, function, along, start, along, slope)
    at_start = rise.args[0].args[1]
    inner = Builder(proof.goal.towards(at_start == 0), proof.budget)
    settle_atoms(inner, lambda node: int(node.op == "log"))
    proof.have(at_start == 0, inner.show(0))
    rest = form(proof, point, share)
    rest_is = proof.have(rise.args[1] == rest, lambda goal: by_place(goal, proof, point))
    return proof.show(rest + at_start - gap(rise) - gap(rest_is))


def by_place(goal, proof, point):
    """An identity, given where the point of a mean value step lies."""
    [place] = [fact for fact in goal.facts if fact.op == "==" and fact.args[0] is point]
    start, (share, length) = place.args[1].args[0], place.args[1].args[1].args
    inner, step = Builder(goal, proof.budget), (point - start) / share
    inner.rewrite(length, step, lambda goal: Builder(goal, proof.budget).show(-gap(place) / share))
    return inner.show(0)


def log_quadratic(proof):
    return from_zero(proof, proof.goal.gap, x, 0, x**2 / (1 + x), lambda _, t, s: t**3 / (1 + t) / s)


def pinsker(proof):
    slope = (q - p) * (1 - 2 * q) ** 2 / (q * (1 - q))
    return from_zero(
        proof, proof.goal.gap, q, p, slope, lambda _, t, s: ((t - p) * (1 - 2 * t)) ** 2 / (t * (1 - t)) / s
    )


def exp_quadratic(proof):
    def form(proof, t, s):
        return t * gap(proof.use("exp_tangent", t)) / s

    return from_zero(proof, proof.goal.gap, x, 0, exp(x) - 1 - x, form)


def bernstein(proof):
    """The sign of the derivative comes from a lemma, which takes a second mean value step."""
    bound = 3 * x * (6 + x) / (2 * (3 + x) ** 2)
    inner = Builder(Goal((), bound <= log(1 + x)).assuming(x >= 0), proof.budget)
    slope = x**2 * (x + 9) / ((1 + x) * (3 + x) ** 3)
    shown = from_zero(
        inner, inner.goal.gap, x, 0, slope, lambda _, t, s: t**3 * (t + 9) / ((1 + t) * (3 + t) ** 3) / s
    )
    lemma = steps.Lemma((x,), (x >= 0,), bound <= log(1 + x), shown)
    return from_zero(
        proof, proof.goal.gap, x, 0, log(1 + x) - bound, lambda proof, t, s: t * gap(proof.use(lemma, t)) / s
    )


def kl_below_chi2(proof):
    first, second = (gap(proof.use("log_tangent", ratio)) for ratio in (p / q, (1 - p) / (1 - q)))
    return proof.show(p * first + (1 - p) * second)


def means(proof):
    r, s = (gap(proof.use("sqrt_squared", z)) for z in (a, b))
    proof.rewrite(sqrt(a * b), sqrt(a) * sqrt(b), lambda goal: using(goal, "sqrt_product", a, b))
    return proof.show(((sqrt(a) - sqrt(b)) ** 2 + r + s) / 2)


def using(goal, lemma, *arguments):
    proof = Builder(goal, Budget(10**6))
    proof.use(lemma, *arguments)
    return proof.close()


def cube_root(proof):
    [root] = [node for node in walk(proof.goal.target) if node.data is REAL]
    cubed = proof.use("power_as_root", x, root.args[1], 3, 1, proofs=[None, steps.Evident(as_expr(0))])
    r = proof.name(root)
    proof.rewrite(root, r, steps.Evident(r - root))
    proof.use("power_positive", *root.args)
    proof.have(r > 0, steps.Evident(root + (r - root)))
    is_cube = proof.have(r**3 == x, steps.Evident(gap(cubed) + (root - r) * (root**2 + root * r + r**2)))
    return proof.show((r - 1) ** 2 * (r + 2) + gap(is_cube))


def by_cases_of_if(proof):
    [branch] = [node for node in walk(proof.goal.target) if node.op == "if"]

    def side(lemma):
        def tactic(goal):
            inner = Builder(goal, proof.budget)
            inner.rewrite(*inner.use(lemma, *branch.args).args)
            return inner.close()

        return tactic

    return proof.cases(branch.args[0], side("if_true"), side("if_false"))


def by_disjunction(proof):
    [fact] = [fact for fact in proof.goal.facts if fact.op == "or"]
    absurd = steps.Absurd(steps.Evident(gap(fact.args[0]) + x + 1))
    return steps.Split(fact, absurd, evident(proof.goal.assuming(fact.args[1]), proof.budget))


def cells(goal, budget, depth=0):
    if is_enclosed(goal):
        return steps.Enclosure()
    assert depth < 12
    lower, upper = bounds(goal.facts, x)
    cut = x <= fmpq(lower.args[0].number + upper.args[1].number) / 2
    return steps.Cases(cut, *(cells(goal.assuming(side), budget, depth + 1) for side in (cut, ~cut)))


# Each true claim with its search, and then a false claim that differs little from it.
CASES = {
    "log-quadratic": (
        "log(1+x) >= x - x^2/2; x >= 0",
        building(log_quadratic),
        "log(1+x) >= x - x^2/3; x >= 0",
    ),
    "pinsker": (
        "binary_kl(p,q) >= 2*(p-q)^2; 0<p<1; 0<q<1",
        building(pinsker),
        "binary_kl(p,q) >= 2.001*(p-q)^2; 0<p<1; 0<q<1",
    ),
    "exp-quadratic": ("exp(x) >= 1 + x + x^2/2; x >= 0", building(exp_quadratic), "exp(x) >= 1 + x + x^2/2"),
    "bernstein": (
        "(1+x)*log(1+x) - x >= x^2/(2+2*x/3); x >= 0",
        building(bernstein),
        "(1+x)*log(1+x) - x > x^2/(2+2*x/3); x >= 0",
    ),
    "kl-below-chi2": (
        "binary_kl(p,q) <= (p-q)^2/(q*(1-q)); 0<p<1; 0<q<1",
        building(kl_below_chi2),
        "binary_kl(p,q) <= (p-q)^2/(q*(1-q)); 0<p<1; 0<=q<1",
    ),
    "cauchy-schwarz": (
        "(a*c+b*d)^2 <= (a^2+b^2)*(c^2+d^2)",
        building(lambda proof: proof.show((a * d - b * c) ** 2)),
        "(a*c+b*d)^2 < (a^2+b^2)*(c^2+d^2)",
    ),
    "means": ("sqrt(a*b) <= (a+b)/2; a >= 0; b >= 0", building(means), "sqrt(a*b) <= (a+b)/2; a >= 0"),
    "cube-root": ("3*x^(1/3) <= x + 2; x > 0", building(cube_root), "3*x^(1/2) <= x + 2; x > 0"),
    "branch": ("(x if x >= 0 else -x) >= 0", building(by_cases_of_if), "(x if x >= -1 else -x) >= 0"),
    "disjunction": ("x > 1; x > 0; x < -1 or x > 2", building(by_disjunction), "x > 1; x < -1 or x > 2"),
    "guards": ("x == 0 or 1/x^2 > 0 and not 2/x^4 <= 0", evident, "x == 1 or 1/x^2 > 0 and not 2/x^4 <= 0"),
    "partial-premise": ("log2(2 + y) > 0; y^0.5 > 0; y > 0", evident, "log2(1/2 + y) > 0; y^0.5 > 0; y > 0"),
    "with-slack": ("exp(x) + sin(3*x) > 0.1; 0 <= x <= 10", cells, "exp(x) + sin(3*x) > 1; 0 <= x <= 10"),
    "every-enclosure": (
        "log(1 + x) + sqrt(x)*cos(x) + abs(x - 1)/(1 + x^2) + (x - 1)^3 + pi > 3; 0 <= x <= 2",
        cells,
        "log(1 + x) + sqrt(x)*cos(x) + abs(x - 1)/(1 + x^2) + (x - 1)^3 + pi > 4; 0 <= x <= 2",
    ),
}
