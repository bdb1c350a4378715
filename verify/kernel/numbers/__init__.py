"""Exact and ball arithmetic on the extended reals, and three-valued truth.

Every value is exact or a ball that certainly holds the true real. An operation that cannot promise that
raises `Undefined` or `Undecided`.
"""
