import json
import subprocess
import sys

NOISY = """
import math, os, warnings
print("importing")
os.write(1, b"from C")

def clipped_log(x):
    print("called")
    os.write(1, b"from C")
    warnings.warn("careful")
    return math.log(max(x, 1e-15))
"""
CLAIMS = """
from verify import audit_claim

audit_claim("right", "math:log", "log(x)", args="x", where="x > 0")
audit_claim("clipped", "noisy.py:clipped_log", "log(x)", args="x", where="x > 0")
audit_claim("misshapen", lambda x: [x, x], "x", args="x")
"""


def verify(folder, *words):
    (folder / "noisy.py").write_text(NOISY)
    command = [sys.executable, "-P", "-m", "verify", *words, "--cases", "300"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120, check=False)


def test_json_holds_nothing_that_the_function_prints(tmp_path):
    words = ["noisy:clipped_log", "--as", "log(x)", "--args", "x", "--where", "x>0", "--json", "--out", "out"]
    done = verify(tmp_path, "audit", *words)
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["verdict"], answer["findings"][0]["kind"]) == (1, "faulty", "wrong-value")
    assert float(answer["findings"][0]["inputs"]["x"]) < 1e-15
    assert json.loads((tmp_path / "out/results.json").read_text())["claims"][0]["verdict"] == "refuted"


def test_a_missing_function_is_bad_input(tmp_path):
    done = verify(tmp_path, "audit", "noisy.py:absent", "--as", "-x", "--args", "x")
    assert (done.returncode, done.stdout) == (2, "")
    assert "does not define absent" in done.stderr


def test_audits_in_a_claim_file_run_like_any_claim(tmp_path):
    (tmp_path / "claims.py").write_text(CLAIMS)
    done = verify(tmp_path, "claims.py", "--json")
    verdicts = {claim["id"]: claim["verdict"] for claim in json.loads(done.stdout)["claims"]}
    assert (done.returncode, verdicts) == (1, {"right": "tested", "clipped": "refuted", "misshapen": "error"})


def test_a_function_may_print_any_text_in_an_ascii_locale(tmp_path, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "greek.py").write_text(
        "print('θ')\ndef f(x):\n    print('θ')\n    return x\n", encoding="utf-8"
    )
    assert verify(tmp_path, "audit", "greek.py:f", "--as", "x", "--args", "x").returncode == 0
