"""Independent random streams from one seed."""

import zlib

import numpy as np


def stream(seed: int, *purpose: str | int) -> np.random.Generator:
    """A generator that depends only on the seed and on what it is for.

    Naming streams, instead of drawing them in turn, keeps results independent of the order and
    the batches in which work is done.
    """
    key = [zlib.crc32(str(part).encode()) for part in purpose]
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
