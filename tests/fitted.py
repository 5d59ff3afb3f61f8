"""Six samples like V20's, with Gaussian data vectors, for tests and benchmarks of the fits."""

from dataclasses import replace
from functools import cache

import numpy as np
from skies import box

from wtheta.clustering.bins import Bins
from wtheta.clustering.estimator import Measurement
from wtheta.inference.blinding import Key
from wtheta.inference.model import Setup, build_model
from wtheta.sky.redshifts import Redshifts
from wtheta.theory import MICE

BINS = Bins(10, 100, 15)
KEY = Key(b"a key for tests, which guards nothing")
SAMPLES = {  # family, mean and width of n(z), prior width on δz, bias
    "dense1": ("dense", 0.241, 0.045, 2.4e-3, 1.70),
    "dense2": ("dense", 0.383, 0.045, 3.2e-3, 1.72),
    "dense3": ("dense", 0.531, 0.045, 2.3e-3, 1.74),
    "luminous1": ("luminous", 0.32, 0.06, 0, 1.85),
    "luminous2": ("luminous", 0.51, 0.06, 3e-3, 1.95),
    "luminous3": ("luminous", 0.704, 0.06, 4.6e-3, 2.01),
}
TRUTH = {name: values[-1] for name, values in SAMPLES.items()}


@cache
def footprint():
    return box(180, 0, 60, 13, nside=128)


def gaussian(mean, width):
    z = np.linspace(max(0, mean - 5 * width), mean + 5 * width, 201)
    return Redshifts(z, np.exp(-0.5 * ((z - mean) / width) ** 2))


@cache
def model_of(name):
    family, mean, width, dz_width, _ = SAMPLES[name]
    setup = Setup(name, gaussian(mean, width), (1, 3), dz_width=dz_width, family=family)
    return build_model(setup, BINS, footprint(), MICE, "limber")


def measure(model, b, rng, patches=100, noise=0.1):
    """Correlated noise about the model, and resamplings whose covariance estimates it."""
    index = np.arange(BINS.count)
    signal = replace(model, kept=index >= 0)(b)
    sigma = noise * np.sqrt(signal * signal[7])
    root = sigma[:, None] * np.linalg.cholesky(0.7 ** np.abs(index - index[:, None]))
    draws = rng.standard_normal((patches + 1, len(index))) @ root.T
    w = signal + draws[0]
    return Measurement(BINS, w, w + draws[1:] * np.sqrt(patches) / (patches - 1))
