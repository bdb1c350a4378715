"""Imported once by the process that workers are forked from, so that none of them pays for a first use."""

from tempfile import TemporaryDirectory

from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

import verify
from verify.search.structures import explore

# Few claims need NumPy.
for name in sorted(set(verify.__all__) - {"float64"}):
    getattr(verify, name)

with TemporaryDirectory() as scratch:
    set_hypothesis_home_dir(scratch)
    explore({"n": st.integers()}, lambda structure: False, seed="", most=50)
