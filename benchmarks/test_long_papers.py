"""Time and memory of `verify paper` as a paper grows."""

import os
import subprocess
import sys
import time

# Every section has constants of its own, so that no claim is judged once for several places.
SECTION = r"""
\section{Part NUMBER}
Let $g_{NUMBER}(t) := t^2 + NUMBER$. The weights $w$ are those of the last section.
\begin{lemma}\label{true:NUMBER}
Let $x > 0$. Then $\ln(x + NUMBER) \le \sq{x} + NUMBER$.
\end{lemma}
\begin{proof}
\[ \ln(x + NUMBER) \le x + NUMBER - 1 \le \sq{x} + NUMBER. \]
\end{proof}
\begin{lemma}\label{unread:NUMBER}
Every sequence of priors on $\Theta$ with weights $w$ has a convergent subsequence.
\end{lemma}
"""


def test_time_is_linear_in_the_length(tmp_path, capsys):
    def measured(sections):
        body = "".join(SECTION.replace("NUMBER", str(number + 1)) for number in range(sections))
        (tmp_path / "main.tex").write_text(r"\newtheorem{lemma}{Lemma}\newcommand{\sq}[1]{{#1}^2}" + body)
        command = [sys.executable, "-m", "verify", "paper", "main.tex", "--no-proofs"]
        began = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return time.perf_counter() - began, usage.ru_maxrss

    (short, small), (long, large) = measured(15), measured(150)
    with capsys.disabled():
        print(f"\nten times the paper: {long / short:.1f}× the time, {large / small:.1f}× the memory")
    assert long <= 12 * short
