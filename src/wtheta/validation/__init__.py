"""Checks that the measurement and its corrections can be trusted."""
