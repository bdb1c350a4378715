"""Where the faults of an audit begin: the stretches of input that are worth a plot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from verify.run.audit_findings import KINDS, Sample

_MOST_ONSETS = 3
# How many decades a view reaches to either side: the least of these that takes in enough samples.
_REACHES = (4, 8, 16, 32, 96)
_ENOUGH = 24
_NEIGHBOURS = 5


@dataclass(frozen=True)
class View:
    """The samples around `onset`, in the order of their inputs."""

    onset: Sample
    samples: list[Sample]
    is_logarithmic: bool = True

    @property
    def last_sound(self) -> Sample | None:
        """Of a function of one argument: the next sample towards ±1, which is free of the fault."""
        if len(self.onset.inputs) != 1:
            return None
        [at] = self.onset.inputs.values()
        nearer = [s for s in self.samples if _place(s)[0] * at >= 0 and s.kind != self.onset.kind]
        nearer = [s for s in nearer if (abs(_place(s)[0]) - abs(at)) * (1 - abs(at)) > 0]
        return min(nearer, key=lambda sample: abs(_place(sample)[0] - at), default=None)


def _place(sample: Sample) -> tuple[float, ...]:
    return tuple(sample.inputs.values())


def _decade(x: float) -> float:
    return math.log10(abs(x)) if x else 0


def _strangeness(sample: Sample) -> float:
    """How many decades from 1 its furthest input lies."""
    return max(abs(_decade(x)) for x in _place(sample))


def _distance(sample: Sample, onset: Sample) -> float:
    """In decades. A fault begins on one side of 0, so the other side is out of reach."""
    pairs = list(zip(_place(sample), _place(onset), strict=True))
    if onset.kind and any(at and (not x or (x < 0) != (at < 0)) for x, at in pairs):
        return math.inf
    return max(abs(_decade(x) - _decade(at)) for x, at in pairs)


def _narrowed(view: View) -> View:
    """On a logarithmic axis a fault in a short interval would be a line."""
    [at], kind = _place(view.onset), view.onset.kind
    faulty = [_place(sample)[0] for sample in view.samples if sample.kind == kind]
    low, high = faulty[0], faulty[-1]
    gaps = sorted({max(low - _place(s)[0], _place(s)[0] - high) for s in view.samples if s.kind != kind})
    margin = max([2 * (high - low), *gaps[: 2 * _NEIGHBOURS]])
    if margin >= abs(at):
        return view
    return View(view.onset, [s for s in view.samples if low - margin <= _place(s)[0] <= high + margin], False)


def _view(samples: Sequence[Sample], onset: Sample) -> View:
    alike = [(_distance(s, onset), s) for s in samples if list(s.inputs) == list(onset.inputs)]
    for reach in _REACHES:
        if len(near := [sample for distance, sample in alike if distance <= reach]) >= _ENOUGH:
            break
    view = View(onset, sorted(near, key=_place))
    return _narrowed(view) if onset.kind and len(onset.inputs) == 1 else view


def views(samples: Sequence[Sample]) -> list[View]:
    """For the gravest kinds of fault, the surroundings of the most ordinary input that shows each.

    A fault at exactly 0 counts apart. Without a fault, the view is of the ordinary inputs.
    """
    ordinary_first = sorted((sample for sample in samples if sample.inputs), key=_strangeness)
    onsets: dict[tuple[int, bool], Sample] = {}
    for sample in ordinary_first:
        if sample.kind:
            onsets.setdefault((KINDS.index(sample.kind), all(_place(sample))), sample)
    sound = [sample for sample in ordinary_first if all(_place(sample))] or ordinary_first
    chosen = [onsets[key] for key in sorted(onsets)[:_MOST_ONSETS]] or sound[:1]
    return [_view(samples, onset) for onset in chosen]


def _some(samples: Sequence[Sample], most: int) -> Sequence[Sample]:
    return samples[:: len(samples) // max(most, 1) + 1]


def _evenly(view: View, most: int) -> Sequence[Sample]:
    """A search crowds its inputs, so this takes one sample of each kind from each cell of a grid."""
    axes = []
    for column in zip(*map(_place, view.samples), strict=True):
        places = [_decade(x) if view.is_logarithmic else x / 2 for x in column]
        low, width = min(places), max(places) - min(places) or 1
        axes.append([round((place - low) / width * most ** (1 / len(view.onset.inputs))) for place in places])
    cells = {(sample.kind, *cell): sample for sample, *cell in zip(view.samples, *axes, strict=True)}
    return _some(list(cells.values()), most * 5 // 4)


def worth_keeping(samples: Sequence[Sample], most: int) -> list[Sample]:
    """About `most` samples that have the same onsets: chiefly those in view, and some of all the others."""
    found, kept = views(samples), list[Sample]()
    for view in found:
        index = next(index for index, sample in enumerate(view.samples) if sample is view.onset)
        kept += [view.onset, *filter(None, [view.last_sound])]
        kept += view.samples[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
        kept += _evenly(view, most * 3 // 4 // len(found))
    distinct = {id(sample): sample for sample in kept}
    rest = _some([sample for sample in samples if id(sample) not in distinct], most - len(distinct))
    return [*distinct.values(), *rest]
