"""Sections as folders of figures, and the page that gathers them."""

import base64
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from wtheta.report import record
from wtheta.verdict import Check, Verdict

if TYPE_CHECKING:  # The page alone does not need matplotlib.
    from wtheta.report.section import Section

MEANINGS = {
    "pass": "Every check on the data and on the method passed.",
    "inconclusive": "Nothing was found wrong, but some checks could not be made or were too weak.",
    "fail": "At least one check failed. The results are still written, and carry this verdict.",
}


def write_section(folder: Path | str, section: Section) -> None:
    """Each figure as PNG and PDF, and the words as JSON."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for picture in section.pictures:
        picture.figure.savefig(folder / f"{picture.name}.png")
        picture.figure.set_layout_engine("none")
        picture.figure.savefig(folder / f"{picture.name}.pdf", metadata={"CreationDate": None})
    words = {
        "title": section.title,
        "main": section.main,
        "findings": section.findings,
        **section.verdict.packed,
        "tables": [table._asdict() for table in section.tables],
        "pictures": [p._asdict() | {"figure": None} for p in section.pictures],
    }
    (folder / "section.json").write_text(json.dumps(words, indent=1))


def write_report(
    path: Path | str,
    folders: Sequence[Path | str],
    config: Mapping[str, Any],
    logs: Path | str,
    files: Sequence[Path | str] = (),
) -> Verdict:
    """One page that can be read alone, and that links to some `files` and to the figures' PDFs."""

    def link(target: Path | str) -> str:
        return quote(os.path.relpath(target, Path(path).parent))

    sections = [json.loads(Path(folder, "section.json").read_text()) for folder in folders]
    findings = [list(map(Check.unpacked, section["findings"])) for section in sections]
    verdict = Verdict.joined([*map(Verdict.unpacked, sections), *map(Verdict, findings)])
    shown = {check for own in findings for check in own}
    for folder, section, own in zip(folders, sections, findings, strict=True):
        own += [check for check in Verdict.unpacked(section).checks if check not in shown]
        shown.update(own)
        section["findings"] = Verdict(own).findings
        section["open"] = section["main"] or any(c.is_problem for c, _ in section["findings"])
        for picture in section["pictures"]:
            stem = Path(folder, picture["name"])
            picture["png"] = base64.b64encode(Path(f"{stem}.png").read_bytes()).decode()
            picture["pdf"] = link(f"{stem}.pdf")
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["code"] = _with_code
    page = environment.get_template("report.html.jinja").render(
        name=config["name"],
        synthetic=config.get("synthetic") is not None,
        verdict=verdict,
        meaning=MEANINGS[verdict.status],
        sections=sections,
        files=[(link(file), record.description(file)) for file in files],
        settings=record.settings_text(config),
        **record.run_record(logs),
    )
    Path(path).write_text(page, encoding="utf-8")
    return verdict


def _with_code(text: str) -> Markup:
    """Text, escaped, with what is between backticks set as code."""
    return Markup(re.sub(r"`([^`]*)`", r"<code>\1</code>", str(escape(text))))
