"""What a general statement is claimed for, and the letter of each of its variables."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from verify.kernel.general.tracing import Declaration, GeneralStatement
from verify.kernel.graph import Expr, conjuncts, free_variables, variable, walk
from verify.kernel.operators.logic import all_of
from verify.syntax.typeset import markup
from verify.syntax.typeset.general.letters import Declared, LetteringWriter, meaning_of, unwrapped
from verify.syntax.typeset.general.lists import ENTRY, INDICES, applied
from verify.syntax.typeset.markup import Written, leaf, side_by_side
from verify.syntax.typeset.templates import filled

_FAMILY = r"\text{exponential family}"
# By the Coq type of a parameter.
_MODELS = {
    "family": _FAMILY,
    "prior_space": _FAMILY,
    "space": r"\text{measurable space }\op{Θ}",
    "code": r"\text{code }#0\text{ with }β_{#0}\text{ digits,}"
    r"\text{ for blocks of }n_{#0}\text{ out of }K_{#0}\text{ letters}",
    "length_function": r"\text{choice }#0\text{ of real lengths }ℓ_{#0}\text{ and of }β_{#0}\text{ digits}",
}
_M, _CORE, _LIST = r"\def{means}M", r"\def{core}\op{cc}", "#0_1,…,#0_{#1}"
# By the type of the model, and its method that declares the variable.
_MADE = {
    ("space", "probability"): r"\text{probability measure }#0\text{ on }\op{Θ}",
    ("space", "loss"): r"\text{measurable }#0 : \op{Θ} → \op{ℝ}",
    ("space", "losses"): rf"\text{{measurable }}{_LIST} : \op{{Θ}} → \op{{ℝ}}",
    ("space", "event"): r"\text{measurable }#0 ⊆ \op{Θ}",
    ("space", "point"): r"#0 ∈ \op{Θ}",
    ("space", "temperature"): "#0 > 0",
    ("prior_space", "prior"): rf"\text{{prior }}#0 ≠ 0\text{{ on }}{_M}\text{{ (proper or not)}}",
    ("prior_space", "probability"): rf"\text{{prior }}#0\text{{ of mass 1 on }}{_M}",
    ("prior_space", "sample_size"): r"\text{integer }#0 ≥ 1",
    ("prior_space", "point"): rf"#0 ∈ {_CORE}",
    ("prior_space", "member"): rf"#0 ∈ {_M}",
    ("family", "sequence"): rf"\text{{observations }}{_LIST} ∈ {_CORE}",
}
_USUAL = {
    "prior": "π",
    "rival": "ν",
    "loss": "ℓ",
    "event": "B",
    "length": "ℓ",
    "code": "κ",
    "letters": "K",
    "further": "k",
}
# There is no v, which looks like ν.
_FOR_SIZES, _FOR_POINTS = "nkrlh", "xuzac"
_OF_A_PRIOR = ("integral", "is_proper", "likelihood", "predictions", "mixture_ratio", "mixture_gain")


def _counted_from_one(name: str) -> str:
    """The entries of a vector are numbered like those of a list."""
    return re.sub(r"(?<=\[)\d+(?=\])", lambda index: str(int(index[0]) + 1), name)


def _names(declarations: Sequence[Declaration]) -> dict[Expr, str]:
    """A letter and the name of a number stay. Any other word gives way to a letter that nothing else has."""
    names = {
        d.variable: _counted_from_one(d.variable.name)
        for d in declarations
        if d.type == "R" or markup.is_letter(d.variable.name)
    }
    for declaration in (d for d in declarations if d.variable not in names):
        word, type = declaration.variable.name, declaration.type
        pool = _FOR_SIZES if type == "nat" else _FOR_POINTS
        taken = set(map(markup.name, names.values()))
        # Beside a list, x̄ would read as its average.
        is_average = word == "average" and not any(
            d.type.startswith("list") and d.variable.name == "x" for d in declarations
        )
        letters = ["x̄"] if is_average else _USUAL.get(word, pool)
        candidates = (letter + "'" * primes for primes in count() for letter in letters)
        is_unwritten = type in ("family", "prior_space", "space")
        names[declaration.variable] = (
            word if is_unwritten else next(c for c in candidates if markup.name(c) not in taken)
        )
    # Lengths ℓ and their base β need no subscript, unless something else has one of these letters.
    if not {"ℓ", "β", "beta"} & set(names.values()):
        names |= {d.variable: "" for d in declarations if d.type == "length_function"}
    return names


def needed(general: GeneralStatement) -> list[Declaration]:
    """Without the parameters that only steer the cases, and with a length for each list that has none."""
    conditions = [c for d in general.declarations if not d.is_parameter and not d.maker for c in d.conditions]
    used = set(free_variables(general.conclusion, *general.hypotheses, *conditions))
    declarations = []
    for declaration in general.declarations:
        if declaration.maker and declaration.type.startswith("list"):
            declarations.append(Declaration(_length_variable(declaration), "nat"))
        if declaration.variable in used or declaration.type in _MODELS:
            declarations.append(declaration)
    return declarations


def _length_variable(declaration: Declaration) -> Expr:
    return variable(f"length of {declaration.variable.name}")


def declared(declarations: Sequence[Declaration], roots: Sequence[Expr]) -> Declared:
    lengths = {d.variable: _length_variable(d) for d in declarations if d.maker and d.type.startswith("list")}
    for condition in (c for d in declarations for c in d.conditions if meaning_of(c)[0] == "has_length"):
        lengths[condition.args[0].args[0]] = condition.args[1]
    calls = [node for node in walk(*roots) if meaning_of(node)[0] in _OF_A_PRIOR]
    return Declared(
        _names(declarations),
        lengths,
        {d.variable: d.maker.name for d in declarations if d.maker},
        "θtuv" if any(d.type == "space" for d in declarations) else "yztu",
        len({unwrapped(call.args[0]) for call in calls}) > 1,
    )


def _bounds(writer: LetteringWriter, number: Expr, condition: Expr) -> Written:
    """A number between its bounds, as in 0 < s ≤ 1."""
    parts = conjuncts(condition)
    is_whole = [part for part in parts if part.op == "==" and part.args[0].op == "floor"]
    parts = [part for part in parts if not any(part is other for other in is_whole)]
    name, signs = writer.write(number), {"<": "<", "<=": "≤"}
    match parts:
        case []:
            return filled(r"#0 ∈ \op{ℤ}" if is_whole else r"#0 ∈ \op{ℝ}", name)
        case [low, high] if (
            low.args[1:] and low.args[1] is number is high.args[0] and {low.op, high.op} <= {*signs}
        ):
            template = f"#0 {signs[low.op]} #1 {signs[high.op]} #2"
            bounds = filled(template, writer.write(low.args[0]), name, writer.write(high.args[1]))
        case [low] if low.op in signs and low.args[1] is number:
            bounds = filled(f"#0 {'>' if low.op == '<' else '≥'} #1", name, writer.write(low.args[0]))
        case _:
            bounds = markup.listed(list(map(writer.write, parts)))
    return side_by_side(leaf("mtext", "integer\xa0") * bool(is_whole), bounds)


def _of_list(writer: LetteringWriter, declaration: Declaration) -> Written:
    items = declaration.variable
    length = writer.declared.lengths[items]
    entries = filled(
        "#0_1,#0_2" if length.name == "2" else _LIST, writer.name_of(items), writer.write(length)
    )
    function = next((c.args[1] for c in declaration.conditions if meaning_of(c)[0] == "each"), None)
    if function is None:
        return filled(r"#0 ∈ \op{ℝ}", entries)
    if meaning_of(body := function.args[1]) == ("contains", 2):
        return filled("#0 ∈ #1", entries, writer.write(body.args[0]))

    def written(index: Expr) -> Written:
        entry = ENTRY.of(items, index)
        return filled(r"#0\text{ with }#1", entries, _bounds(writer, entry, applied(function, entry)))

    return writer.with_bound(INDICES, written)


def _is_later_bounded(entry: Expr, declarations: Sequence[Declaration]) -> bool:
    """The condition on a vector comes with its last entry."""
    stem = entry.name.partition("[")[0] + "["
    return any(d.conditions and d.variable.name.startswith(stem) for d in declarations)


def quantifiers(
    writer: LetteringWriter, declarations: Sequence[Declaration], tried: Mapping[str, str]
) -> Iterator[Written]:
    """What follows "for every". `tried` has the values of each parameter that is claimed for no others."""
    for declaration in declarations:
        own, type = declaration.variable, declaration.type
        name, values = writer.name_of(own), tried.get(own.name) if declaration.is_parameter else None
        if type in _MODELS:
            yield filled(_MODELS[type] + r"\text{ that was tried}" * (values is not None), name)
        elif values is not None:
            yield filled(f"#0 ∈ ⟦{values}⟧" if values else r"#0\text{ that was tried}", name)
        elif maker := declaration.maker:
            length = writer.declared.lengths.get(own, own)
            yield filled(_MADE[maker.takes[0].type, maker.name], name, writer.write(length))
        elif type == "nat":
            least = [c.args[1].name for c in declaration.conditions] or [
                str(int(not declaration.is_parameter))
            ]
            yield filled(rf"\text{{integer }}#0 ≥ {least[0]}", name)
        elif own in writer.declared.lengths:
            yield _of_list(writer, declaration)
        elif declaration.conditions and meaning_of(declaration.conditions[0])[0] == "contains":
            yield writer.write(declaration.conditions[0])
        elif declaration.conditions or not _is_later_bounded(own, declarations):
            yield _bounds(writer, own, all_of(declaration.conditions))
