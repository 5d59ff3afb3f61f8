"""The photometric weights of the red samples."""

from collections.abc import Mapping

import numpy as np

from wtheta.plots import weights as plots
from wtheta.report.section import Listing, Picture, Section
from wtheta.selection.organised import OrganisedRandoms
from wtheta.selection.ridge import Ridge
from wtheta.sky.maps import Footprint
from wtheta.sky.patches import Patches
from wtheta.sky.sample import Sample
from wtheta.validation.trends import BINS, Trends


def weights_section(
    model: Ridge | OrganisedRandoms,
    samples: Mapping[str, Sample],
    footprint: Footprint,
    patches: Patches,
) -> Section:
    trends = Trends.of(model.tracers, list(model.recipe.tracers))
    tests, crossed, rows = {}, {}, []
    for name, sample in samples.items():
        selection, penalty = (
            model.fit(sample) if isinstance(model, Ridge) else (model.select(sample), np.nan)
        )
        versions = [(sample, footprint, patches, s) for s in (None, selection)]
        tests[name] = [trends.null_test(*version) for version in versions]
        crossed[name] = [trends.cross_correlations(*version) for version in versions]
        reduced = [chi2[len(trends.basis) :] / (BINS - 1) for _, _, chi2 in tests[name]]
        summary = [f"{r.mean():.2f} ({r.max():.1f})" for r in reduced]
        rows.append(
            [name, f"{penalty:.0e}", f"{selection.weights(sample.points).std():.1%}", *summary]
        )
    header = ["bin", "λ", "rms weight", "χ²_null/dof without", "with weights"]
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
    return Section("Photometric weights", [], [table], pictures)
