import copy
import os
import re
import sys
from functools import cache
from pathlib import Path

import wtheta.config
from wtheta.config.model import UNIFORM, offered
from wtheta.errors import InputError
from wtheta.io.unblinding import record_path
from wtheta.workflow import fetching, sources
from wtheta.workflow.digest import code_digest

# Jobs make many arrays of a few MB. Without this, glibc hands each one back to the kernel.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**25))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**28))

WRITTEN = copy.deepcopy(config)
try:
    GIVEN = wtheta.config.load(config)
    # The settings as the user gave them, with defaults filled in, as plain values.
    SETTINGS = GIVEN.model_dump(mode="json")
    TILE_MASKS = bool(GIVEN.survey.mask) and GIVEN.survey.mask.path == sources.TILES
    TILE_DOWNLOADS = fetching.tile_downloads(SETTINGS["tiles"], TILE_MASKS)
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
SETUPS = {setup: None for name in ANALYSES for setup in CONFIG.data_of(name).setups}
CORRECTED = [name for name in CONFIG.measured if offered(CONFIG.data_of(name))]
MAIN = {name: analysis.validation.samples[0] for name, analysis in ANALYSES.items()}
FITTED = [name for name in CONFIG.measured if ANALYSES[name].fits]
# The samples that share the run's false alarms.
TESTED = sum(len(CONFIG.samples_of(name)) for name in CONFIG.measured)
VALIDATED = sum(len(ANALYSES[name].validation.samples) for name in CORRECTED)
FIGURES = f"{OUT}/figures"
SCRIPTS = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent / "scripts"
ENV = "../../envs/wtheta.yaml"

# `bright` and `lrg` share one sky, whose `home` is empty. Each further catalogue's is its folder.
FOOTPRINT = f"{OUT}/{{home}}sky/footprint.fits"
TRACERS = f"{OUT}/{{home}}sky/tracers.fits"
CATALOGUE = f"{OUT}/{{analysis}}/catalogue.fits"
PATCHES = f"{OUT}/{{analysis}}/patches.fits"
SAMPLE = f"{OUT}/{{analysis}}/samples/{{sample}}.fits"
RECOVERY = f"{OUT}/validation/recovery{{suffix}}.ecsv"
NZ = f"{OUT}/{{analysis}}/nz/{{sample}}.ecsv"


def any_of(names):
    return f"(?:{'|'.join(map(re.escape, names))})"


wildcard_constraints:
    analysis=any_of(ANALYSES),
    sample=r"[\w.]+",
    home=any_of([*(f"{name}/" for name in CONFIG.catalogues), ""]),
    setup=any_of(SETUPS),
    correction=any_of([UNIFORM, *SETUPS]),
    study=r"[a-z]+",
    contamination=r"[\w.]+",
    batch=r"\d+-\d+",


@cache
def digest(script):
    return code_digest(SCRIPTS / f"{script}.py")


def code(script):
    """A parameter that changes whenever the code that a script runs does."""
    return lambda w: digest(script)


def settings(analysis):
    return config["lrg"] if analysis == "lrg" else data(analysis)


def data(analysis):
    """The settings that have an analysis's `survey`, `tracers` and `setups`."""
    return config["catalogues"].get(analysis, config)


def home(analysis):
    return f"{analysis}/" if analysis in CONFIG.catalogues else ""


def owner(w):
    """The analysis that a job is for, or whose sky it is on."""
    folder = (w.get("home") or w.get("place") or "").partition("/")[0]
    return w.get("analysis") or (folder if folder in CONFIG.catalogues else "bright")


def sky_of(analysis):
    return dict(
        footprint=FOOTPRINT.format(home=home(analysis)), tracers=TRACERS.format(home=home(analysis))
    )


def sky(w):
    return sky_of(owner(w))


def footprint(w):
    return sky(w)["footprint"]


def maps_of(analysis):
    """Its tracers, if it has any."""
    return sky_of(analysis)["tracers"] if data(analysis)["tracers"] else []


def recovery_table(analysis):
    return RECOVERY.format(suffix="" if analysis == "bright" else f"_{analysis}")


def catalogue(analysis):
    """That which an analysis's samples were cut from. The red bins have several."""
    return [] if analysis == "lrg" else CATALOGUE.format(analysis=analysis)


def each_sample(pattern, analysis, **wildcards):
    return expand(pattern, analysis=analysis, sample=CONFIG.samples_of(analysis), **wildcards)


def bins(analysis):
    return list(vars(ANALYSES[analysis].measure.binning).values())


def own_randoms(path, analysis):
    """The user's random points that go with a file of galaxies, if there are any."""
    wanted = analysis != "lrg" and data(analysis)["survey"]["randoms"]
    return path.removesuffix(".fits") + "-randoms.fits" if wanted else []


def galaxies_of(analysis):
    """The inputs from which `Inputs.galaxies` opens an analysis's samples."""
    return dict(
        footprint=sky_of(analysis)["footprint"],
        samples=each_sample(SAMPLE, analysis),
        randoms=each_sample(own_randoms(SAMPLE, analysis), analysis),
    )


def galaxies(w):
    return galaxies_of(w.analysis)


def each_part(analysis, inputs):
    """Some inputs of every catalogue in an analysis's data vector, for `Inputs.parts`."""
    group = enumerate(CONFIG.group_of(analysis))
    return {f"{key}_{k}": files for k, name in group for key, files in inputs(name).items()}


def parts(w):
    return [{"samples": CONFIG.samples_of(name)} for name in CONFIG.group_of(w.analysis)]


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
