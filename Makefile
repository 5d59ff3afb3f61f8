PYTHON ?= python3
CORES ?= all
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: install demo test test-slurm lint docs benchmark

install: .venv/installed

.venv/installed: pyproject.toml envs/pins.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint envs/pins.txt --editable '.[dev]'
	touch $@

demo: install
	.venv/bin/snakemake --cores $(CORES)

test: install
	.venv/bin/pytest -q -n 2 --dist loadfile

# Needs root and Debian's SLURM: see docs/clusters.md.
test-slurm: install
	tests/slurm.sh .venv/bin/pytest -q tests/on_slurm.py

lint: install
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/snakefmt --check Snakefile workflow/Snakefile workflow/rules
	.venv/bin/snakemake --lint

# Rewrite the pages that are generated from the code.
docs: install
	.venv/bin/python docs/generate.py

benchmark: install
	.venv/bin/snakemake --cores $(CORES) --configfile config/replica.yaml -- wtheta
	for script in estimator som redshifts; do .venv/bin/python benchmarks/$$script.py || exit; done
