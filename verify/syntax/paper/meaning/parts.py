"""One conclusion as a part to be judged: its draft, and the doubts that bear on it."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field, replace

from verify.errors import InputError
from verify.syntax.latex.meaning import trees
from verify.syntax.paper.meaning import shapes
from verify.syntax.paper.meaning.drafts import Draft, Meaning
from verify.syntax.paper.meaning.gathering import Gathering
from verify.syntax.paper.meaning.notation import Notation
from verify.syntax.paper.meaning.provenance import MOST_DOUBTS, Provenance
from verify.syntax.paper.meaning.records import Context, Doubt, NotRead, Unknown
from verify.syntax.paper.meaning.surroundings import Surroundings
from verify.syntax.paper.meaning.translation import Translation
from verify.syntax.paper.prose.clauses import Shape
from verify.syntax.paper.prose.names import stems_in
from verify.syntax.paper.source.text import Place
from verify.syntax.typed.reading import Reading
from verify.syntax.typed.settings import settings_of


@dataclass
class Part:
    place: Place
    latex: str
    draft: Draft | None = None
    # Without a draft: why there is none, and what would help.
    unread: str = ""
    unknowns: tuple[Unknown, ...] = ()
    doubts: list[Doubt] = field(default_factory=list)
    # This excludes a counterexample whose law is continuous.
    finite_laws: Doubt | None = None


def reason_of(error: InputError) -> str:
    """Without its place in a typed text, which the author has never seen."""
    return re.sub(r"^in (?:the claim|--\w+): ", "", str(error).splitlines()[0])


def _require_meaning(draft: Draft) -> None:
    """Refuses what typed text has no meaning for. There x[-1] is the last entry, but x_0 is none."""
    try:
        typed = draft.typed()
        has_sizes = any((typed.vector, typed.simplex, typed.stochastic, typed.matrix, typed.posdef))
        # The least size shows that at a fraction of the cost.
        reading = Reading(replace(typed, dim=typed.dim.partition(",")[0] or "2") if has_sizes else typed)
        for node in reading.nodes():
            if isinstance(node, ast.Subscript):
                trees.marked(node.slice, is_from_start=True)
        settings_of(reading)
    except InputError as error:
        raise NotRead(reason_of(error)) from None


def _renamed(draft: Draft, names: set[str]) -> None:
    """Typed text takes e and pi for constants."""
    new = {name: f"{name}_" for name in names}

    def tree(node: ast.expr, hidden: tuple[str, ...] = ()) -> ast.expr:
        return trees.substituted(
            node, {old: trees.name(own) for old, own in new.items() if old not in hidden}
        )

    draft.relation = tree(draft.relation)
    draft.conditions, draft.possible = list(map(tree, draft.conditions)), list(map(tree, draft.possible))
    draft.laws = {new.get(name, name): law and tree(law) for name, law in draft.laws.items()}
    draft.sorts = {new.get(name, name): sort for name, sort in draft.sorts.items()}
    draft.definitions = {
        new.get(name, name): Meaning(own.parameters, tree(own.body, own.parameters), own.domain, own.is_typed)
        for name, own in draft.definitions.items()
    }


class Translator:
    """It sees the paper as far as `surroundings` has been told of it."""

    def __init__(self, surroundings: Surroundings, notation: Notation, later: Surroundings) -> None:
        self._surroundings, self._notation, self._later = surroundings, notation, later

    def part(
        self,
        latex: str,
        place: Place,
        context: Context,
        shape: Shape | None = None,
        *,
        is_loose: bool = False,
    ) -> Part:
        """A formula that `is_loose` stands in running text, and needs its symbols brought in."""
        try:
            return self._part(latex, place, context, shape, is_loose)
        except NotRead as why:
            return Part(
                place, latex, unread=why.reason, unknowns=why.unknowns, doubts=context.doubts[-MOST_DOUBTS:]
            )
        except RecursionError:
            return Part(place, latex, unread="its definitions nest too deep")

    def _gather(self, latex: str, context: Context) -> Gathering:
        return Gathering(context, stems_in(latex), self._surroundings, self._notation, self._later)

    def _part(self, latex: str, place: Place, context: Context, shape: Shape | None, is_loose: bool) -> Part:
        formula, variables = latex, list[str]()
        if shape:
            formula, variables, more = shapes.function_of(latex, shape, place, self._gather(latex, context))
            context = context.extended(more, [])
        gathered = self._gather(formula, context)
        translation = Translation(formula, gathered, self._notation)
        draft = translation.draft
        if not shape and not trees.is_condition(draft.relation):
            raise NotRead("it is no relation")
        draft.log_base = self._notation.log_base or self._surroundings.log_base or self._later.log_base
        provenance = Provenance(translation, gathered, self._surroundings, place)
        provenance.require_sorts(is_loose)
        strangers = provenance.strangers(context.stated) if context.stated is not None else ()
        doubts = provenance.relevant([*context.doubts, *translation.doubts, *provenance.doubts(), *strangers])
        draft.counts = provenance.counts()
        draft.conventions += provenance.borrowed(context)
        if shape:
            shapes.state(draft, variables, shape)
        _renamed(draft, provenance.variables & {"e", "pi"})
        _require_meaning(draft)
        discrete = [own.doubt("may have finitely many values") for own in translation.declared.discrete]
        return Part(place, latex, draft, doubts=doubts, finite_laws=next(iter(discrete), None))
