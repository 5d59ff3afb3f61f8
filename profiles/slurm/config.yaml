# snakemake --profile profiles/slurm
executor: slurm
jobs: 100 # in the queue at once
cores: 256 # without this, the login node's cores would cap a job's threads
local-cores: 4 # downloads at once, on the login node
retries: 2
keep-going: true
latency-wait: 60 # seconds for a shared file system to show a job's output

# Memory is in MB and time in minutes. `attempt` counts from 1, so both grow on each retry.
# `input.size_mb` follows links, but counts a folder as nothing. Rules that read a folder do so a
# file at a time, and their other inputs give the survey's size.
default-resources:
  # slurm_account: my_project
  # slurm_partition: my_queue
  mem_mb: attempt * (2000 + 8 * input.size_mb)
  runtime: attempt * (15 + input.size_mb / 20)

# Snakemake needs a number here even in a dry run, when inputs may not exist. It offers these
# expressions `shutil` but not `os`.
set-threads:
  measure: &parallel >-
    min(8, 2 + int(input.size_mb / 30)) if all(map(shutil.os.path.exists, input)) else 8
  reference: *parallel
  calibrate: *parallel
  data_vector: *parallel
  mock_covariance: *parallel

set-resources:
  # These stream their input, so that it sets their time but hardly their memory.
  read_tiles: &streamed
    mem_mb: attempt * (2500 + min(input.size_mb / 4, 1500))
    runtime: attempt * (15 + input.size_mb / 200)
  tracers: *streamed
  tile_masks:
    mem_mb: attempt * 3000
    runtime: attempt * (15 + len(input) / 4)

  # These read every batch of tiles.
  match_spectra: &gathered
    mem_mb: attempt * (3000 + 2 * input.size_mb)
    runtime: attempt * (20 + input.size_mb / 100)
  red_redshifts: *gathered
  red_samples: *gathered
  red_figures: *gathered

  # These make or measure many mocks.
  calibrate: &mocks
    mem_mb: attempt * (4000 + 15 * input.size_mb)
    runtime: attempt * (30 + input.size_mb / 3)
  data_vector: *mocks
  mock_covariance: *mocks
  mock_fields: *mocks
  null_tests: *mocks
  validation_calibration: *mocks
  recover: *mocks
  artificial: *mocks

  # These make far more than they read.
  clones: *mocks
  synthetic_survey: &generated
    mem_mb: attempt * 6000
    runtime: attempt * 45
  synthetic_tiles: *generated
  synthetic_wide: *generated
