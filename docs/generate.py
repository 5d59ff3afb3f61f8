"""Rewrite the parts of the manual that come from the code."""

import re
import subprocess
import sys
from pathlib import Path

from wtheta.config import Config
from wtheta.config.reference import reference

ROOT = Path(__file__).parents[1]


def replace_after(page: Path, heading: str, text: str) -> None:
    page.write_text(f"{page.read_text().partition(heading)[0]}{heading}\n{text}\n")


def rule_graph() -> str:
    """The demo's rules as Mermaid, without those that only draw, or inputs that nearly all have."""
    command = [sys.executable, "-m", "snakemake", "--rulegraph", "dot", "--", "report"]
    dot = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot)}
    drawn = sorted(
        (a, b)
        for a, b in edges
        if not b.endswith(("figures", "page", "report")) and (a != "footprint" or b in BASIC)
    )
    return "\n".join(["```mermaid", "flowchart TB", *(f"  {a} --> {b}" for a, b in drawn), "```"])


BASIC = ("tracers", "patches", "sample")

replace_after(ROOT / "config/README.md", "## Every setting\n", reference(Config))
replace_after(ROOT / "docs/architecture.md", "## Rule graph\n", rule_graph())
