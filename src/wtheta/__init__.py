"""From a photometric galaxy survey to a corrected angular correlation function."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from wtheta.api.calibrate import calibrate as calibrate
    from wtheta.api.calibrate import mock_covariance as mock_covariance
    from wtheta.api.correction import Correction as Correction
    from wtheta.api.correction import correct as correct
    from wtheta.api.correction import train as train
    from wtheta.api.correlate import correlate as correlate
    from wtheta.api.fit import BiasFit as BiasFit
    from wtheta.api.fit import fit_bias as fit_bias
    from wtheta.api.galaxies import Galaxies as Galaxies
    from wtheta.api.measure import combine as combine
    from wtheta.api.measure import measure as measure
    from wtheta.api.mocks import Mocks as Mocks
    from wtheta.api.null_tests import null_tests as null_tests
    from wtheta.api.result import Result as Result
    from wtheta.api.survey import Survey as Survey
    from wtheta.api.validate import Validation as Validation
    from wtheta.api.validate import validate as validate
    from wtheta.clustering.bins import Bins as Bins
    from wtheta.errors import InputError as InputError
    from wtheta.selection.methods import BaseRecipe as BaseRecipe
    from wtheta.selection.methods import Method as Method
    from wtheta.selection.registry import register_method as register_method
    from wtheta.sky.maps import Selection as Selection

# Each module is imported when it is first used, so that `wtheta --help` is instant.
_EXPORTS = {
    "api.calibrate": ("calibrate", "mock_covariance"),
    "api.correlate": ("correlate",),
    "api.correction": ("Correction", "correct", "train"),
    "api.fit": ("BiasFit", "fit_bias"),
    "api.galaxies": ("Galaxies",),
    "api.measure": ("combine", "measure"),
    "api.mocks": ("Mocks",),
    "api.null_tests": ("null_tests",),
    "api.result": ("Result",),
    "api.survey": ("Survey",),
    "api.validate": ("Validation", "validate"),
    "clustering.bins": ("Bins",),
    "errors": ("InputError",),
    "selection.methods": ("BaseRecipe", "Method"),
    "selection.registry": ("register_method",),
    "sky.maps": ("Selection",),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wtheta' has no attribute {name!r}")
    return getattr(import_module(f"wtheta.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
