import re
import sys
from pathlib import Path

import wtheta.config
from wtheta.config.model import UNIFORM
from wtheta.errors import InputError
from wtheta.workflow.digest import code_digest

try:
    CONFIG = wtheta.config.load(config)
except InputError as error:
    sys.exit(f"wtheta: error: {error}")

# Rules take their settings from this plain copy: Snakemake cannot tell when an object changes.
config.update(CONFIG.model_dump(mode="json"))

ANALYSES = CONFIG.analyses
OUT = f"results/{CONFIG.name}"
LOGS = f"{OUT}/logs"
SCRIPTS = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent / "scripts"
ENV = "../../envs/wtheta.yaml"

FOOTPRINT = f"{OUT}/sky/footprint.fits"
TRACERS = f"{OUT}/sky/tracers.fits"
SKY = dict(footprint=FOOTPRINT, tracers=TRACERS)
CATALOGUE = f"{OUT}/bright/catalogue.fits"
PATCHES = f"{OUT}/{{analysis}}/patches.fits"
SAMPLE = f"{OUT}/{{analysis}}/samples/{{sample}}.fits"
NZ = f"{OUT}/{{analysis}}/nz/{{sample}}.ecsv"


def any_of(names):
    return "|".join(map(re.escape, names))


wildcard_constraints:
    analysis=any_of(ANALYSES),
    sample=r"[\w.]+",
    setup=any_of(CONFIG.setups),
    correction=any_of([UNIFORM, *CONFIG.setups]),
    study=r"[a-z]+",
    batch=r"\d+-\d+",


def code(script):
    """A parameter that changes whenever the code that a script runs does."""
    return code_digest(SCRIPTS / f"{script}.py")


def settings(analysis):
    return config["lrg"] if analysis == "lrg" else config


def each_sample(pattern, analysis, **wildcards):
    return expand(pattern, analysis=analysis, sample=CONFIG.samples_of(analysis), **wildcards)


def bins(analysis):
    measure = ANALYSES[analysis].measure
    return [*measure.theta, measure.bins]


def own_randoms(path, analysis="bright"):
    """The user's random points that go with a file of galaxies, if there are any."""
    wanted = CONFIG.survey.randoms and analysis == "bright"
    return re.sub(r"/(bright|\{analysis\})/", "/bright/own_randoms/", path, 1) if wanted else []


def batches(count, size):
    """Names like `1-10` that cover 1 … count. A larger count keeps the earlier full batches."""
    return [f"{first + 1}-{min(first + size, count)}" for first in range(0, count, size)]
