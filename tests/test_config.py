from pathlib import Path

import pytest
import yaml

from wtheta.config import Config, load
from wtheta.config.reference import reference
from wtheta.errors import InputError

ROOT = Path(__file__).parents[1]
OWN = {"name": "mine", "survey": {"catalogue": "c.fits", "mask": "m.fits"}}


def shipped(name):
    return load(yaml.safe_load((ROOT / f"config/{name}.yaml").read_text()))


def test_the_wide_survey_offers_22_maps_to_five_bins():
    config = shipped("wide")
    assert (len(config.setups["som"].tracers), len(config.samples), config.lrg) == (22, 5, None)
    assert config.samples["4"].cut == "0.7 <= Z_MEAN < 0.85"


@pytest.mark.parametrize("name", ["config", "replica", "kids-dr4"])
def test_shipped_configs_have_the_papers_samples_and_setups(name):
    config = shipped(name)
    assert config.setups["som"].tracers == list(config.tracers)
    assert config.corrections_of("lrg") == ["som", "ridge"]
    assert {"1", "2", "1a", "2a", "total"} <= set(config.samples)
    assert ("1a", "2a") in config.pairs_of("bright")
    assert config.corrections_of("bright") == ["som", "100A"]
    assert {"T1mock", "100B", "800C", "800Ares2"} < set(config.setups)


def test_a_null_synthetic_survey_is_off_if_there_is_a_real_one():
    assert (load(OWN | {"synthetic": None}).synthetic, load(OWN).tracers) == (None, {})
    assert load({"name": "bare", "synthetic": None}).synthetic


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("samples: {02_04: z < 1}", "read a name as 132.*Quote it"),
        ("samples: {0.10: z < 1}", "read a name as 0.1,"),
        ("tracers: {PIXEL: a.fits}", "`PIXEL` is a column"),
        ("setups: {som: {penalty: 3}}", "`penalty` is for `method: ridge`"),
        ("setups: {ridge: {clusters: 3}}", "`clusters` is for `method: som`"),
    ],
)
def test_settings_that_would_be_misread_or_ignored_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        load(OWN | yaml.safe_load(text))


@pytest.mark.parametrize(
    ("top", "own", "expected"),
    [
        ({}, {}, ("som", 0.25, 0.8, 120, 1.8, 30)),
        (
            {
                "correction": "ridge",
                "cosmology": {"sigma8": 0.7},
                "calibration": {"mocks": 40},
                "mocks": {"count": 5},
            },
            {},
            ("ridge", 0.2905, 0.7, 40, 1.8, 5),
        ),
        (
            {"correction": "ridge", "cosmology": {"sigma8": 0.7}, "mocks": {"count": 5, "bias": 2}},
            {"correction": "som", "cosmology": {"omega_m": 0.3}, "mocks": {"count": 7}},
            ("som", 0.3, 0.8, 120, 2, 7),
        ),
    ],
)
def test_top_level_settings_reach_an_analysis_that_has_none_of_its_own(top, own, expected):
    lrg = load({"name": "s", "synthetic": {}, **top, "lrg": own}).lrg
    found = lrg.correction, lrg.cosmology.omega_m, lrg.cosmology.sigma8, lrg.calibration.mocks
    assert (*found, lrg.mocks.bias, lrg.mocks.count) == expected


def test_flasks_mocks_serve_only_their_own_analysis():
    config = load({"name": "s", "synthetic": {}, "mocks": {"flask": {"catalogues": "{mock}.fits"}}})
    assert (bool(config.mocks.flask), config.lrg.mocks.flask) == (True, None)


def test_a_catalogue_and_a_mask_are_enough():
    config = load(OWN)
    assert (config.pairs_of("bright"), config.corrections_of("bright")) == (
        [("total", "total")],
        [],
    )


def test_numbers_may_be_names_and_strings_may_be_numbers():
    config = load(
        OWN | yaml.safe_load("samples: {1: z < 1, 2: }\ncross: [[1, 2]]\nmeasure: {accuracy: 1e-1}")
    )
    assert (config.pairs_of("bright")[-1], config.measure.accuracy) == (("1", "2"), 0.1)


def test_a_built_in_setup_changes_only_where_told():
    setup = load(OWN | {"setups": {"800A": {"training": "online"}}}).setups["800A"]
    assert (setup.training, setup.clusters, setup.areas) == ("online", 800, "occupied")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"measure": {"patchs": 3}}, "`measure.patchs` is not a setting. Did you mean `patches`?"),
        (
            {"setups": {"a": {"cluster": 3}}},
            "`setups.a`: `cluster` is not a setting. Did you mean `clusters`?",
        ),
        ({"survey": {"catalogue": "c.fits"}}, "either `mask` or `randoms`"),
        ({"measure": {"theta": [30, 3]}}, "smaller angle"),
        ({"measure": {"bins": "many"}}, "`measure.bins`: .* not 'many'"),
        ({"cross": [["total", "totl"]]}, "`totl`, which is not a sample. Did you mean `total`?"),
        ({"name": "../up"}, "file name"),
        (
            {"tracers": {"dust": "d.fits"}, "correction": "100A"},
            "`MU_THRESHOLD`, which is not a tracer",
        ),
    ],
)
def test_each_mistake_gets_one_line(change, message):
    with pytest.raises(InputError, match=message) as error:
        load(OWN | change)
    assert "\n" not in str(error.value)


def test_the_reference_is_current():
    assert reference(Config) in (ROOT / "config/README.md").read_text(), "run `make docs`"
