"""`verify claim` beside z3 on the same inequalities, in seconds of CPU."""

import json
import multiprocessing
import operator
import os
import resource
import subprocess
import sys
from statistics import median

import pytest

from verify.kernel.graph import walk
from verify.kernel.statement import trace
from verify.prove.checker.goals import REAL, goal_of
from verify.prove.searches.algebra.radicals import root_of
from verify.run.typed_claims import claim_of

z3 = pytest.importorskip("z3", reason="needs the extra `benchmarks`")

Z3_SECONDS = 5
PROVED, NO_ANSWER, NO_TERM = "proved", "no answer", "cannot state it"
OPERATIONS = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "neg": operator.neg},
    **{"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne},
    **{"and": z3.And, "or": z3.Or, "not": z3.Not, "if": z3.If, "abs": z3.Abs},
    "min": lambda u, v: z3.If(u <= v, u, v),
    "max": lambda u, v: z3.If(u <= v, v, u),
}


def timed(function, *arguments):
    """Its result, and the CPU time of the processes that it waits for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = function(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return result, (after.ru_utime - before.ru_utime) + (after.ru_stime - before.ru_stime)


def by_verify(case, folder):
    """The verdict, or the method if it is `proved`. On Linux the cache is new, so Coq checks each proof."""
    command = [sys.executable, "-m", "verify", "claim", "--json", *case["options"], "--", case["claim"]]
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder)}
    result = json.loads(subprocess.run(command, cwd=folder, env=environment, capture_output=True).stdout)
    methods = [proof["method"] for proof in result["proofs"] if proof["status"] == "checked"]
    return f"{PROVED} by {methods[0]}" if result["verdict"] == "proved" else result["verdict"]


def denial(case):
    """Conditions that no point meets if the claim is true. z3 gets the hypotheses as they were typed."""
    record = {}
    for option in case["options"]:
        name, _, value = option.removeprefix("--").partition("=")
        record[name] = value if name == "dim" else [*record.get(name, []), value]
    hypotheses, conditions = record.pop("where", []), []
    for text in (case["claim"], *hypotheses):
        claim = claim_of({**record, "relation": text})
        goal = goal_of(trace(claim, list(claim.kinds.values())[-1]))
        values, relation = goal.target.args
        # That the sides have values is given to z3, while `verify` has to prove it.
        conditions += [*goal.facts, values, ~relation if text is case["claim"] else relation]
    return conditions


def for_z3(conditions):
    """A root is a new variable with its equation. None if z3 lacks a function, as it does `log`."""
    terms, equations = {}, []
    for node in walk(*conditions):
        arguments = [terms[argument] for argument in node.args]
        if node.number is not None:
            terms[node] = z3.RealVal(str(node.number))
        elif node.op in ("variable", "truth"):
            terms[node] = z3.Real(node.name) if node.op == "variable" else z3.BoolVal(bool(node))
        elif root := root_of(node):
            terms[node] = z3.FreshReal()
            equations += [terms[node] >= 0, terms[node] ** root.index == arguments[0] ** root.exponent]
        elif node.op == "**" and node.data is not REAL:
            terms[node] = arguments[0] ** node.args[1].integer
        elif node.op in OPERATIONS:
            terms[node] = OPERATIONS[node.op](*arguments)
        else:
            return None
    return [*equations, *(terms[condition] for condition in conditions)]


def by_z3(case):
    """In a process of its own, since z3's own timeout counts wall time and is not always kept."""
    if (formulas := for_z3(denial(case))) is None:
        return NO_TERM

    def solve():
        resource.setrlimit(resource.RLIMIT_CPU, (Z3_SECONDS, Z3_SECONDS))
        solver = z3.Solver()
        solver.add(formulas)
        os._exit({"unsat": 0, "sat": 10}.get(str(solver.check()), 11))

    process = multiprocessing.get_context("fork").Process(target=solve)
    process.start()
    process.join()
    return {0: PROVED, 10: "refuted"}.get(process.exitcode, NO_ANSWER)


def test_true_inequalities(inequalities, tmp_path, capsys):
    # The first call compiles Coq's library of lemmas.
    by_verify({"claim": "2*x <= x^2 + 1", "options": []}, tmp_path)
    results = {"verify": [], "z3": []}
    with capsys.disabled():
        for case in inequalities:
            results["verify"].append(timed(by_verify, case, tmp_path))
            results["z3"].append(timed(by_z3, case))
            cells = (f"{tool} {rows[-1][0]:<18} {rows[-1][1]:4.1f} s" for tool, rows in results.items())
            print(f"\n{case['name']:<28}", *cells, sep="   ", end="")
        for tool, rows in results.items():
            for answer in sorted({answer for answer, _ in rows}):
                seconds = [time for own, time in rows if own == answer]
                print(f"\n{tool}, {answer}: {len(seconds)} of {len(rows)}", end="")
                print(f", median {median(seconds):.2f} s, longest {max(seconds):.1f} s", end="")
    assert not {"refuted", "error"} & {answer for rows in results.values() for answer, _ in rows}
