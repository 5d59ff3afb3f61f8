"""The survey: its samples, observing conditions and organised randoms."""

from collections.abc import Mapping

import numpy as np

from wtheta.plots.sky import sky_maps
from wtheta.plots.som import som_planes
from wtheta.report.section import Finding, Listing, Picture, Section
from wtheta.selection.organised import OrganisedRandoms
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Tracers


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
            "Observing conditions, white at their medians (Johnston et al. 2021, Figs. 1 and 2). "
            "Look for tiles that stand out, and for gradients."
        )
        section.pictures.append(Picture("tracers", caption, sky_maps(tracers.grid, tracers.maps)))
    return section


def randoms_section(
    name: str, model: OrganisedRandoms, catalogue: Sample, randoms: Sample | None
) -> Section:
    territories, labels = model.territories(catalogue, randoms), model.labels(catalogue)
    density = territories.densities(labels, catalogue.weights)
    contrast = np.zeros(model.cell_clusters.max() + 1)
    contrast[: len(density)] = density / np.average(density, weights=territories.areas) - 1
    contrast[contrast == -1] = 0
    selection = territories.selection(labels, catalogue.weights)
    planes = som_planes(model.som, model.recipe.tracers, model.cell_clusters, contrast)
    sky = sky_maps(selection, {r"$\delta_\mathrm{OR}$": selection.values - 1}, contrast=True)
    return Section(
        f"Organised randoms: {name}",
        pictures=[
            Picture(
                "som",
                f"The self-organising map, and the galaxy density contrast in its {len(contrast)} "
                "clusters (Johnston et al. 2021, Fig. 4). A contrast that follows one of the other "
                "planes is a systematic; a speckled one is noise and real structure.",
                planes,
            ),
            Picture(
                "delta_or",
                "The same contrast on the sky (Johnston et al. 2021, Fig. 8). Randoms follow it.",
                sky,
            ),
        ],
    )
