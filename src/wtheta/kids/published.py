"""The values in V20, under the column names of our own tables."""

from astropy.table import Table

_BINS = ["dense_0.15_0.3", "dense_0.3_0.45", "dense_0.45_0.6", "luminous_0.6_0.8"]
_SURVEYS = ["GAMA", "SDSS", "2dFLenS", "COSMOS"]

SPECTRA = Table(
    {
        "survey": _SURVEYS,
        "objects": [233046, 99253, 37462, 20324],
        "unique": [233046, 77371, 34253, 20324],
        "z_16": [0.12, 0.09, 0.13, 0.32],
        "z_50": [0.22, 0.37, 0.30, 0.68],
        "z_84": [0.34, 0.57, 0.59, 1.24],
        "m_16": [18.7, 17.7, 18.3, 21.6],
        "m_50": [19.6, 19.7, 19.5, 22.9],
        "m_84": [20.1, 21.1, 21.0, 24.0],
    }
)
"""Table 1; compare `spectra.summarise`."""

BINS = Table(
    {
        "bin": _BINS,
        "objects": [32225, 78086, 124668, 56880],
        "z_mean": [0.241, 0.383, 0.531, 0.704],
        "scatter": [0.014, 0.016, 0.012, 0.019],
        "m_phot_84": [19.86, 20.98, 22.11, 22.77],
        "m_phot_9985": [20.52, 21.72, 22.96, 23.58],
        "m_spec_84": [19.69, 20.21, 21.19, 21.93],
        "m_spec_9985": [20.2, 21.16, 22.28, 23.10],
        "nu": [5.89, 4.36, 2.92, 4.03],
        "mu": [0.055, 0.005, 0.02, -0.015],
        "s": [0.907, 0.898, 0.820, 0.875],
        "sigma_dz": [2.4e-3, 3.2e-3, 2.3e-3, 4.6e-3],
    }
)
"""Tables 2 and 4, and Eq. 14; compare `distributions.summarise_bin`."""

_BIAS_ERROR_COUNT: list[list[tuple[float, int, int]]] = [
    [(-5, 2, 1100), (50, 5, 8342), (8, 6, 847), (40, 4, 21)],
    [(3, 3, 2428), (-10, 5, 6449), (0.5, 8, 1105), (80, 50, 112)],
    [(50, 6, 7499), (-10, 2, 1237), (5, 9, 1965), (60, 40, 107)],
    [(50, 40, 994), (30, 10, 37), (-10, 30, 541), (-10, 70, 80)],
]
BIASES = Table(
    rows=[
        (name, survey, count, bias / 1e4, error / 1e4)
        for name, row in zip(_BINS, _BIAS_ERROR_COUNT, strict=True)
        for survey, (bias, error, count) in zip(_SURVEYS, row, strict=True)
    ],
    names=("bin", "survey", "count", "bias", "bias_err"),
)
"""Table 3, as printed; compare `distributions.survey_biases`."""

MASSES = Table(
    {"sample": ["dense", "luminous"], "log_mass": [10.86, 11.03], "abs_mag": [-22.3, -22.7]}
)
"""The medians in Sect. 3.1; compare `masses.rest_frame`."""
