import numpy as np
import pytest

from verify import audit_function


@pytest.fixture
def audit():
    def run(function, formula, **options):
        return audit_function(function, formula, **{"args": "x", "cases": 450} | options)

    return run


@pytest.fixture
def faults():
    """The failing findings of an answer. Each one's regression test is run, and must fail."""

    def identities(answer, function=None):
        failing = [finding for finding in answer.findings if finding.fails]
        for finding in failing:
            names = {"function": function}
            exec(finding.test, names)
            [test] = [value for name, value in names.items() if name.startswith("test_")]
            with np.errstate(all="ignore"), pytest.raises(AssertionError):
                test()
        return {finding.identity for finding in failing}

    return identities
