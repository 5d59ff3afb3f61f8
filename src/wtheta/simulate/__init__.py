"""Lognormal mocks and the synthetic survey."""
