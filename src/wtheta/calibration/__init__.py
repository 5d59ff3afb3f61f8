"""Measuring a correction's own error on mocks matched to the data, and removing it."""
