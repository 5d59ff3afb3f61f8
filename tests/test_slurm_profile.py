import re
import shutil

import pytest
import yaml
from runs import ROOT, TINY, Run

FOLDER = ROOT / "profiles/slurm"
PROFILE = yaml.safe_load((FOLDER / "config.yaml").read_text())
RESOURCES = {"default": PROFILE["default-resources"], **PROFILE["set-resources"]}


class Inputs(list):
    """Files of 100 MB."""

    @property
    def size_mb(self):
        return 100 * len(self)


def evaluate(expression, files, attempt=1):
    return eval(
        expression, {"input": Inputs([__file__] * files), "attempt": attempt, "shutil": shutil}
    )


def test_every_rule_in_the_profile_exists():
    """Snakemake ignores the settings of one that does not."""
    text = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    rules = re.findall(r"(?m)^ *(?:rule|use rule \w+ as) (\w+)", text)
    assert {*PROFILE["set-threads"], *PROFILE["set-resources"]} <= set(rules)


@pytest.mark.parametrize("rule", RESOURCES)
@pytest.mark.parametrize("resource", ["mem_mb", "runtime"])
def test_resources_grow_with_input_and_attempt(rule, resource):
    expression = RESOURCES[rule][resource]
    assert 0 < evaluate(expression, 0) <= evaluate(expression, 5) < evaluate(expression, 5, 2)


def test_threads_grow_with_input():
    for expression in PROFILE["set-threads"].values():
        assert 1 <= evaluate(expression, 0) < evaluate(expression, 100) <= PROFILE["cores"]


@pytest.mark.parametrize("rule", ["read_tiles", "tracers"])
def test_streaming_20_gb_fits_an_ordinary_node(rule):
    assert evaluate(RESOURCES[rule]["mem_mb"], 200) <= 4000


def test_snakemake_plans_with_the_profile_before_inputs_exist(tmp_path):
    plan = Run(tmp_path, TINY).snakemake(f"--profile={FOLDER}", "--dry-run", "wtheta")
    assert "mem_mb=6000" in plan
    assert "mem_mb=<TBD>" in plan


def test_a_deleted_download_is_planned_again(tmp_path):
    survey = {"catalogue": "galaxies.fits", "mask": "mask.fits"}
    config = {"name": "own", "survey": survey, "tracers": {"depth": {"column": "depth"}}}
    run = Run(tmp_path, config | {"downloads": {"mask.fits": "http://127.0.0.1/mask.fits"}})
    (run.results / "downloads").mkdir(parents=True)
    (run.results / "downloads/mask.fits").symlink_to(tmp_path / "mask.fits")
    target = "results/own/sky/footprint.fits"
    assert run.planned(f"--profile={FOLDER}", target) == {"download", "footprint"}
