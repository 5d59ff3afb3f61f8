"""Pair counts, the Landy–Szalay estimator and its jackknife."""
