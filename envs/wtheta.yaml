# What jobs run in with `--sdm conda`. wtheta is not listed: Snakemake appends its own search path
# to each script's, so jobs import the copy of wtheta that planned them.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - annotated-types=0.7.0
  - astropy-base=8.0.1
  - camb=1.6.5 # this pyccl fails with camb 2
  - corner=2.3.0
  - ducc0=0.41.0
  - emcee=3.1.6
  - h5py=3.16.0
  - healpy=1.19.0
  - healsparse=1.12.2
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - minisom=2.3.6
  - numba=0.68.0
  - numpy=2.4.6
  - pandas=3.0.6
  - psutil=7.2.2
  - pyarrow=25.0.0
  - pyccl=3.3.2
  - pydantic=2.14.1
  - pyyaml=6.0.5
  - requests=2.34.2
  - sacc=2.1.2
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - tenacity=9.2.1
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
  - treecorr=5.1.2
  - urllib3=2.8.0
  - pip=26.2.1
  - pip:
      - kcorrect==5.1.9 # not on conda-forge
variables:
  PYTHONNOUSERSITE: "1" # packages in ~/.local would come before all of these
