"""Prints each group's rates as ratios, which carry over between machines better than seconds do."""

from collections import defaultdict

import pytest

RATES = defaultdict(dict)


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
