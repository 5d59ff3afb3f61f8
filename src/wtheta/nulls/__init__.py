"""Null tests: whether corrected galaxies still follow anything that they should not."""
