"""From a photometric galaxy survey to a corrected angular correlation function."""

__version__ = "0.1.0"
