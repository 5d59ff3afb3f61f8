"""The papers' choices, and how the KiDS files, real or synthetic, map onto the config."""

from dataclasses import asdict
from typing import Any

from wtheta.theory import MICE

BANDS = ("u", "g", "r", "i", "Z", "Y", "J", "H", "Ks")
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
CONTAMINATIONS = ["100C", "100A", "800A", "800C", "100Cx4"]
"""The systematics that they imprint on mocks."""

FILTERS = (*(f"sdss_{b}0" for b in "ugri"), *(f"ukirt_wfcam_{b}" for b in "ZYJH"), "hawki_Ks1")
"""The curves in kcorrect that are closest to those of OmegaCAM and VIRCAM."""
TILES: dict[str, Any] = {
    "cut": "MASK & 28668 == 0",
    "photometry": {
        "bands": {
            band: {
                "mag": f"MAG_GAAP_{band}",
                "error": f"MAGERR_GAAP_{band}",
                "limit": f"MAG_LIM_{band}",
                "failed": f"FLAG_GAAP_{band} > 0",
                "filter": curve,
            }
            for band, curve in zip(BANDS, FILTERS, strict=True)
        },
        "total": "MAG_AUTO - EXTINCTION_r",
        "zero_point": "DMAG_R",
        "galaxy": "SG_FLAG == 1 and SG2DPHOT == 0 and IMAFLAGS_ISO == 0",
        "star": "SG_FLAG == 0",
    },
}
"""How the nine-band catalogues of DR4 are read."""

LIMITS = [f"MAG_LIM_{band}" for band in BANDS]
PROPERTIES = ["BackGr", "Level", *LIMITS, "psf_fwhm", "psf_ell", "EXTINCTION_r", "gaia_nstar"]
"""The 15 survey properties of Vakili et al. (2020), which `ridge` uses if they are all there."""

SET_A = ["MU_THRESHOLD", "psf_ell", "psf_fwhm"]
SET_B = [*SET_A, "MAG_LIM_r"]
SET_C = [*SET_B, "gaia_nstar", "EXTINCTION_r"]
_ARTIFICIAL = ["A1", "A2", "A3", "B1", "B2", "B3", "C1", "C2"]
_J21 = {"densities": "counted", "areas": "occupied"}

SETUPS: dict[str, dict[str, Any]] = {
    **{
        f"{clusters}{letter}": {**_J21, "tracers": tracers, "clusters": clusters}
        for letter, tracers in zip("ABC", (SET_A, SET_B, SET_C), strict=True)
        for clusters in (100, 800)
    },
    "800Ares2": {**_J21, "tracers": SET_A, "clusters": 800, "cell": 2, "smoothing": 0},
    "T1mock": {**_J21, "tracers": _ARTIFICIAL, "clusters": 100, "cell": 5, "smoothing": 0},
}
"""Table 2 of Johnston et al. (2021)."""

RED_SAMPLES: dict[str, dict[str, Any]] = {
    "dense": {"l_min": 0.5, "density": 1e-3, "edges": [0.15, 0.3, 0.45, 0.6]},
    "luminous": {"l_min": 1, "density": 2.5e-4, "edges": [0.2, 0.4, 0.6, 0.8]},
}
RED_ANALYSIS: dict[str, Any] = {
    "compare": ["ridge"],
    "measure": {"theta": (10, 100), "bins": 15},
    "cosmology": asdict(MICE),
    "mocks": {"bias": 1.8},
    "validation": {"biases": ["ridge"]},
}
"""Where Vakili et al. (2020) differ from the defaults of an analysis."""

UNITS = {"MU_THRESHOLD": "mag/arcsec²", "Level": "counts", "BackGr": "counts"}
"""Of the tiles' columns that are not magnitudes."""

SPECTRA = ("GAMA", "SDSS", "2dFLenS", "COSMOS")

# The FWHM of a Gaussian whose central pixel, of 0.214″, holds the Strehl ratio of the light.
PSF_FWHM = "0.214 * sqrt(4 * log(2) / 3.14159265 / PSF_Strehl_ratio)"
# 1 − q for the axis ratio q = (1 − |e|) / (1 + |e|).
PSF_ELL = "2 / (1 + 1 / hypot(PSF_e1, PSF_e2))"


def synthetic_files(name: str) -> dict[str, str]:
    """Where a run's synthetic survey is written."""
    folder = f"resources/{name}/synthetic"
    return {
        "bright": f"{folder}/KiDS_DR4_brightsample.fits",
        "lensing": f"{folder}/KiDS_DR4.1_ugriZYJHKs_SOM_gold_WL_cat.fits",
        "mask": f"{folder}/mask.fits",
        "gaia": f"{folder}/gaia_density.fits",
        "selection": f"{folder}/true_selection.fits",
        "reference": f"{folder}/reference.fits",
        "reference_randoms": f"{folder}/reference_randoms.fits",
        "tiles": f"{folder}/tiles",
        "spectra": f"{folder}/spectra",
    }


def synthetic_inputs(name: str) -> dict[str, Any]:
    """The settings that read a synthetic survey."""
    files = synthetic_files(name)
    survey = {"catalogue": files["bright"], "mask": files["mask"], "redshift": REDSHIFT}
    columns = ("MU_THRESHOLD", "Level", "BackGr", "EXTINCTION_r", *LIMITS)
    spectra: dict[str, Any] = {s: {"table": f"{files['spectra']}/{s}.fits"} for s in SPECTRA}
    spectra["COSMOS"]["photometry"] = f"{files['spectra']}/COSMOS_photometry.fits"
    return {
        "survey": {**survey, "redshift_error": 0.02, "cut": "masked == 0", "split": "u_i > 2.66"},
        "reference": {
            "catalogue": files["reference"],
            "randoms": files["reference_randoms"],
            "cut": "MAG_AUTO_CALIB < 19.8",
        },
        "tiles": {"catalogues": f"{files['tiles']}/*_cat.fits"},
        "tracers": {
            "psf_fwhm": {"table": files["lensing"], "column": PSF_FWHM, "value_unit": "arcsec"},
            "psf_ell": {"table": files["lensing"], "column": PSF_ELL},
            "gaia_nstar": {"map": files["gaia"], "value_unit": "per deg²"},
            **{
                n: {"table": "tiles", "column": n, "value_unit": UNITS.get(n, "mag")}
                for n in columns
            },
        },
        "lrg": {
            "spectra": spectra,
            "morphology": {"table": f"{files['spectra']}/COSMOS_morphology.fits"},
            "keep": ["z_true"],
        },
    }
