"""The survey beside a complete sample such as GAMA (J21 Fig. 12 and Appendix D)."""

from collections.abc import Mapping

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement, Pair
from wtheta.clustering.survey import measure_survey
from wtheta.errors import InputError
from wtheta.sky.coverage import footprint_of
from wtheta.sky.maps import Footprint, SkyMap
from wtheta.sky.patches import make_patches
from wtheta.sky.sample import Sample


def measure_in_window(
    samples: Mapping[str, Sample],
    footprint: Footprint,
    randoms: Sample,
    bins: Bins,
    *,
    patches: int,
    threads: int = 1,
) -> dict[Pair, Measurement]:
    """The survey's uncorrected w(θ) in only the part of its footprint that the randoms cover."""
    window = footprint_of(randoms)
    filled = window.values > 0.5
    part = footprint.within(SkyMap(window.nside, window.pixels[filled], window.values[filled]))
    if not len(part.pixels):
        raise InputError(
            "The reference's randoms do not overlap the survey. Check their positions."
        )
    inside = {name: s[part.index(s.points) >= 0] for name, s in samples.items()}
    pairs = [(name, name) for name in samples]
    return measure_survey(inside, pairs, part, make_patches(part, patches), bins, threads=threads)
