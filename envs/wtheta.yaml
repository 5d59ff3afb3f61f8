# What jobs run in with `--sdm conda`. wtheta is not listed: Snakemake appends its own search path
# to each script's, so jobs import the copy of wtheta that planned them.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip: # as in pins.txt
      - annotated-types==0.9.0
      - astropy==8.0.3
      - camb==2.1.0
      - corner==2.3.0
      - ducc0==0.42.0
      - emcee==3.1.6
      - h5py==3.16.0
      - healpy==1.20.1
      - healsparse==1.16.0
      - jinja2==3.1.6
      - kcorrect==5.1.9
      - matplotlib==3.11.2
      - minisom==2.3.6
      - numba==0.68.1
      - numpy==2.5.5
      - pandas==3.1.2
      - psutil==7.2.2
      - pyarrow==27.0.0
      - pyccl==3.3.6
      - pydantic==2.14.4
      - pyyaml==6.0.5
      - requests==2.34.2
      - sacc==2.4
      - scikit-learn==1.10.0
      - scipy==1.18.1
      - tenacity==9.3.0
      - threadpoolctl==3.8.0
      - tqdm==4.70.2
      - treecorr==5.1.4
      - urllib3==2.8.1
variables:
  PYTHONNOUSERSITE: "1" # packages in ~/.local would come before all of these
