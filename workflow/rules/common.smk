import re
import sys
from pathlib import Path

import wtheta.config
from wtheta.config.model import UNIFORM
from wtheta.errors import InputError
from wtheta.io.unblinding import unblinding_note
from wtheta.workflow import fetching, sources
from wtheta.workflow.digest import code_digest

try:
    GIVEN = wtheta.config.load(config)
    # The settings as the user gave them, with defaults filled in, as plain values.
    SETTINGS = GIVEN.model_dump(mode="json")
    TILE_MASKS = bool(GIVEN.survey.mask) and GIVEN.survey.mask.path == sources.TILES
    TILE_DOWNLOADS = fetching.tile_downloads(SETTINGS["tiles"], TILE_MASKS)
    NOTE = unblinding_note(GIVEN.blinding.key, SETTINGS)
except InputError as error:
    sys.exit(f"wtheta: error: {error}")

DOWNLOADS = SETTINGS["downloads"] | TILE_DOWNLOADS
LINKS = fetching.link_names(DOWNLOADS, f"results/{GIVEN.name}/downloads")

# What rules use. Parameters come from the plain copy: Snakemake cannot tell when an object changes.
config.update(fetching.relinked(SETTINGS, LINKS))
CONFIG = wtheta.config.Config.model_validate(config, context="resolved")

ANALYSES = CONFIG.analyses
OUT = f"results/{CONFIG.name}"
LOGS = f"{OUT}/logs"
MAIN = {name: analysis.validation.samples[0] for name, analysis in ANALYSES.items()}
FIGURES = f"{OUT}/figures"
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
    contamination=r"[\w.]+",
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
    return path.removesuffix(".fits") + "-randoms.fits" if wanted else []


def galaxies(w):
    """The inputs from which `Inputs.galaxies` opens an analysis's samples."""
    return dict(
        footprint=FOOTPRINT,
        samples=each_sample(SAMPLE, w.analysis),
        randoms=each_sample(own_randoms(SAMPLE, w.analysis), w.analysis),
    )


def batches(count, size):
    """Names like `1-10` that cover 1 … count. A larger count keeps the earlier full batches."""
    return [f"{first + 1}-{min(first + size, count)}" for first in range(0, count, size)]


def figures(name):
    """A folder of figures, which `snakemake --report` shows too."""
    return report(directory(f"{FIGURES}/{name}"), patterns=["{figure}.png"], category=name)


def needing(setting, remedy, files):
    """The inputs of a target that makes sense only with some setting."""

    def refuse(wildcards):
        sys.exit(f"wtheta: error: the config has nothing for this target to do. {remedy}")

    return files if setting else refuse
