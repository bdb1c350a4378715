"""Where the meaning of each symbol of a claim comes from, and the doubts that this leaves."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from verify.syntax.latex.layout.vocabulary import GREEK
from verify.syntax.latex.meaning import trees
from verify.syntax.latex.meaning.context import stem_of
from verify.syntax.paper.meaning.declarations import one_copy
from verify.syntax.paper.meaning.gathering import Gathering
from verify.syntax.paper.meaning.records import Context, Doubt, NotRead, Unknown
from verify.syntax.paper.meaning.redefinitions import signs_in
from verify.syntax.paper.meaning.surroundings import Surroundings
from verify.syntax.paper.meaning.translation import DIVERGENCES, Translation
from verify.syntax.paper.prose.names import stems_in
from verify.syntax.paper.prose.outermost import outermost, sides_of
from verify.syntax.paper.prose.running_text import ANY_SORT
from verify.syntax.paper.source.text import Place
from verify.syntax.typed.binders import mentions

# Authors take these for integers without saying so.
_COUNTS = {*"dijklmnKMNT", "ell"}
# What each may be, where nothing brings it in.
_CONSTANTS = {
    **dict.fromkeys("cC", "a constant that is said to exist"),
    **{"gamma": "Euler's constant", "phi": "the golden ratio", "j": "the imaginary unit"},
}
# Each makes its group an integer: the end of a sum, the exponent of −1, a factorial.
_COUNTING = re.compile(r"\\(?:sum|prod)\s*_(?:\{[^{}]*\}|.)\s*\^(\{[^{}]*\}|.)|\(-1\)\^(\{[^{}]*\}|.)|(\w)!")
_ROUNDED = re.compile(r"=\s*-?\d*\.\d{2,}\s*$")
# Authors differ on these: the rate or the mean, the variance or the deviation.
_LAWS_OF_TWO_READINGS = re.compile(r"Exp\w*\}?\s*\((?!\s*(?:\\lambda|1)\s*\))|N\}?\s*\([^,]*,\s*\\sigma\s*\)")
MOST_DOUBTS = 12


def _in_latex(name: str) -> str:
    stem, *accents = stem_of(name).split("_")
    latex = f"\\{stem}" if stem in GREEK else stem
    for accent in accents:
        latex = rf"\{'math' * (accent == 'cal')}{accent}{{{latex}}}"
    index = name.removeprefix(stem_of(name)).lstrip("_")
    return latex + f"_{{{index}}}" * index.isdigit()


class Provenance:
    def __init__(
        self, translation: Translation, gathered: Gathering, surroundings: Surroundings, place: Place
    ) -> None:
        self._translation, self._gathered, self._surroundings, self._place = (
            translation,
            gathered,
            surroundings,
            place,
        )
        draft, self._symbols = translation.draft, translation.declared.symbols
        roots = [draft.relation, *draft.linked(draft.conditions)]
        self._names = draft.names_in(*roots)
        bodies = [
            own.body for name, own in draft.definitions.items() if name in self._names and not own.is_typed
        ]
        self._called = {
            node.id for own in (*roots, *bodies) for node, is_called in mentions(own) if is_called
        }
        self._calls = [
            node for own in (*roots, *bodies) for node in ast.walk(own) if isinstance(node, ast.Call)
        ]
        typed = [own.body for name, own in draft.definitions.items() if name in self._names] + [
            law for law in draft.laws.values() if law
        ]
        built_in = {
            node.id for own in (*roots, *typed) for node, is_called in mentions(own) if is_called
        } - draft.functions.keys()
        constants = {
            name for name in ("e", "pi") if name not in self._symbols and name not in draft.definitions
        }
        self.variables = (
            self._names - built_in - constants - {"inf"} - (draft.definitions.keys() - {"e", "pi"})
        )
        sizes = {own.size for own in self._symbols.values()}
        made = {f"{name}_{at}" for name, own in self._symbols.items() if own.is_pair for at in (0, 1)}
        made |= {one_copy(name) for name in draft.laws} | {f"p_{name}" for name in draft.laws}
        known = gathered.bound | gathered.settled
        # Those that nothing brings in. Beside a bound x, that is also x_1.
        self._loose = {
            name
            for name in self.variables - made - sizes - translation.inferred - draft.definitions.keys()
            if not (stem_of(name) in known and (name in self._symbols or name == stem_of(name)))
        }
        self._stems = {*map(stem_of, self._names)} | {own.head.stem for own in translation.used}

    def require_sorts(self, is_loose: bool) -> None:
        defined = {own.head.stem for own in self._gathered.definitions.values() if own.head.parameters}
        defined |= {own.head.stem for own in self._translation.declared.definitions if own.head.parameters}
        missing = []
        for name in sorted(self.variables):
            symbol, stem = self._symbols.get(name), stem_of(name)
            is_restricted = stem in self._gathered.restricted and (symbol is not None or name == stem)
            is_odd = stem[0].isupper() or stem == "i" or stem in defined or is_loose
            if (symbol and symbol.sort == "unknown") or (
                name in self._loose and is_odd and not is_restricted and not (symbol and symbol.sort)
            ):
                missing.append(_in_latex(name))
            elif symbol and symbol.is_sample and not symbol.is_independent:
                members = f"{symbol.latex}_1, ..., {symbol.latex}_n"
                raise NotRead(f"a list such as {members} is read only if it is independent")
        if missing := list(dict.fromkeys(missing)):
            reason = (
                f"what sort of thing {' and '.join(missing)} {'are' if missing[1:] else 'is'} was not read"
            )
            raise NotRead(reason, *(Unknown("symbols", own) for own in missing))

    def counts(self) -> set[str]:
        draft = self._translation.draft
        unsorted = {
            name for name in self.variables if not (name in self._symbols and self._symbols[name].sort)
        }
        sets = "".join(
            own.latex for own in self._translation.declared.conditions if re.search(r"\\in\b", own.latex)
        )
        counted = stems_in(" ".join(map("".join, _COUNTING.findall(self._translation.formula))))
        usual = {name for name in unsorted if stem_of(name) in (_COUNTS | counted) - stems_in(sets)}
        # A set such as [n] does not say what n is.
        in_sets = {
            name
            for name in unsorted & _COUNTS - draft.definitions.keys()
            if not re.search(rf"\b{name}\s*\\in\s*(?:[(\[][^\]]*,|\\mathbb\s*\{{?R)", sets)
        }
        return (usual | in_sets) - {*draft.sorts, *draft.laws}

    def strangers(self, known: frozenset[str]) -> Iterator[Doubt]:
        """Of a step, whose statement has the symbols `known`."""
        for name in sorted(
            own for own in self._loose if stem_of(own) not in known | self._gathered.restricted
        ):
            yield Doubt(name, self._place, "is not brought in, and may stand for one value")

    def borrowed(self, context: Context) -> list[str]:
        """The hypotheses that the statement itself does not give."""
        return [
            f"{own.words} is taken from {own.place}"
            for own in self._gathered.hypotheses[len(context.hypotheses) :]
            if not own.is_possible and own.clause.stems & self._stems
        ]

    def relevant(self, doubts: list[Doubt]) -> list[Doubt]:
        """Each once, and with `changes` only where it is about a symbol of this claim."""
        found = [
            replace(own, changes=False) if own.stems and not own.stems & self._stems else own
            for own in doubts
        ]
        found = [own for own in dict.fromkeys(found) if own.excludes or own.changes]
        changing = [own for own in found if own.changes and own not in found[-MOST_DOUBTS:]]
        return [*changing[:1], *found[-MOST_DOUBTS:]]

    def doubts(self) -> Iterator[Doubt]:
        around, translation = self._surroundings, self._translation
        for definition in translation.used:
            yield from definition.doubts if definition.head.stem in self._stems else ()
        for name in sorted(self._loose):
            yield from self._of_loose(name)
        if "pi" in self._names - self.variables and "pi" in around.earlier:
            yield replace(around.earlier["pi"], changes=True)
        draft = translation.draft
        sorts = {
            ANY_SORT,
            *(own.sort for name, own in self._symbols.items() if name in self.variables),
            *(draft.sorts.get(own, "") for own in self.variables),
        }
        has_logs = self._called & {"log", "H", "I", *DIVERGENCES}
        texts = " ".join([translation.formula, *(own.body for own in translation.used if not own.is_typed)])
        own_stems = {*(own.head.stem for own in translation.used), *map(stem_of, self.variables)}
        standard = {*(f"{own}()" for own in stems_in(translation.formula) - own_stems), *signs_in(texts)}
        yield from filter(
            None, map(around.nearby.get, sorted({*map(stem_of, self.variables)} - self._gathered.anew))
        )
        for name in sorted(translation.guessed & self.variables):
            yield Doubt(name, self._place, "is taken for a random variable, and may be a number")
        for own in self._gathered.hypotheses:
            described = {subject.name for subject in own.clause.subjects if own.clause.description}
            if any(used.head.parameters and used.head.stem in described for used in translation.used):
                yield own.doubt("may be any such function, and not the one defined before", changes=True)
        yield from self._of_spelling(translation.formula)
        for key in sorted({*map(stem_of, self.variables), *sorts, *standard, *["log"] * bool(has_logs)}):
            yield from (doubt for doubt, _ in around.doubts.get(key, ()))
        yield from self._of_models()

    def _of_spelling(self, formula: str) -> Iterator[Doubt]:
        for side in sides_of(formula)[0]:
            if re.search(r"\\sum.*[-+]\d+$", "".join(token[0] for token in outermost(side))):
                yield Doubt(f"${side}$", self._place, "may have its last term inside the sum")
        if _ROUNDED.search(formula):
            yield Doubt(f"${formula}$", self._place, "may be rounded")

    def _of_loose(self, name: str) -> Iterator[Doubt]:
        around, stem = self._surroundings, stem_of(name)
        if stem in self._gathered.bound and name not in self._symbols:
            yield Doubt(
                name, self._place, f"is read as a variable of its own, apart from {stem}", changes=True
            )
        if stem not in self._gathered.restricted and stem in around.earlier:
            yield around.earlier[stem]
        if stem in around.definitions and around.definitions[stem] and name != stem:
            yield Doubt(name, self._place, "may be a value of something that the paper defines", changes=True)
        yield from filter(None, [around.mentions.get(stem), around.gap])
        if stem in _CONSTANTS and stem not in self._gathered.restricted:
            yield Doubt(name, self._place, f"is not brought in, and may be {_CONSTANTS[stem]}")

    def _of_models(self) -> Iterator[Doubt]:
        """Where the typed claim covers less, or more, than the words."""
        draft, declared, place = self._translation.draft, self._translation.declared, self._place
        used = {name: own for name, own in self._symbols.items() if name in self.variables}
        for symbol in (own for own in used.values() if own.is_sample and not (own.is_identical or own.shape)):
            yield Doubt(
                f"${symbol.latex}_i$",
                place,
                "may differ in law, and were tried only with one law",
                False,
                True,
            )
        for symbol in (own for own in used.values() if _LAWS_OF_TWO_READINGS.search(own.shape)):
            yield Doubt(f"${symbol.shape}$", place, "has a parameter that authors read in two ways")
        if draft.laws.keys() & self._names and re.search(r"<\s*\+?\s*\\infty", self._translation.formula):
            yield Doubt("is finite", place, "was tried only on laws with finite moments", False, True)
        apart = {name for name, own in used.items() if own.sort == "random" and (own.shape or own.is_sample)}
        random = {name for name, own in used.items() if own.sort == "random"}
        if apart and len(random) > 1 and not any(random <= {*group} for group in declared.independent):
            yield Doubt(
                ", ".join(sorted(random)),
                place,
                "may be dependent, and were tried only as independent",
                False,
                True,
            )
        if len(sizes := {own.size for own in used.values() if own.size and not own.is_sample}) > 1:
            yield Doubt(
                ", ".join(sorted(sizes)),
                place,
                "may differ, and were tried only where they are equal",
                False,
                True,
            )
        for call in (own for own in self._calls if getattr(own.func, "id", "") in DIVERGENCES):
            if any(
                draft.sorts.get(name) in ("measure", "vector")
                for own in call.args
                for name in trees.free_names(own)
            ):
                why = "has no usual meaning beyond probability measures, and the paper's was not found"
                yield Doubt(vars(call.func)["id"], place, why, changes=True)
