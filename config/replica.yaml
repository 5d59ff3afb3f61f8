# A synthetic survey of the papers' size: about 900 deg² and 1.2 million bright galaxies.
name: replica
seed: 1
synthetic:
  stripes:
    - [129, 238, -4, 3]
    - [-31, 54, -35.6, -25.6]
  coverage: 0.77
