"""Marks that the tests of several folders share."""

import os
import shutil

import pytest

# In CI a missing Coq must fail the tests, not skip them.
needs_coq = pytest.mark.skipif(
    not (shutil.which("coqc") or shutil.which("rocq") or os.environ.get("CI")), reason="needs Coq"
)
