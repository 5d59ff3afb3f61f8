"""Redshifts and samples of red-sequence galaxies, after Vakili et al. (2020), "V20"."""

from wtheta.redsequence.model import Model
from wtheta.redsequence.training import train

__all__ = ["Model", "train"]
