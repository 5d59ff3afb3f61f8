# A synthetic survey like DES: 690 deg², 22 maps of conditions, and five bins. See docs/synthetic.md.
name: wide
seed: 1
synthetic:
  like: des
  stripes:
    - [40, 82, -50, -25]
  coverage: 0.92
  bias: 1.8
  selection: smooth # or steps, periodic, stars
  rms: 0.08
  haloes: false
mocks:
  bias: 1.8
validation:
  samples: ["4"]
