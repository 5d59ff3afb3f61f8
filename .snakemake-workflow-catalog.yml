usage:
  mandatory-flags:
    desc: >-
      The rules import the Python package in this repository. Install it beside Snakemake, with
      `pip install .` in a clone; `wtheta init DIR` then sets up a working folder.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
