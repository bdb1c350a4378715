"""The sizes and the sorts of law at which a typed claim is tried."""

from __future__ import annotations

import ast
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from verify.errors import InputError
from verify.kernel.graph import conjuncts
from verify.kernel.statement import Let
from verify.syntax.typed.bounds import certainly
from verify.syntax.typed.random.declarations import applied
from verify.syntax.typed.reading import Reading
from verify.syntax.typed.scene import Scene
from verify.syntax.typed.sizes import Size, axes_of, combined, tied_axes


@dataclass(frozen=True)
class Setting:
    name: str
    size: Size
    law: str
    # Whether it counts only if it gives an answer.
    is_optional: bool


def _scene(reading: Reading, size: Size, law: str) -> Scene:
    """Raises `InputError` if a text has no meaning there."""
    scene = Scene(reading, size, law)
    _ = scene.conditions, scene.conclusion(reading.relation, Let())
    return scene


def _sizes(reading: Reading, law: str) -> tuple[dict[str, Size], bool]:
    """By name, and whether they are all that the claim is about. Only beside a `--matrix` may they differ."""
    if "matrix" not in reading.shapes.values():
        return {f"dim={size}": size for size in reading.sizes} or {"": 0}, True
    axes = axes_of(reading.shapes)

    def has_meaning(sizes: list[int]) -> bool:
        with suppress(InputError):
            return bool(_scene(reading, sizes, law))
        return False

    def name(sizes: list[int]) -> str:
        shapes = {
            own: [str(size) for axis, size in zip(axes, sizes, strict=True) if axis == own] for own in axes
        }
        return ", ".join(f"{own}: {'×'.join(shape)}" for own, shape in shapes.items())

    ways, is_whole = combined(tied_axes(len(axes), max(reading.sizes[0], 2), has_meaning), reading.sizes)
    return {name(way): way for way in ways}, is_whole


def _has_far_limit(reading: Reading) -> bool:
    """Whether it takes a limit at infinity of something that a variable of any law enters."""
    for node in reading.nodes():
        match node:
            case ast.Call(ast.Name("limit"), [body, _, place, *_]) if "inf" in reading.free_names(place):
                if not reading.free_names(body).keys().isdisjoint(reading.random.bare):
                    return True
    return False


def settings_of(reading: Reading) -> tuple[list[Setting], bool]:
    """Those at which the claim has a meaning, and whether they cover all of it."""
    kinds = reading.random.kinds(reading.trees(), has_independences=bool(reading.independences))
    laws = [*kinds.options] if kinds else [""]
    sizes, is_whole = _sizes(reading, laws[0])
    may_leave_out = bool(kinds) or "matrix" in reading.shapes.values()
    # Over finitely many values, every tail is 0 in the end.
    needed = [law for law in laws if law.endswith("Pareto")] if _has_far_limit(reading) else None
    found, impossible = list[Setting](), list[Setting]()
    # The largest size is the first to be past a limit.
    for (words, size), law in reversed(list(product(sizes.items(), laws))):
        is_optional = bool(kinds and law in kinds.optional) and law not in (needed or ())
        setting = Setting(", ".join(filter(None, (words, law))), size, law, is_optional)
        try:
            scene = _scene(reading, size, law)
        except InputError:
            if law == laws[0]:
                raise
            continue
        is_impossible = may_leave_out and any(
            certainly(~part) for part in conjuncts(*scene.conditions.values())
        )
        (impossible if is_impossible else found).append(setting)
    if needed is not None and not any(setting.law in needed for setting in (*found, *impossible)):
        raise InputError(
            "under any law, a limit at infinity needs heavy tails, which are tried only for probabilities "
            'of one variable: name a law, as in "X ~ Exponential(1)"'
        )
    # A claim about entropies can be proved for all laws and functions at once, from any one setting.
    has_entropies = any(use[0] in ("H", "I") for use in map(applied, reading.nodes()) if use)
    is_sampled = bool(kinds or reading.functions) and (bool(reading.sizes) or not has_entropies)
    return (found or impossible)[::-1], is_whole and not (is_sampled or reading.has_default_sizes)
