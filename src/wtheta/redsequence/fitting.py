"""Fit the template's splines to seed galaxies."""

from dataclasses import replace

import numpy as np
from scipy import stats
from scipy.linalg import block_diag
from scipy.optimize import minimize

from wtheta.redsequence.colours import Photometry
from wtheta.redsequence.mixtures import KEPT_SHARE, MIN_SCATTER, chi2_cut
from wtheta.redsequence.splines import basis, median_spline, nmad, roughness
from wtheta.redsequence.template import Template, add_noise

INTERCEPT_SPACING = 0.05
SLOPE_SPACING = 0.1
SCATTER_SPACING = 0.15
ROUNDS = 3

ERROR_SCALE_PRIOR = 0.3
"""The width of the prior on the logarithm of each band's error scale."""


def fit_template(
    photometry: Photometry, z: np.ndarray, seeds: np.ndarray, grid: np.ndarray
) -> Template:
    """Fit ridge and scatter in turn, choosing the seeds anew by their χ² after each round."""
    size = photometry.mag.shape[1] - 1
    template = Template(
        z=grid,
        m_ref=median_spline(z[seeds], photometry.ref_mag[seeds], grid, spacing=0.2, step=3),
        intercept=np.zeros((size, len(grid))),
        slope=np.zeros((size, len(grid))),
        intrinsic=np.multiply.outer(0.05**2 * np.eye(size), np.ones(len(grid))),
        error_scale=np.ones(size + 1),
    )
    for _ in range(ROUNDS):
        template = fit_ridge(template, photometry[seeds], z[seeds])
        template = fit_scatter(template, photometry[seeds], z[seeds])
        seeds = template.chi2(z, photometry) < chi2_cut(photometry.dof)
    return template


def fit_ridge(template: Template, photometry: Photometry, z: np.ndarray) -> Template:
    """b(z) and a(z) by generalised least squares, at the template's present covariance."""
    grid, size = template.z, len(template.slope)
    offset = photometry.ref_mag - np.interp(z, grid, template.m_ref)
    level, tilt = basis(z, grid, INTERCEPT_SPACING), basis(z, grid, SLOPE_SPACING)
    design = np.hstack([level, tilt * offset[:, None]])
    precision = np.linalg.inv(template.covariance(z, photometry).T)
    normal = np.block(
        [[(design.T * precision[:, a, b]) @ design for b in range(size)] for a in range(size)]
    )
    # Weak priors, which matter only where the seeds leave a coefficient free.
    prior = block_diag(
        roughness(level.shape[1], 2, 0.15),
        roughness(tilt.shape[1], 1, 0.02) + roughness(tilt.shape[1], 0, 0.1),
    )
    projected = np.einsum("nab,nb->an", precision, photometry.colours) @ design
    solution = np.linalg.solve(normal + np.kron(np.eye(size), prior), projected.ravel())
    intercept, slope = np.hsplit(solution.reshape(size, -1), [level.shape[1]])
    return replace(
        template,
        intercept=intercept @ basis(grid, grid, INTERCEPT_SPACING).T,
        slope=slope @ basis(grid, grid, SLOPE_SPACING).T,
    )


def clipped_variance(dof: np.ndarray) -> np.ndarray:
    """The covariance of a Gaussian cut at `chi2_cut`, as a share of its full covariance."""
    return stats.chi2.cdf(chi2_cut(dof), dof + 2) / KEPT_SHARE


def fit_scatter(template: Template, photometry: Photometry, z: np.ndarray) -> Template:
    """The intrinsic covariance and the error scales, by maximum likelihood about the ridge.

    The covariance is LLᵀ plus a floor, with a spline for each entry of the triangle L, and so is
    positive at every redshift. Residuals are first widened to undo the clipping of the seeds.
    """
    size = len(template.slope)
    residual = photometry.colours - template.colours(z, photometry.ref_mag).T
    residual /= np.sqrt(clipped_variance(photometry.dof))[:, None]
    design = basis(z, template.z, SCATTER_SPACING)
    measured = photometry.measured
    difference = -np.diff(np.eye(size + 1), axis=0)
    floor = MIN_SCATTER**2 * np.eye(size)
    smoothness = roughness(design.shape[1], 1, 0.3)
    # Each row of L is in units of its colour's spread, which keeps the problem well scaled.
    spread = np.clip([nmad(column) for column in residual.T], MIN_SCATTER, 0.3)
    units = np.tril(np.outer(spread, np.ones(size)))

    def unpack(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return parameters[: size + 1], parameters[size + 1 :].reshape(-1, size, size)

    def intrinsic(design: np.ndarray, shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        factor = np.tensordot(design, shape * units, 1)
        return factor, factor @ factor.mT.copy() + floor

    def cost(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """−2 ln(posterior) and its gradient."""
        ln_scale, shape = unpack(parameters)
        factor, covariance = intrinsic(design, shape)
        variances = photometry.variances(np.exp(ln_scale))
        add_noise(covariance.T, variances)
        precision = np.linalg.inv(covariance)
        pull = np.einsum("nab,nb->na", precision, residual)
        by_covariance = precision - pull[:, :, None] * pull[:, None, :]
        by_variance = np.tensordot(by_covariance, difference[:, None] * difference, 2)
        rough = np.tensordot(smoothness, shape, 1)
        value = np.vdot(pull, residual) + np.linalg.slogdet(covariance)[1].sum()
        value += np.vdot(shape, rough) + np.sum((ln_scale / ERROR_SCALE_PRIOR) ** 2)
        by_scale = (by_variance * variances * measured).sum(0) + ln_scale / ERROR_SCALE_PRIOR**2
        by_shape = np.tensordot(design.T, by_covariance @ factor, 1) * units + rough
        return value, 2 * np.concatenate([by_scale, by_shape.ravel()])

    start = np.append(np.log(template.error_scale), [0.6 * np.eye(size)] * design.shape[1])
    bounds = [(-3, 3)] * (size + 1) + [(-30, 30)] * (len(start) - size - 1)
    fit = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 50})
    ln_scale, shape = unpack(fit.x)
    _, table = intrinsic(basis(template.z, template.z, SCATTER_SPACING), shape)
    return replace(template, intrinsic=table.T.copy(), error_scale=np.exp(ln_scale))
