"""pytest's entry point, which loads the plugin and leaves the name `verify` free.

pytest loads it in every project, and one of them may have a `verify.py` of its own. So this module stands
outside the package, and the package is imported for good only when a file with claims is collected.
"""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from types import ModuleType

import pytest


def _take_modules() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "verify"}


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    earlier = _take_modules()
    sys.path.insert(0, here := str(Path(__file__).parent))
    try:
        plugin = importlib.import_module("verify.pytest_plugin")
    finally:
        sys.path.remove(here)
        _take_modules()
        sys.modules.update(earlier)
    pluginmanager.register(plugin)
