"""The base class of families and other exact data that a witness stores by class name and fields."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, dataclass_transform


@dataclass_transform(frozen_default=True)
class Model:
    """A frozen dataclass of exact data: integers, `Fraction`s, text, tuples of them and other models."""

    types: ClassVar[list[type[Model]]] = []

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)
        Model.types.append(cls)
