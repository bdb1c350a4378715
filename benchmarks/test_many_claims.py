"""Time of the whole command as the claims of one file grow in number."""

import subprocess
import sys
import time

import pytest

# So little work that what is measured is the cost of having a claim at all.
CLAIM = """
@check("successor-{0}")
def successor_{0}():
    return {0} < {0} + 1
"""


@pytest.mark.parametrize("profile", ["quick", "ci"])
def test_time_is_linear_in_the_claims(tmp_path, capsys, profile):
    def seconds(claims):
        source = "from verify import check\n" + "".join(map(CLAIM.format, range(claims)))
        (tmp_path / "claims.py").write_text(source)
        command = [sys.executable, "-m", "verify", "claims.py", "--profile", profile]
        began = time.perf_counter()
        subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
        return time.perf_counter() - began

    few, many = seconds(100), seconds(1000)
    with capsys.disabled():
        print(f"\n{profile}: 100 claims {few:.1f} s, 1,000 claims {many:.1f} s ({many / few:.1f}×)")
    assert many <= 12 * few
