"""How the KiDS files, real or synthetic, map onto the config."""

from typing import Any

REDSHIFT = "zphot_ANNz2"

BRIGHT_BINS = {
    "1": (0.02, 0.2),
    "2": (0.2, 0.5),
    "1a": (0.02, 0.22),
    "2a": (0.28, 0.5),
    "total": (0.02, 0.5),
}
"""The redshift bins of Johnston et al. (2021)."""
BRIGHT_CROSS = [("1", "2"), ("1a", "2a")]

# The FWHM of a Gaussian whose central pixel, of 0.214″, holds the Strehl ratio of the light.
PSF_FWHM = "0.214 * sqrt(4 * log(2) / 3.14159265 / PSF_Strehl_ratio)"
# 1 − q for the axis ratio q = (1 − |e|) / (1 + |e|).
PSF_ELL = "2 / (1 + 1 / hypot(PSF_e1, PSF_e2))"


def synthetic_files(name: str) -> dict[str, str]:
    """Where a run's synthetic survey is written."""
    folder = f"resources/{name}/synthetic"
    return {
        "bright": f"{folder}/KiDS_DR4_brightsample.fits",
        "tiles": f"{folder}/tiles",
        "lensing": f"{folder}/KiDS_DR4.1_ugriZYJHKs_SOM_gold_WL_cat.fits",
        "mask": f"{folder}/mask.fits",
        "gaia": f"{folder}/gaia_density.fits",
        "selection": f"{folder}/true_selection.fits",
    }


def synthetic_inputs(name: str) -> dict[str, Any]:
    """The `survey` and `tracers` sections that read a synthetic survey."""
    files = synthetic_files(name)
    tiles = f"{files['tiles']}/*_cat.fits"
    survey = {"catalogue": files["bright"], "mask": files["mask"], "redshift": REDSHIFT}
    return {
        "survey": {**survey, "cut": "masked == 0"},
        "tracers": {
            **{
                c: {"table": tiles, "column": c}
                for c in ("MU_THRESHOLD", "MAG_LIM_r", "EXTINCTION_r")
            },
            "psf_fwhm": {"table": files["lensing"], "column": PSF_FWHM},
            "psf_ell": {"table": files["lensing"], "column": PSF_ELL},
            "gaia_nstar": {"map": files["gaia"]},
        },
    }
