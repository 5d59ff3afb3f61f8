"""The config file: one strict model, and one line of advice for each mistake."""

from collections.abc import Mapping
from typing import Any

from wtheta.config.advice import checked
from wtheta.config.model import Config

__all__ = ["Config", "checked", "load"]


def load(settings: Mapping[str, Any]) -> Config:
    """Check settings and fill in the defaults."""
    return checked(Config, settings, "Config")
