"""Generalized Bayes updates: q, Z and J, each defined below the formula."""

from __future__ import annotations

from collections.abc import Sequence

from verify.kernel.graph import Expr, fresh_variable
from verify.kernel.operators.elementary import exp
from verify.syntax.typeset import markup
from verify.syntax.typeset.formulas import NoNotation
from verify.syntax.typeset.general.letters import LetteringWriter, equation, meaning_of
from verify.syntax.typeset.general.lists import INDICES, applied, length_of, runs_of
from verify.syntax.typeset.general.measures import by_density, integral
from verify.syntax.typeset.markup import RELATION, Written
from verify.syntax.typeset.templates import filled

# The prior, the loss or the losses, and the temperature.
Setting = Sequence[Expr]
# Of the measures, the normalisers, the index, the point, the weight and the prior.
_STEPS = (
    "#0_0 = #5",
    r"#1_{#2} = ∫ #4\,\op{d}#0_{#2−1}(#3)",
    r"\op{d}#0_{#2}(#3) = \frac{#4}{#1_{#2}}\,\op{d}#0_{#2−1}(#3)",
)


def _weight(writer: LetteringWriter, loss: Expr, temperature: Expr, point: Expr) -> Written:
    return writer.write(exp(-temperature * applied(loss, point)))


def _normalizer(writer: LetteringWriter, setting: Setting) -> Written:
    """Z for one loss, and c_n for the sum of n."""
    prior, loss, temperature = setting

    def define(letter: Written) -> list[Written]:
        return [equation(letter, integral(writer, prior, lambda at: _weight(writer, loss, temperature, at)))]

    if applied(loss, fresh_variable()).integer == 0:
        return writer.lettered("c", setting, define, "Z", markup.number("0"))
    if meaning_of(loss) != ("cumulative_loss", 1):
        return writer.lettered("Z", setting, define, "Z")
    if meaning_of(losses := loss.args[0]) == ("list", 1):
        return _normalizer(writer, (prior, losses.args[0], temperature))
    return writer.lettered("c", setting, define, "Z", writer.write(length_of(writer, losses)))


def _factor(writer: LetteringWriter, setting: Setting, point: Expr) -> Written:
    return writer.quotient(_weight(writer, setting[1], setting[2], point), _normalizer(writer, setting))


def _sequence(writer: LetteringWriter, setting: Setting) -> tuple[Written, Written]:
    """The letters of the measures and of the normalisers in a sequence of updates."""
    prior, losses, temperature = setting
    run, *others = runs_of(writer, losses)
    if others or run.length is None:
        raise NoNotation
    z = writer.lettered("zy", setting, lambda _: [], "Z")

    def line(template: str, q: Written) -> Written:
        def written(index: Expr, point: Expr) -> Written:
            i, at, start = map(writer.write, (index, point, prior))
            return filled(template, q, z, i, at, _weight(writer, run.at(index), temperature, point), start)

        points = writer.declared.points
        return writer.with_bound(INDICES, lambda i: writer.with_bound(points, lambda at: written(i, at)))

    def define(q: Written) -> list[Written]:
        return [line(template, q) for template in _STEPS]

    # The first sequence from a prior π is π₀, π₁ and so on.
    key = tuple(map(id, setting))
    if prior not in writer.sequences and markup.plain(writer.write(prior).row) == "π":
        writer.sequences[prior] = key
        writer.definitions += define(writer.write(prior))
    if writer.sequences.get(prior) == key:
        return writer.write(prior), z
    return writer.lettered("pr", setting, define, "update"), z


def _step(writer: LetteringWriter, update: Expr) -> tuple[Written, Written] | None:
    """The measure and the normaliser of an update that belongs to a sequence."""
    if (
        meaning_of(update)[0] not in ("last", "entry")
        or meaning_of(update.args[0])[0] != "sequential_updates"
    ):
        return None
    updates = update.args[0]
    index = writer.write(update.args[1] if update.args[1:] else length_of(writer, updates))
    q, z = _sequence(writer, updates.args)
    return filled("#0_{#1}", q, index), filled("#0_{#1}", z, index)


def _objective(writer: LetteringWriter, setting: Setting) -> Written:
    prior, loss, temperature = setting

    def line(letter: Written, rival: Expr) -> Written:
        mean = integral(writer, rival, lambda point: writer.write(applied(loss, point)))
        parts = writer.write(rival), writer.product(writer.write(temperature), mean), writer.write(prior)
        return filled(r"#0(#1) = #2 + \def{KL}\op{KL}(#1 ∥ #3)", letter, *parts)

    return writer.lettered("J", setting, lambda J: [writer.with_bound("μρ", lambda mu: line(J, mu))], "J")


def write_update(writer: LetteringWriter, node: Expr) -> Written | None:
    if step := _step(writer, node):
        return step[0]
    match meaning_of(node)[0], node.args:
        case "TemperedUpdate", setting:
            define = by_density(writer, setting[0], lambda point: _factor(writer, setting, point))
            return writer.lettered("qu", setting, define, "update")
        case "normalizer", (update,):
            step = _step(writer, update)
            return step[1] if step else _normalizer(writer, update.args)
        case "normalizer", setting:
            return _normalizer(writer, setting)
        case "factor", (update, point) if meaning_of(update)[0] == "TemperedUpdate":
            return _factor(writer, update.args, point)
        case "have_normalizers", setting:
            z, template = _sequence(writer, setting)[1], r"#0_{#1} < ∞\text{ for each }#1"
            return writer.with_bound(
                INDICES, lambda i: filled(template, z, writer.write(i), binding=RELATION)
            )
        case "variational_objective", (candidate, *setting):
            return filled("#0(#1)", _objective(writer, setting), writer.write(candidate))
    return None
