"""The analytic covariance of w(θ)."""
