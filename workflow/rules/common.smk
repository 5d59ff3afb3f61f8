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

OUT = f"results/{CONFIG.name}"
SCRIPTS = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent / "scripts"
ENV = "../../envs/wtheta.yaml"

FOOTPRINT = f"{OUT}/sky/footprint.fits"
PATCHES = f"{OUT}/sky/patches.fits"
TRACERS = f"{OUT}/sky/tracers.fits"
CATALOGUE = f"{OUT}/bright/catalogue.fits"
SAMPLE = f"{OUT}/bright/samples/{{sample}}.fits"
BINS = [*CONFIG.measure.theta, CONFIG.measure.bins]


wildcard_constraints:
    sample="|".join(map(re.escape, CONFIG.samples)),
    setup="|".join(map(re.escape, CONFIG.setups)),
    correction="|".join(map(re.escape, [UNIFORM, *CONFIG.setups])),


def code(script):
    """A parameter that changes whenever the code that a script runs does."""
    return code_digest(SCRIPTS / f"{script}.py")


def own_randoms(path):
    """The user's random points that go with a file of galaxies, if there are any."""
    return path.replace("/bright/", "/bright/randoms/") if CONFIG.survey.randoms else []
