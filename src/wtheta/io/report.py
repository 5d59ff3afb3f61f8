"""Sections as folders of figures, and the page that gathers them."""

import base64
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import wtheta

if TYPE_CHECKING:
    from wtheta.report.section import Section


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
    path: Path | str, folders: Sequence[Path | str], config: Mapping[str, Any]
) -> None:
    """One page that needs no other file."""
    sections = [json.loads(Path(folder, "section.json").read_text()) for folder in folders]
    for folder, section in zip(folders, sections, strict=True):
        for picture in section["pictures"]:
            image = Path(folder, f"{picture['name']}.png").read_bytes()
            picture["png"] = base64.b64encode(image).decode()
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    page = environment.get_template("report.html.jinja").render(
        sections=sections,
        config=config,
        settings=json.dumps(config, indent=2, ensure_ascii=False),
        version=wtheta.__version__,
    )
    Path(path).write_text(page, encoding="utf-8")
