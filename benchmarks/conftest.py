"""Prints each group's rates as ratios, which carry over between machines better than seconds do."""

import json
import os
from collections import defaultdict
from pathlib import Path

import pytest

RATES = defaultdict(dict)
OWN_INEQUALITIES = Path(__file__).parents[1] / "tests" / "prove" / "inequalities.json"


@pytest.fixture
def inequalities():
    """The true claims of the files in VERIFY_BENCHMARK_CASES, or else the project's own."""
    files = (os.environ.get("VERIFY_BENCHMARK_CASES") or str(OWN_INEQUALITIES)).split(os.pathsep)
    cases = [case for file in files for case in json.loads(Path(file).read_text(encoding="utf-8"))]
    return [case for case in cases if "proved" in case.get("accept", ["proved"])]


@pytest.fixture
def throughput(benchmark):
    def measure(group, label, items, function):
        benchmark.group = group
        result = benchmark.pedantic(function, rounds=2)
        if benchmark.stats:
            RATES[group][label] = items / benchmark.stats.stats.min
        return result

    return measure


def pytest_terminal_summary(terminalreporter):
    for group, rates in RATES.items():
        slowest = min(rates.values())
        figures = [f"{label} {rate:,.0f}/s ({rate / slowest:.1f}×)" for label, rate in rates.items()]
        terminalreporter.write_line(f"{group}: {', '.join(figures)}")
