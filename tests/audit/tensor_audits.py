"""Audits of PyTorch and JAX, which `test_tensors.py` runs in a process of their own."""

import json
import os
import sys
import threading
import time

import numpy as np

from verify import audit_function

SIGMOID = "s(x) = 1/(1 + exp(-x))"
SOFTMAX = {"formula": "exp(x)/sum(exp(x))", "vector": "x", "dim": 3}


def torch_audits():
    import torch

    weight, lock = torch.ones((), dtype=torch.float64, requires_grad=True), threading.Lock()

    def bernoulli_divergence(a, b):
        p, q = torch.sigmoid(a), torch.sigmoid(b).clamp(max=1 - 1e-7)
        return p * torch.log(p / q) + (1 - p) * torch.log((1 - p) / (1 - q))

    class Sine(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            context.save_for_backward(x)
            return torch.sin(x)

        @staticmethod
        def backward(context, _upstream):
            return torch.cos(*context.saved_tensors)

    def relative_exponential(x):
        return torch.where(x == 0, 1.0, torch.expm1(x) / x)

    def fragile(x):
        return os.abort() if x == 0 else time.sleep(60) if x == 1 else torch.atan(x)

    def locked(x):
        with lock:
            return torch.atan(x)

    logits = {"args": "a,b", "let": SIGMOID, "where": ["abs(a) < 10", "0 < b < 100"], "gradient": True}
    masked = SOFTMAX | {"args": "x,dim=1", "where": "-inf <= x <= 100", "batch_axis": 0, "gradient": True}
    joined = {"where": "x == 0 or 0.01 < abs(x) < 10", "gradient": True}
    entropy = {"formula": "entropy(x)", "simplex": "x", "dim": 3, "where": "x > 1e-30", "gradient": True}
    return {
        "by name": ("torch.special:log_ndtr", {"formula": "log(normal_cdf(x))", "where": "abs(x) < 1e100"}),
        "cancelling": (lambda x: (1 + torch.erf(x / 2**0.5)) / 2, {"formula": "normal_cdf(x)"}),
        "requires a gradient": (lambda x: weight * torch.atan(x), {"formula": "atan(x)"}),
        "clamped gradient": (bernoulli_divergence, {"formula": "binary_kl(s(a), s(b))", **logits}),
        "batched gradient": (torch.softmax, masked),
        "off the simplex": (lambda p: 3 * (p.sum() - 1) - torch.xlogy(p, p).sum(), entropy),
        "detached": (lambda p: -torch.xlogy(p.detach(), p).sum(), entropy),
        "ignored upstream": (Sine.apply, {"formula": "sin(x)", "gradient": True}),
        "nan at a join": (relative_exponential, {"formula": "1 if x == 0 else expm1(x)/x", **joined}),
        "smooth join": (torch.nn.functional.elu, {"formula": "x if x > 0 else expm1(x)", **joined}),
        "kink": (torch.relu, {"formula": "max(x, 0)", **joined}),
        "crash": (fragile, {"formula": "atan(x)", "where": "-1 <= x <= 0"}),
        "hang": (fragile, {"formula": "atan(x)", "where": "1 <= x <= 2", "timeout": 2}),
        "unpicklable": (locked, {"formula": "atan(x)"}),
    }


def jax_audits():
    import jax
    import jax.numpy as jnp

    def guarded_root(x):
        return jnp.where(x > 0, jnp.sqrt(x), 0.0)

    return {
        "by name": ("jax.nn:softmax", SOFTMAX),
        "double": (
            jnp.tanh,
            {"formula": "tanh(x)", "dtype": "float64", "max_ulps": 1e4, "where": "x > 1e-9"},
        ),
        "flushed input": (jnp.log, {"formula": "log(x)", "where": "x > 0"}),
        "gradient": (jax.jit(jnp.arctan), {"formula": "atan(x)", "gradient": True, "where": "abs(x) < 1e9"}),
        "nan gradient": (guarded_root, {"formula": "sqrt(x) if x > 0 else 0", "gradient": True}),
        "crash": (lambda x: os.abort() if x == 0 else jnp.abs(x), {"formula": "x", "where": "0 <= x <= 1"}),
    }


def fails(test, function):
    names = {"function": function}
    exec(test, names)
    [run] = [value for name, value in names.items() if name.startswith("test_")]
    try:
        with np.errstate(all="ignore"):
            run()
    except AssertionError:
        return True
    return False


if __name__ == "__main__":
    outcomes = {}
    for name, (function, options) in {"torch": torch_audits, "jax": jax_audits}[sys.argv[1]]().items():
        answer = audit_function(function, **{"args": "x", "cases": 150} | options)
        failing = [finding for finding in answer.findings if finding.fails]
        outcomes[name] = {
            "verdict": answer.verdict,
            "faults": [finding.identity for finding in failing],
            "tests fail": all(fails(f.test, function) for f in failing if "crash" not in f.region),
            "text": repr(answer),
        }
    print(json.dumps(outcomes))
