"""Sections as folders of figures, and the page that gathers them."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

if TYPE_CHECKING:  # The page alone does not need matplotlib.
    from wtheta.report.section import Section

PACKAGES = (
    "wtheta",
    "snakemake",
    "numpy",
    "scipy",
    "numba",
    "astropy",
    "pyccl",
    "emcee",
    "treecorr",
)


def write_section(folder: Path | str, section: "Section") -> None:
    """Each figure as PNG and PDF, and the words as JSON."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for picture in section.pictures:
        picture.figure.savefig(folder / f"{picture.name}.png")
        picture.figure.set_layout_engine("none")
        picture.figure.savefig(folder / f"{picture.name}.pdf", metadata={"CreationDate": None})
    words = {
        "title": section.title,
        "findings": [finding._asdict() for finding in section.findings],
        "tables": [table._asdict() for table in section.tables],
        "pictures": [{"name": p.name, "caption": p.caption} for p in section.pictures],
    }
    (folder / "section.json").write_text(json.dumps(words, indent=1))


def write_report(
    path: Path | str, folders: Sequence[Path | str], config: Mapping[str, Any], logs: Path | str
) -> None:
    """One page that needs no other file."""
    sections = [json.loads(Path(folder, "section.json").read_text()) for folder in folders]
    for folder, section in zip(folders, sections, strict=True):
        for picture in section["pictures"]:
            image = Path(folder, f"{picture['name']}.png").read_bytes()
            picture["png"] = base64.b64encode(image).decode()
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["code"] = _with_code
    page = environment.get_template("report.html.jinja").render(
        sections=sections,
        config=config,
        settings=json.dumps(config, indent=2, ensure_ascii=False),
        versions={name: version(name) for name in PACKAGES},
        times=step_times(logs),
    )
    Path(path).write_text(page, encoding="utf-8")


def _with_code(text: str) -> Markup:
    """Text, escaped, with what is between backticks set as code."""
    return Markup(re.sub(r"`([^`]*)`", r"<code>\1</code>", str(escape(text))))


def step_times(logs: Path | str) -> list[tuple[str, int, float]]:
    """Each rule, its number of jobs and their total seconds, from the last lines of their logs."""
    seconds: dict[str, list[float]] = {}
    for log in Path(logs).rglob("*.log"):
        if match := re.search(rb"^(\w+) took ([\d.]+) s$", log.read_bytes()[-200:], re.MULTILINE):
            seconds.setdefault(match[1].decode(), []).append(float(match[2]))
    return sorted(((rule, len(s), sum(s)) for rule, s in seconds.items()), key=lambda row: -row[2])
