# The demo: a synthetic survey of about 100 deg². config/README.md lists every setting.
name: demo
seed: 1
synthetic:
  stripes: # RA min, RA max, Dec min, Dec max
    - [170, 187, -2, 2]
    - [-10, 10, -33, -29]
  coverage: 0.9
