"""An analysis's selections: what they were made of, and how they look."""

from collections.abc import Iterator, Mapping

import numpy as np
from astropy.table import Table
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from wtheta.report.section import Listing, Picture, Section, listing, titled
from wtheta.report.sky import sky_maps
from wtheta.report.style import panels, stacked
from wtheta.selection.methods import SomView, tracers_in
from wtheta.sky.maps import Selection
from wtheta.verdict import Check


def selection_section(
    analysis: str,
    sample: str,
    selections: Mapping[str, Selection],
    views: Mapping[str, SomView | None],
    terms: Mapping[str, tuple[Table, int]],
) -> Section:
    """One sample's selection and SOM by set-up; and, of those that choose, every sample's terms
    with the number of tracers on offer.
    """
    section = Section(titled("Selection", analysis))
    for name, (table, offered) in terms.items():
        section.findings.append(choices_finding(name, table, offered))
        section.tables.extend(choices_listing(table))
    for name, selection in selections.items():
        if view := views[name]:
            caption = (
                f"The self-organising map of `{name}`, and the density contrast of `{sample}` in "
                f"its {len(view.contrast)} clusters (Johnston et al. 2021, Fig. 4). Each "
                "square shows the same cells, of sky with like conditions."
            )
            section.pictures.append(Picture(f"{name}_som", caption, som_planes(*view)))
        caption = (
            f"The density contrast that `{name}` predicts for `{sample}` (Johnston et al. 2021, "
            f"Fig. 8). Its rms is {selection.values.std():.1%}."
        )
        sky = sky_maps(selection, {"predicted contrast": selection.values - 1}, contrast=True)
        section.pictures.append(Picture(f"{name}_delta_or", caption, sky))
    return section


def choices_finding(name: str, terms: Table, offered: int) -> Check:
    named = tracers_in(terms)
    parts = [", ".join(named)] * bool(named)
    parts += ["a shared, shrunken slope in every one"] * ("slopes" in list(terms["term"]))
    found = "; and ".join(parts) or "none, so it changed nothing"
    count = f"{offered} tracer{'s' * (offered > 1)}"
    return Check(f"Of the {count} on offer, `{name}` used {found}.")


def choices_listing(terms: Table) -> Iterator[Listing]:
    caption = (
        "The terms that each sample had evidence for: what each adds to twice the log of the "
        "marginal likelihood, and how many parameters it effectively fits. Of tracers that are "
        "much alike, any one may stand for the others."
    )
    formats = {
        "sample": ("Sample", ""),
        "tracers": ("Tracers", ""),
        "term": ("Term", ""),
        "delta_chi2": ("Gain in 2 ln L", ".0f"),
        "parameters": ("Parameters", ".1f"),
    }
    if len(terms):
        yield listing(caption, terms, formats)


def som_planes(
    planes: Mapping[str, np.ndarray], clusters: np.ndarray, contrast: np.ndarray
) -> Figure:
    """Each tracer across the map, and each cluster's density contrast (J21 Fig. 4)."""
    figure, axes = panels(len(planes) + 1, columns=4, height=2.3)
    for ax, (name, plane) in zip(axes, planes.items(), strict=False):
        figure.colorbar(ax.imshow(plane, "viridis", origin="lower"), shrink=0.8)
        ax.set_title(stacked(name))
    reach = max(np.percentile(np.abs(contrast), 95), 1e-3)
    image = axes[-1].imshow(contrast[clusters], "RdBu_r", vmin=-reach, vmax=reach, origin="lower")
    figure.colorbar(image, shrink=0.8)
    width = 4 / np.sqrt(len(contrast))
    axes[-1].add_collection(LineCollection(_borders(clusters), colors="black", linewidths=width))
    axes[-1].set_title("predicted contrast")
    for ax in axes:
        ax.set(xticks=[], yticks=[])
    return figure


def _borders(clusters: np.ndarray) -> list:
    upright = np.argwhere(np.diff(clusters, axis=1))
    level = np.argwhere(np.diff(clusters, axis=0))
    return [[(x + 0.5, y - 0.5), (x + 0.5, y + 0.5)] for y, x in upright] + [
        [(x - 0.5, y + 0.5), (x + 0.5, y + 0.5)] for y, x in level
    ]
