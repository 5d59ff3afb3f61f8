"""The units of angle that files state."""

import math
import re

from wtheta.errors import InputError

ANGLE_UNITS = {
    **dict.fromkeys(("deg", "degs", "degree", "degrees", "d"), 1.0),
    **dict.fromkeys(("rad", "radian", "radians"), 180 / math.pi),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours", "hourangle"), 15.0),
    "arcmin": 1 / 60,
    "arcsec": 1 / 3600,
    "mas": 1 / 3.6e6,
}
"""In degrees."""


def degrees_in(unit: str, column: str, path: str) -> float:
    """The size of a unit such as `Degrees (J2000)`."""
    for word in re.findall("[a-z]+", unit.lower()):
        if word in ANGLE_UNITS:
            return ANGLE_UNITS[word]
    raise InputError(
        f"The column `{column}` of {path} is in `{unit}`, which is no angle. Set `unit`."
    )
