"""V20's null test: density against the principal components of the survey's properties."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from wtheta.report import style
from wtheta.report.section import Listing, Picture, Section, titled
from wtheta.validation.components import ComponentTest
from wtheta.validation.trends import CROSS_EDGES, Trends

VERSIONS = [(name, *style.CURVES[name].values()) for name in ("uncorrected", "corrected")]


def components_section(
    analysis: str, trends: Trends, results: Mapping[str, Mapping[str, ComponentTest]]
) -> Section:
    """`results` are by sample and set-up: first with no weights, and then with the analysis's."""
    rows = [
        [name, setup, f"{test.rms_weight:.1%}", f"{reduced.mean():.2f} ({reduced.max():.1f})"]
        for name, versions in results.items()
        for setup, test in versions.items()
        for reduced in [test.chi2_per_dof[len(trends.basis) :]]
    ]
    tests = {name: list(versions.values())[:2] for name, versions in results.items()}
    header = ["Sample", "Set-up", "rms of the weights", "χ² / dof"]
    table = Listing(
        "The null test of Vakili et al. (2020), which ignores correlations between its bins and is "
        "not part of the verdict. χ² is the mean over the components, with the worst in brackets.",
        header,
        rows,
    )
    pictures = [
        Picture(
            "related",
            "The most closely related tracers (Vakili et al. 2020, Fig. 9).",
            related_properties(trends),
        ),
        Picture("basis", "Their orthogonal basis (Vakili et al. 2020, Fig. 10).", basis(trends)),
        Picture(
            "null_tests",
            "Density against each sample's worst components (Vakili et al. 2020, Fig. 11). "
            "The bands are jackknife errors.",
            null_tests(trends, tests),
        ),
        Picture(
            "cross",
            "The correlation of the galaxies with every component, over its jackknife error. The "
            "band is ±2.",
            cross_correlations(tests),
        ),
    ]
    shown = pictures if len(trends.basis) > 1 else pictures[2:]
    return Section(titled("Principal components", analysis), [], [table], shown)


def basis(trends: Trends) -> Figure:
    """The weight of each tracer in each component (J21 Fig. 16, V20 Fig. 10)."""
    count = len(trends.basis)
    figure, (ax,) = style.panels(1, height=1.5 + 0.2 * count)
    figure.colorbar(
        ax.imshow(trends.basis, "RdBu_r", vmin=-1, vmax=1, aspect="auto"), label="coefficient"
    )
    ax.set_xticks(range(count), map(str, range(1, count + 1)))
    ax.set_yticks(range(count), trends.names[:count])
    ax.set_xlabel("component")
    return figure


def related_properties(trends: Trends) -> Figure:
    """The three most correlated pairs of tracers that share no member (V20 Fig. 9)."""
    count = len(trends.basis)
    values = trends.values[:, :count]
    with np.errstate(invalid="ignore", divide="ignore"):
        strength = np.triu(np.nan_to_num(np.abs(np.corrcoef(values.T).reshape(count, count))), 1)
    figure, axes = style.panels(max(1, min(3, count // 2)))
    for ax in axes:
        i, j = np.unravel_index(strength.argmax(), strength.shape)
        strength[[i, j]] = strength[:, [i, j]] = -1
        groups = np.array_split(np.argsort(values[:, i]), 10)
        x, y, spread = np.transpose(
            [(values[g, i].mean(), values[g, j].mean(), values[g, j].std()) for g in groups]
        )
        ax.errorbar(x, y, spread, fmt="o-", lw=0.8)
        ax.set(xlabel=style.plain(trends.labels[i]), ylabel=style.plain(trends.labels[j]))
        ax.locator_params(axis="x", nbins=4)
    return figure


def null_tests(trends: Trends, tests: Mapping[str, Sequence[ComponentTest]]) -> Figure:
    """Each sample's density against its four worst components (V20 Fig. 11)."""
    first, centres = len(trends.basis), trends.centres
    across = min(4, first)
    figure, axes = style.panels(across * len(tests), columns=across, height=1.9)
    for row, (name, versions) in enumerate(tests.items()):
        worst = first + np.argsort(-versions[0].chi2_per_dof[first:])
        for ax, k in zip(axes[across * row : across * (row + 1)], worst, strict=False):
            for (density, error, *_), (label, colour, marker) in zip(
                versions, VERSIONS, strict=True
            ):
                ax.fill_between(
                    centres[k],
                    density[k] - error[k],
                    density[k] + error[k],
                    color=colour,
                    alpha=0.25,
                    lw=0,
                )
                ax.plot(centres[k], density[k], marker, color=colour, label=label)
            ax.axhline(1, color=style.GREY, lw=0.5)
            reduced = " → ".join(f"{test.chi2_per_dof[k]:.1f}" for test in versions)
            ax.set(xlabel=trends.names[k], title=rf"$\chi^2_\mathrm{{null}}$/dof {reduced}")
        axes[across * row].set_ylabel(f"{name}\nrelative density")
    style.shared_legend(figure, axes[0])
    return figure


def cross_correlations(results: Mapping[str, Sequence[ComponentTest]]) -> Figure:
    """Each sample's correlation with every component, in units of its error."""
    figure, axes = style.panels(len(results), height=2.3, sharey=True)
    theta = np.sqrt(CROSS_EDGES[1:] * CROSS_EDGES[:-1])
    for ax, (name, versions) in zip(axes, results.items(), strict=True):
        for k, (test, (label, colour, marker)) in enumerate(zip(versions, VERSIONS, strict=True)):
            x = np.broadcast_to(theta * 1.08**k, test.cross_sigma.shape)
            ax.plot(x.ravel(), test.cross_sigma.ravel(), marker, color=colour, label=label)
        ax.axhspan(-2, 2, color=style.BAND)
        ax.set(title=name, ylabel=r"$\langle\delta\,S_\perp\rangle\,/\,\sigma$")
    style.angle_axis(axes)
    style.shared_legend(figure, axes[0])
    return figure
