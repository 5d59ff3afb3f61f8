PYTHON ?= python$(shell cat .python-version)
CORES ?= all
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: install demo test test-slurm test-resume lint docs benchmark benchmark-correction

install: .venv/installed

.venv/installed: pyproject.toml envs/pins.txt
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint envs/pins.txt --editable '.[dev]'
	touch $@

demo: install
	.venv/bin/snakemake --cores $(CORES)

# Two workers fill the cores, so further threads would only spin.
test: install
	OMP_NUM_THREADS=1 .venv/bin/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

# Needs root and Debian's SLURM: see docs/clusters.md.
test-slurm: install
	tests/slurm.sh .venv/bin/pytest -q tests/on_slurm.py

test-resume: install
	.venv/bin/pytest -q tests/interruptions.py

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

# About an hour on two cores. For its row, set CORRFUNC to a Python that has Corrfunc.
benchmark: demo
	.venv/bin/snakemake wtheta --cores $(CORES) --configfile config/replica.yaml
	set -e; for script in stages estimator randoms som; do \
	    echo "## $$script"; .venv/bin/python benchmarks/$$script.py replica; done
	.venv/bin/python benchmarks/tiles.py demo
	set -e; for script in redshifts fits masks deep_field scaling large_survey; do \
	    echo "## $$script"; .venv/bin/python benchmarks/$$script.py; done

# About an hour and a half on two cores. If it is stopped, it goes on where it was.
benchmark-correction: install
	set -e; for script in correction exports rivals covariance checks coverage; do \
	    echo "## $$script"; .venv/bin/python benchmarks/$$script.py; done
