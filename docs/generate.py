"""Rewrite the table of settings in config/README.md from the config model."""

from pathlib import Path

from wtheta.config import Config
from wtheta.config.reference import reference

HEADING = "## Every setting\n"

page = Path(__file__).parents[1] / "config/README.md"
page.write_text(f"{page.read_text().partition(HEADING)[0]}{HEADING}\n{reference(Config)}\n")
