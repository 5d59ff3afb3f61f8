"""Blinded fits of linear galaxy bias to w(θ), after V20 Sects. 5.1, 5.3 and 5.4."""
