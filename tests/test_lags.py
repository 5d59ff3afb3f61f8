import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from wtheta.clustering.lags import correlation, folded

SIDES, LAGS = st.integers(4, 21), st.integers(1, 12)


@given(st.tuples(SIDES, SIDES), st.tuples(LAGS, LAGS), st.booleans(), st.integers(0, 1000))
def test_a_folded_kernel_weighs_the_lags_as_a_direct_sum_does(shape, lags, odd, seed):
    rng = np.random.default_rng(seed)
    first, second = rng.random((2, *shape))
    kernel = rng.random((2 * lags[0] + 1, 2 * lags[1] + 1))
    kernel = kernel + kernel[:, ::-1]
    kernel = kernel + (-1 if odd else 1) * kernel[::-1]
    direct = sum(
        weight * np.sum(first * np.roll(second, (lags[0] - y, lags[1] - x), (0, 1)))
        for (y, x), weight in np.ndenumerate(kernel)
    )
    spectra = [np.fft.rfft2(grid).astype(np.complex64) for grid in (first, second)]
    weights = folded(csr_array(kernel.reshape(1, -1)), lags, odd=odd)
    (found,) = weights @ correlation(*spectra, shape[1], lags, odd=odd)
    assert abs(found - direct) < 1e-6 * np.abs(kernel).sum() * np.sum(first * second)
