"""The survey: its samples and observing conditions."""

from collections.abc import Mapping

from wtheta.report.section import Listing, Picture, Section
from wtheta.report.sky import sky_maps
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample
from wtheta.sky.tracers import Gaps, Tracers
from wtheta.verdict import Check

MAPS_PER_FIGURE = 6
NOTABLE_GAP = 0.005


def survey_section(
    footprint: Footprint,
    patches: Patches,
    tracers: Tracers | None,
    samples: Mapping[str, Sample],
    cuts: Mapping[str, str | None],
    rows: tuple[int, int, int],
) -> Section:
    """`rows` counts the catalogue's rows: all, those that pass the cut, and those kept."""
    section, (given, passed, kept) = Section("Survey"), rows
    section.findings.append(
        Check(
            f"{kept:,} galaxies on {footprint.area:,.0f} deg². Of the catalogue's "
            f"{given:,} rows, the survey's cut dropped {given - passed:,}, and "
            f"{passed - kept:,} lay outside the footprint or a tracer's limits."
        )
    )
    listing = [
        [name, cuts[name] or "none", f"{s.size:,}", f"{s.size / footprint.area / 3600:.3g}"]
        for name, s in samples.items()
    ]
    section.tables.append(
        Listing("Samples.", ["Sample", "Cut", "Galaxies", "Per arcmin²"], listing)
    )
    grid = footprint.resampled(max(patches.nside, min(footprint.nside, 1024)))
    shade = (patches.at(grid.pixels, grid.nside) * 0.618) % 1
    maps = {"unmasked fraction": grid.values, "shade of the patch": shade}
    caption = f"The footprint, and its {patches.count} jackknife patches in arbitrary shades."
    section.pictures.append(Picture("footprint", caption, sky_maps(grid, maps)))
    if tracers:
        if gaps := {name: g for name, g in tracers.gaps.items() if g.markers or g.share}:
            section.tables.append(_gaps_listing(gaps))
        if notable := [name for name, g in gaps.items() if g.markers or g.share > NOTABLE_GAP]:
            section.findings.append(Check(f"Gaps were filled in: {', '.join(notable)}."))
        caption = (
            "Observing conditions, white at their medians (Johnston et al. 2021, Figs. 1 and 2; "
            "Vakili et al. 2020, Fig. 8)."
        )
        names = list(tracers.maps)
        for part, start in enumerate(range(0, len(names), MAPS_PER_FIGURE), start=1):
            shown = {
                tracers.label(n): tracers.maps[n] for n in names[start : start + MAPS_PER_FIGURE]
            }
            section.pictures.append(
                Picture(f"tracers_{part}", caption, sky_maps(tracers.grid, shown))
            )
    return section


def _gaps_listing(gaps: Mapping[str, Gaps]) -> Listing:
    rows = [
        [name, f"{100 * g.share:.2g}%", ", ".join(f"{marker:g}" for marker in g.markers)]
        for name, g in gaps.items()
    ]
    caption = "Gaps in the tracers, where each takes its nearest value."
    return Listing(caption, ["Tracer", "Share of the footprint", "Taken for no value"], rows)
