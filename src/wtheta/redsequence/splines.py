"""Smooth functions of redshift: cubic B-splines, fitted once and then kept as tables."""

import numpy as np
from scipy.interpolate import BSpline

MAD_TO_SIGMA = 1.4826


def slices(low: float, high: float, width: float) -> np.ndarray:
    """The edges of equal slices that fill a range and are as near to `width` as can be."""
    return np.linspace(low, high, max(1, round((high - low) / width)) + 1)


def basis(z: np.ndarray, grid: np.ndarray, spacing: float) -> np.ndarray:
    """The (N, coefficients) design matrix of a cubic spline over the range of `grid`."""
    nodes = slices(grid[0], grid[-1], spacing)
    margin = (nodes[1] - nodes[0]) * np.arange(1, 4)
    knots = np.concatenate([nodes[0] - margin[::-1], nodes, nodes[-1] + margin])
    return BSpline.design_matrix(np.clip(z, grid[0], grid[-1]), knots, 3).toarray()


def differences(size: int, order: int) -> np.ndarray:
    """The matrix that takes differences of a spline's coefficients."""
    return np.diff(np.eye(size), order, axis=0)


def roughness(size: int, order: int, tolerance: float) -> np.ndarray:
    """The precision matrix of a prior under which those differences are about `tolerance`."""
    steps = differences(size, order) / tolerance
    return steps.T @ steps


def median_fit(design: np.ndarray, y: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The coefficients of least absolute deviation under a Gaussian prior, by reweighting."""
    residual = y - np.median(y)
    spread = max(float(np.median(np.abs(residual))), 1e-5)
    for _ in range(25):
        weighted = design.T / (spread * np.maximum(np.abs(residual), 0.02 * spread))
        coefficients = np.linalg.solve(weighted @ design + prior, weighted @ y)
        residual = y - design @ coefficients
    return coefficients


def median_spline(
    z: np.ndarray, y: np.ndarray, grid: np.ndarray, *, spacing: float, step: float
) -> np.ndarray:
    """The running median of y(z) on `grid`.

    Where data are few, the curve changes by about `step` at most from one node to the next.
    """
    design = basis(z, grid, spacing)
    return basis(grid, grid, spacing) @ median_fit(design, y, roughness(design.shape[1], 1, step))


def lookup(z: np.ndarray, grid: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Interpolate linearly along the last axis of a table on an even grid, flat beyond its ends."""
    position = np.clip((z - grid[0]) / (grid[1] - grid[0]), 0, len(grid) - 1)
    below = np.minimum(np.nan_to_num(position).astype(np.intp), len(grid) - 2)
    values = np.diff(table).take(below, axis=-1)
    values *= position - below
    values += table.take(below, axis=-1)
    return values


def nmad(values: np.ndarray) -> float:
    """The median absolute deviation, scaled to equal σ for a Gaussian."""
    return MAD_TO_SIGMA * float(np.median(np.abs(values - np.median(values))))
