"""The supremum of a function over the probability vectors of one size."""

from verify.analysis.simplex_extrema.supremum import SimplexSupremum, simplex_infimum, simplex_supremum

__all__ = ["SimplexSupremum", "simplex_infimum", "simplex_supremum"]
