"""A refutation as a script that checks it without this package."""

from __future__ import annotations

import ast
import math
import os
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.evidence import Counterexample, Witness
from verify.kernel.graph import RELATIONS, Expr, Value, conjuncts, walk
from verify.kernel.judge import Judge
from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import Infinity, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.statement import Formula, Point, Statement
from verify.prove.refutations.writer import NotExportable, Writer, is_estimated, preamble
from verify.search.equations.charts import Chart

# By this line, which must never change, a file is known as a certificate.
FIRST_LINE = "# A certificate from mdl-verify. It exits with 0 only if WITNESS refutes the claim."

_PULSE_SECONDS = 0.1
_RESERVED = ("sys", "CLAIM", "WITNESS", "RECORD", "ORIGIN", "hypotheses", "conclusion", "reason", "error")
_ESTIMATED = "Integrals and infinite series are NUMERICAL estimates by mpmath, not enclosures."
_ROOTS = "Roots are enclosed by a change of sign. That each is the only one is not checked again here."
_SOLVED = "A value `root near` is an exact solution of the equations among the hypotheses, enclosed here."
_SAMPLED = "Limits and general extrema over a simplex are NUMERICAL estimates from values, not enclosures."
_NOTES = {"numerical": _ESTIMATED, "sampled": _SAMPLED, "root": _ROOTS, "certified_root": _SOLVED}
_MAIN = """\
for ctx.prec in {ladder}:
    try:
        if not all(hypotheses()):
            sys.exit("NOT confirmed: the witness is outside the domain")
        if conclusion():
            sys.exit("NOT confirmed: the claim holds at the witness")
        print({success!r})
        sys.exit(0)
    except ArithmeticError as error:
        reason = error
sys.exit(f"NOT confirmed: {{reason}}")"""


def _relations(condition: Expr) -> set[Expr]:
    nodes = walk(condition, stop=lambda node: node.op not in ("and", "or", "not"))
    return {node for node in nodes if node.op in RELATIONS}


def _diverges(formula: Formula, point: Point) -> bool:
    """Whether an integral or a series is infinite, to which mpmath would give a finite value."""
    for node in filter(is_estimated, walk(formula.admissible, formula.conclusion)):
        # What has no value lies in a branch that is not taken.
        with precision(64), suppress(Undefined, Undecided):
            if type(compile_graph(node, formula.inputs, real_arithmetic)(*point)) is Infinity:
                return True
    return False


def certificate(claim: Statement, formula: Formula, point: Point, example: Counterexample) -> str | None:
    """The script for a point that breaks `formula`, or None where no script could check it honestly."""
    shown = _relations(formula.conclusion)
    if not shown:
        return None
    writer = Writer(_RESERVED)

    def pattern(value: Value) -> str:
        return writer.declare(value) if isinstance(value, Expr) else f"[{', '.join(map(pattern, value))}]"

    patterns = {variable.name: pattern(variable.value) for variable in formula.variables}
    try:
        domain = conjuncts(formula.admissible) or [formula.admissible]
        writer.define("hypotheses", domain, verb="yield")
        writer.define("conclusion", [formula.conclusion], shown=shown)
    except NotExportable:
        return None
    if _diverges(formula, point):
        return None

    code = "\n".join(writer.functions)
    reader = "first_guess" if isinstance(formula, Chart) else "number"
    imports, helpers = preamble(f"{reader} ctx {code}")
    notes = [note for name, note in _NOTES.items() if name in helpers]
    needs_mpmath = "estimate" in helpers
    is_numerical = needs_mpmath or "sampled" in helpers
    top = 8 if is_numerical else 13 if helpers.keys() & {"root", "tilt"} else 17
    success = f"confirmed{' numerically' * is_numerical}: the witness is in the domain and breaks the claim"
    ladder = (64, 128, 256) if is_numerical else tuple(2**k for k in range(7, top + 1, 2))
    setting = [f"{name} = {value}" for name, value in example.setting.items()]
    statement = "; ".join(
        filter(None, [f"{claim.id}: {' '.join(claim.statement.split())}".strip(": "), *setting])
    )
    record = {"format": example.format, "id": claim.id, "kind": example.kind, "structure": example.structure}
    blocks = [
        [
            FIRST_LINE,
            f"# It needs python-flint{' and mpmath' * needs_mpmath}. Q is an exact rational, arb a ball.",
            *(f"# {note}" for note in notes),
            f"CLAIM = {statement!r}",
            f"WITNESS = {example.point!r}",
        ],
        [
            "import sys",
            "sys.path.append(sys.path.pop(0))  # a file beside this one must not pass for a library",
            *imports,
        ],
        *([source] for source in (*helpers.values(), *writer.functions)),
        [
            *["sys.set_int_max_str_digits(0)"] * bool(re.search(r"\d{4000}", f"{code}{example.point}")),
            *["sys.setrecursionlimit(20_000)"] * (code.count("lambda") > 200),
            *(f"{target} = {reader}(WITNESS[{name!r}])" for name, target in patterns.items()),
            'sys.stdout.reconfigure(errors="backslashreplace")',
            'print(CLAIM, WITNESS, sep="\\n")',
            _MAIN.format(ladder=ladder, success="\n".join([success, *notes])),
        ],
        ["# For `verify replay`.", f"RECORD = {record!r}", "ORIGIN = {}"],
    ]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def certified(claim: Statement, witness: Witness, judge: Judge, point: Point, timeout: float) -> Witness:
    """`witness` with its certificate, if there can be one and running it confirms the witness."""
    if (
        witness.example is None
        or judge.arithmetic is not real_arithmetic
        or judge.failing_conjunct(point).op == "truth"
    ):
        return witness
    formula = judge.formula
    try:
        with precision(judge.ladder[-1]):
            compile_graph(formula.conclusion, formula.inputs, real_arithmetic)(*point)
    except (Undecided, Undefined):
        # The script would stop at the part that cannot be evaluated, before the one that fails.
        formula = replace(formula, conclusion=judge.failing_conjunct(point))
    if not (script := certificate(claim, formula, point, witness.example)):
        return witness
    is_confirmed, last_words = _run(script, timeout)
    if is_confirmed:
        return replace(witness, example=replace(witness.example, script=script))
    is_estimate = any(map(is_estimated, walk(formula.admissible, formula.conclusion)))
    return witness if is_estimate else replace(witness, denial=last_words)


def _run(script: str, timeout: float) -> tuple[bool, str]:
    """Whether the script confirms its witness, and what it says if not. One that is too slow says nothing."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with TemporaryDirectory() as folder:
        (path := Path(folder, "certificate.py")).write_text(
            script, encoding="utf-8", errors="backslashreplace"
        )
        command = [sys.executable, str(path)]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment
        ) as process:
            for _ in range(math.ceil(timeout / _PULSE_SECONDS)):
                # Waiting for the script is no hang of the claim.
                meter.cases += 1
                with suppress(subprocess.TimeoutExpired):
                    errors = process.communicate(timeout=_PULSE_SECONDS)[1].decode(errors="replace")
                    return process.returncode == 0, errors.strip().rpartition("\n")[2]
            process.kill()
    return False, ""


def with_origin(example: Counterexample, origin: dict[str, Any]) -> Counterexample:
    """With a certificate that says where its claim is from."""
    script = example.script and re.sub(r"(?m)^ORIGIN = .*", lambda _: f"ORIGIN = {origin!r}", example.script)
    return replace(example, script=script)


def stored_claim(script: bytes) -> dict[str, Any]:
    """What a certificate holds, shaped like a claim of results.json. The script is parsed, never run."""
    data = {}
    for statement in ast.parse(script).body:
        match statement:
            case ast.Assign([ast.Name("WITNESS" | "RECORD" | "ORIGIN" as name)], value):
                data[name] = ast.literal_eval(value)
    example = {**data["RECORD"], "point": data["WITNESS"]}
    return {"id": example["id"], "origin": data["ORIGIN"], "counterexample": example}
