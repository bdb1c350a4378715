"""Time and memory of the command, start-up included, as --cases grows."""

import os
import subprocess
import sys

import pytest

LINE = [sys.executable, "-m", "verify", "claim", "log(t) >= 1 - 1/t", "--where", "t > 0", "--no-proofs"]


@pytest.mark.parametrize("cases", [3000, 10**5, 10**6])
def test_cases(benchmark, capsys, cases):
    def run():
        process = subprocess.Popen([*LINE, "--cases", str(cases)], stdout=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        return process.returncode, usage.ru_maxrss

    benchmark.group = "scaling"
    status, kilobytes = benchmark.pedantic(run)
    with capsys.disabled():
        print(f"\n{cases:,} cases: {kilobytes / 1024:.0f} MB")
    assert status == 0
