# Snakemake reads this on every run. A key here hides the same key of any other profile.
rerun-incomplete: true
scheduler: greedy
