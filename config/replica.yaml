# A synthetic survey of the papers' size: about 900 deg² and 1.2 million bright galaxies.
name: replica
seed: 1
synthetic:
  stripes:
    - [129, 238, -4, 3]
    - [-31, 54, -35.6, -25.6]
  coverage: 0.77
validation:
  pairs: # contamination, recovery: Table 3 of Johnston et al. (2021)
    - [100A, 100A]
    - [100A, 100C]
    - [100C, 100A]
    - [100C, 100C]
    - [100Cx4, 100C]
    - [800A, 100A]
    - [800A, 100C]
    - [800Ares2, 800Ares2]
    - [800C, 100A]
    - [800C, 100C]
