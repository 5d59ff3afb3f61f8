"""The survey: its samples, observing conditions and organised randoms."""

from collections.abc import Mapping

import numpy as np

from wtheta.plots.sky import sky_maps
from wtheta.plots.som import som_planes
from wtheta.report.section import Finding, Listing, Picture, Section
from wtheta.selection.organised import OrganisedRandoms
from wtheta.selection.ridge import Ridge
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers

MAPS_PER_FIGURE = 6


def survey_section(
    footprint: Footprint,
    patches: Patches,
    tracers: Tracers | None,
    samples: Mapping[str, Sample],
    cuts: Mapping[str, str | None],
    rows: Mapping[str, int],
) -> Section:
    """`rows` counts the catalogue's rows: all, those that pass the cut, and those kept."""
    section = Section("Survey")
    section.findings.append(
        Finding(
            f"{rows['kept']:,} galaxies on {footprint.area:,.0f} deg². Of the catalogue's "
            f"{rows['all']:,} rows, the survey's cut dropped {rows['all'] - rows['passed']:,}, and "
            f"{rows['passed'] - rows['kept']:,} lay outside the footprint."
        )
    )
    listing = [
        [name, cuts[name] or "none", f"{len(s):,}", f"{len(s) / footprint.area / 3600:.3g}"]
        for name, s in samples.items()
    ]
    section.tables.append(
        Listing("Samples.", ["Sample", "Cut", "Galaxies", "Per arcmin²"], listing)
    )
    grid = footprint.resampled(max(patches.nside, min(footprint.nside, 1024)))
    shade = (patches.at(grid.pixels, grid.nside) * 0.618) % 1
    maps = {"unmasked fraction": grid.values, "patches": shade}
    caption = f"The footprint, and its {patches.count} jackknife patches in arbitrary shades."
    section.pictures.append(Picture("footprint", caption, sky_maps(grid, maps)))
    if tracers:
        caption = (
            "Observing conditions, white at their medians (Johnston et al. 2021, Figs. 1 and 2; "
            "Vakili et al. 2020, Fig. 8). Look for tiles that stand out, and for gradients."
        )
        names = list(tracers.maps)
        for part, start in enumerate(range(0, len(names), MAPS_PER_FIGURE), start=1):
            shown = {name: tracers.maps[name] for name in names[start : start + MAPS_PER_FIGURE]}
            section.pictures.append(
                Picture(f"tracers_{part}", caption, sky_maps(tracers.grid, shown))
            )
    return section


def randoms_section(
    name: str, model: OrganisedRandoms | Ridge, catalogue: Sample, randoms: Sample | None
) -> Section:
    section, selection = Section(f"Selection: {name}"), model.select(catalogue, randoms=randoms)
    if isinstance(model, OrganisedRandoms):
        territories = model.territories(catalogue, randoms)
        density = territories.densities(model.labels(catalogue), catalogue.weights)
        contrast = np.zeros(model.cell_clusters.max() + 1)
        mean = np.average(density, weights=territories.areas)
        contrast[: len(density)] = np.where(territories.areas > 0, density / mean - 1, 0)
        caption = (
            f"The self-organising map, and the galaxy density contrast in its {len(contrast)} "
            "clusters (Johnston et al. 2021, Fig. 4). A contrast that follows one of the other "
            "planes is a systematic; a speckled one is noise and real structure."
        )
        planes = som_planes(model.som, model.recipe.tracers, model.cell_clusters, contrast)
        section.pictures.append(Picture("som", caption, planes))
    caption = (
        "The density contrast that the conditions predict, which the randoms follow (Johnston et "
        "al. 2021, Fig. 8). Look for the pattern of the tracer maps in it."
    )
    sky = sky_maps(selection, {r"$\delta_\mathrm{OR}$": selection.values - 1}, contrast=True)
    section.pictures.append(Picture("delta_or", caption, sky))
    return section
