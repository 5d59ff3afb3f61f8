"""How the files of the synthetic survey like DES map onto the config."""

from typing import Any

from wtheta.simulate.lenses import BINS, PHOTO_Z_SCATTER

CONDITIONS = ("depth", "seeing", "sky", "airmass", "exposures")
TRACERS = [*(f"{name}_{band}" for name in CONDITIONS for band in "griz"), "ebv", "stars"]
"""The maps that it releases."""
UNITS = {"depth": "mag", "seeing": "arcsec", "sky": "relative", "ebv": "mag", "stars": "per deg²"}


def synthetic_files(name: str) -> dict[str, Any]:
    """Where a run's synthetic survey is written."""
    folder = f"resources/{name}/synthetic"
    return {
        "catalogue": f"{folder}/lenses.fits",
        "mask": f"{folder}/mask.fits",
        "selection": f"{folder}/true_selection.fits",
        "maps": [f"{folder}/maps/{tracer}.fits" for tracer in TRACERS],
    }


def synthetic_inputs(name: str) -> dict[str, Any]:
    """The settings that read it."""
    files = synthetic_files(name)
    return {
        "survey": {
            "catalogue": files["catalogue"],
            "mask": files["mask"],
            "redshift": "Z_MEAN",
            "redshift_error": PHOTO_Z_SCATTER,
        },
        "tracers": {
            name: {"map": path, "value_unit": UNITS.get(name.split("_")[0])}
            for name, path in zip(TRACERS, files["maps"], strict=True)
        },
        "samples": {
            name: {"cut": f"{lens.low} <= Z_MEAN < {lens.high}"} for name, lens in BINS.items()
        },
    }
