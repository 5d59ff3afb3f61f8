"""The photometric weights of the red samples."""

from collections.abc import Mapping

from astropy.table import Table

from wtheta.plots import weights as plots
from wtheta.report.section import Listing, Picture, Section
from wtheta.report.selection import choices_finding, choices_listing
from wtheta.selection.counted import CountedClusters
from wtheta.selection.organised import OrganisedRandoms
from wtheta.selection.ridge import Ridge
from wtheta.sky.maps import Footprint, Selection
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample
from wtheta.validation.trends import BINS, Trends


def weights_section(
    model: OrganisedRandoms | CountedClusters | Ridge,
    selections: Mapping[str, Mapping[str, Selection]],
    terms: Table,
    samples: Mapping[str, Sample],
    footprint: Footprint,
    patches: Patches,
) -> Section:
    """`selections` are by set-up and sample. The first set-up is `model`, which chose `terms`."""
    trends, main = Trends.of(model.tracers, list(model.recipe.tracers)), next(iter(selections))
    tests, crossed, rows = {}, {}, []
    for name, sample in samples.items():
        found = {"none": None} | {setup: each[name] for setup, each in selections.items()}
        results = {k: trends.null_test(sample, footprint, patches, s) for k, s in found.items()}
        for setup, selection in found.items():
            reduced = results[setup][2][len(trends.basis) :] / (BINS - 1)
            rms = selection.weights(sample.points).std() if selection else 0
            rows.append([name, setup, f"{rms:.1%}", f"{reduced.mean():.2f} ({reduced.max():.1f})"])
        tests[name] = [results["none"], results[main]]
        crossed[name] = [
            trends.cross_correlations(sample, footprint, patches, s) for s in (None, found[main])
        ]
    header = ["bin", "weights", "rms weight", "χ²_null/dof"]
    table = Listing(
        "χ²_null is the mean over the components, with the worst in brackets.", header, rows
    )
    pictures = [
        Picture(
            "related",
            "The most closely related survey properties (Vakili et al. 2020, Fig. 9), "
            "which is why they are decorrelated.",
            plots.related_properties(trends),
        ),
        Picture(
            "basis", "Their orthogonal basis (Vakili et al. 2020, Fig. 10).", plots.basis(trends)
        ),
        Picture(
            "null_tests",
            "Density against each bin's worst components (Vakili et al. 2020, Fig. 11). "
            "The weights should flatten the trends.",
            plots.null_tests(trends, tests),
        ),
        Picture(
            "cross",
            "The correlation of the galaxies with every component. With weights, most "
            "points should lie in the grey band.",
            plots.cross_correlations(crossed),
        ),
    ]
    chooses = isinstance(model, OrganisedRandoms)
    findings = [choices_finding(main, terms, len(trends.basis))] if chooses else []
    return Section("Photometric weights", findings, [*choices_listing(terms), table], pictures)
