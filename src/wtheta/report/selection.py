"""One set-up's selection: what it was made of, and how it looks."""

from collections.abc import Iterator

import numpy as np
from astropy.table import Table

from wtheta.plots.sky import sky_maps
from wtheta.plots.som import som_planes
from wtheta.report.section import Finding, Listing, Picture, Section, listing
from wtheta.selection.counted import CountedClusters
from wtheta.selection.organised import JOINT, OrganisedRandoms
from wtheta.selection.ridge import Ridge
from wtheta.selection.trend import Trend
from wtheta.sky.sample import Sample


def randoms_section(
    name: str,
    model: OrganisedRandoms | CountedClusters | Ridge,
    catalogue: Sample,
    randoms: Sample | None,
    terms: Table,
) -> Section:
    """`terms` are the samples'. The figures show the whole catalogue."""
    section = Section(f"Selection: {name}")
    if isinstance(model, OrganisedRandoms):
        trend = model.fit(catalogue, randoms)
        selection = trend.selection
        section.findings.append(choices_finding(name, terms, len(model.ranked)))
        section.tables.extend(choices_listing(terms))
        section.pictures.append(_fitted_planes(model, trend))
    else:
        selection = model.select(catalogue, randoms=randoms)
    if isinstance(model, CountedClusters):
        section.pictures.append(_counted_planes(model, catalogue, randoms))
    caption = (
        "The density contrast that the conditions predict, which the randoms follow (Johnston et "
        "al. 2021, Fig. 8). Look for the pattern of the tracer maps in it."
    )
    sky = sky_maps(selection, {r"$\delta_\mathrm{OR}$": selection.values - 1}, contrast=True)
    section.pictures.append(Picture("delta_or", caption, sky))
    return section


def choices_finding(name: str, terms: Table, offered: int) -> Finding:
    used = dict.fromkeys(" ".join(terms["tracers"]).split())
    named = [tracer for tracer in used if tracer != "-"]
    parts = [", ".join(named)] * bool(named)
    parts += ["a shared, shrunken slope in every one"] * ("slopes" in list(terms["term"]))
    found = "; and ".join(parts) or "none, so it changed nothing"
    return Finding(f"Of the {offered} tracers on offer, `{name}` used {found}.")


def choices_listing(terms: Table) -> Iterator[Listing]:
    caption = (
        "The terms that each sample had evidence for: what each adds to twice the log of the "
        "marginal likelihood, and how many parameters it effectively fits. Of tracers that are "
        "much alike, any one may stand for the others."
    )
    formats = {"sample": "", "tracers": "", "term": "", "delta_chi2": ".0f", "parameters": ".1f"}
    if len(terms):
        yield listing(caption, terms, formats)


def _fitted_planes(model: OrganisedRandoms, trend: Trend) -> Picture:
    names = model.leading(trend) or model.recipe.tracers[:JOINT]
    som, clusters, cells = model.som(names)
    labels, areas, count = clusters.ravel()[cells], trend.grid.values, clusters.max() + 1
    excess = np.bincount(labels, areas * (trend.selection.values - 1), count)
    contrast = excess / np.bincount(labels, areas, count).clip(min=1e-9)
    planes = {n: model.ranked[n].at(np.arcsinh(som.planes[..., k])) for k, n in enumerate(names)}
    caption = (
        "A self-organising map of the leading tracers, and the fitted density contrast in its "
        "clusters (Johnston et al. 2021, Fig. 4)."
    )
    return Picture("som", caption, som_planes(planes, clusters, contrast))


def _counted_planes(model: CountedClusters, catalogue: Sample, randoms: Sample | None) -> Picture:
    territories = model.territories(catalogue, randoms)
    density = territories.densities(model.labels(catalogue), catalogue.weights)
    contrast = np.zeros(model.cell_clusters.max() + 1)
    mean = np.average(density, weights=territories.areas)
    contrast[: len(density)] = np.where(territories.areas > 0, density / mean - 1, 0)
    planes = {name: model.som.planes[..., k] for k, name in enumerate(model.recipe.tracers)}
    caption = (
        f"The self-organising map, and the galaxy density contrast in its {len(contrast)} "
        "clusters (Johnston et al. 2021, Fig. 4). A contrast that follows one of the other "
        "planes is a systematic; a speckled one is noise and real structure."
    )
    return Picture("som", caption, som_planes(planes, model.cell_clusters, contrast))
