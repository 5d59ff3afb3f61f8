# The demo: a synthetic survey of about 100 deg². config/README.md lists every setting.
name: demo
seed: 1
synthetic:
  stripes: # RA min, RA max, Dec min, Dec max
    - [170, 187, -2, 2]
    - [-10, 10, -33, -29]
  coverage: 0.9

# Fewer and coarser mocks than the defaults, to be quick. Leave all this out for real work.
calibration:
  mocks: 36
mocks:
  nside: 1024
  batch: 15
validation:
  biases: [100C, 100Cx4]
  pairs: # contamination, recovery
    - [100C, 100A]
    - [800Ares2, 800Ares2]
