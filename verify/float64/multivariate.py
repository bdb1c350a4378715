"""The multivariate Gaussian divergence, at any condition number."""

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import ArrayLike

from ._arithmetic import Floats, rounded, vectors

# These two, and the rounding of a sum of squares, share the relative error of 1e-12.
_WHITENING_ERROR = 1e-13
_PRODUCT_ERROR = 8e-13

# Beside the largest eigenvalue, floats cannot be trusted for the sign of one this small.
_EIGENVALUE_RESOLUTION = 1e-12


def multivariate_gaussian_divergence(x: ArrayLike, y: ArrayLike, *, covariance: ArrayLike) -> Floats:
    """(x − y)ᵀ·covariance⁻¹·(x − y)/2, for real vectors x and y.

    The covariance, a matrix or a stack of them, must be exactly symmetric and positive definite. Each matrix
    is factored once a call, in rationals, so pass many vectors at a time. Vectors on which floats would
    cancel (near the long axes of an ill-conditioned covariance) are evaluated in rationals too, far slower.
    """
    x, y = vectors(x=x, y=y)
    matrix = np.asarray(covariance, dtype=np.float64)
    size = x.shape[-1]
    if matrix.shape[-2:] != (size, size):
        raise ValueError(f"covariance must have shape {(size, size)} to match x and y, got {matrix.shape}")
    if not (np.isfinite(matrix).all() and np.array_equal(matrix, matrix.mT)):
        raise ValueError("covariance must be finite and exactly symmetric; (S + S.T)/2 removes rounding")

    shape = np.broadcast_shapes(x.shape[:-1], matrix.shape[:-2])
    x, y = np.broadcast_to(x, (*shape, size)), np.broadcast_to(y, (*shape, size))
    divergence = np.empty(shape)
    with np.errstate(all="ignore"):
        for index in np.ndindex(matrix.shape[:-2]):
            axes = (
                slice(None) if length == 1 else i for i, length in zip(index, matrix.shape[:-2], strict=True)
            )
            served = (..., *axes)
            rows = (np.reshape(means[(*served, slice(None))], (-1, size)) for means in (x, y))
            divergence[served].flat[:] = _half_squared_distance(_whitener(matrix[index]), *rows)
    return divergence[()]


def _half_squared_distance(whitener: fmpq_mat, x: Floats, y: Floats) -> Floats:
    """‖(x − y)·whitener‖²/2 for each row."""
    gap, rounded_whitener = x - y, _to_floats(whitener)
    distance = _half_squared_norm(gap @ rounded_whitener)
    uncancelled = _half_squared_norm(np.abs(gap) @ np.abs(rounded_whitener))
    # A coordinate is off by at most (size + 2)·2⁻⁵³ of its uncancelled value, and squaring doubles that.
    tolerable_cancellation = _PRODUCT_ERROR / ((x.shape[-1] + 2) * 2.0**-52)
    accurate = np.isfinite(uncancelled) & (uncancelled <= tolerable_cancellation**2 * distance)

    doubtful = np.flatnonzero(~accurate)
    distance[doubtful] = np.nan
    doubtful = doubtful[(np.isfinite(x[doubtful]) & np.isfinite(y[doubtful])).all(axis=-1)]
    exact_gap = _to_rationals(x[doubtful]) - _to_rationals(y[doubtful])
    distance[doubtful] = _half_squared_norm(_to_floats(exact_gap * whitener))
    return distance


def _whitener(covariance: Floats) -> fmpq_mat:
    """A matrix W such that every eigenvalue of Wᵀ·covariance·W is within `_WHITENING_ERROR` of 1.

    Each round finds an inverse square root in floats and applies it exactly, which takes about twelve digits
    off the condition number. Exact congruence keeps the signs of the eigenvalues, so it tests definiteness.
    """
    _, exponents = np.frexp(np.diag(covariance))
    whitener = _to_rationals(np.diag(np.ldexp(1.0, -exponents // 2)))
    whitened = whitener * _to_rationals(covariance) * whitener
    known_invertible = False
    while np.isfinite(approximation := _to_floats(whitened)).all():
        eigenvalues, basis = np.linalg.eigh(approximation)
        if np.abs(eigenvalues - 1).max() <= _WHITENING_ERROR:
            return whitener
        resolution = _EIGENVALUE_RESOLUTION * eigenvalues[-1]
        if not eigenvalues[0] > -resolution:
            break
        if eigenvalues[0] < resolution and not known_invertible:
            if whitened.det() == 0:
                break
            known_invertible = True
        step = _to_rationals(basis / np.sqrt(np.maximum(eigenvalues, resolution)) @ basis.T)
        whitener, whitened = whitener * step, step.transpose() * whitened * step
    raise ValueError("covariance must be positive definite")


def _half_squared_norm(rows: Floats) -> Floats:
    total: Floats = np.einsum("ij,ij->i", rows / 2, rows)
    return total


def _to_rationals(matrix: Floats) -> fmpq_mat:
    rows, columns = matrix.shape
    return fmpq_mat(rows, columns, [fmpq(*entry.as_integer_ratio()) for entry in matrix.ravel().tolist()])


def _to_floats(matrix: fmpq_mat) -> Floats:
    return np.array([rounded(entry) for entry in matrix.entries()]).reshape(matrix.nrows(), matrix.ncols())
