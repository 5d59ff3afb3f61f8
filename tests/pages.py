"""Reading a report as its user sees it."""

import re
from html.parser import HTMLParser
from urllib.parse import unquote


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.parts = [], [], []
        self.feed(path.read_text())
        self.text = " ".join(" ".join(self.parts).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [unquote(value) for name, value in attrs if name == "href"]

    def handle_data(self, data):
        if not (self.lasttag in ("style", "script") and self.cdata_elem):
            self.parts.append(data)


def read_report(path, users_text=()):
    """Its text, once it has what every report must: a verdict, working links, and no markup."""
    page = Page(path)
    rest = page.text
    for text in users_text:
        assert text in rest
        rest = rest.replace(text, "")
    assert not re.findall(r"</?\w+>|&\w+;|`|\bnan\b|\bNone\b", rest)
    assert len(re.findall(r"Verdict: (?:pass|inconclusive|fail)\b", page.text)) == 1
    assert re.search(r"\d{4}-\d\d-\d\d .* minutes in all its jobs", page.text)
    assert page.tags.count("script") == 1
    files = [path.parent / link for link in page.links if not link.startswith("#")]
    figures = [file for file in files if file.suffix == ".pdf"]
    assert len(files) > len(figures) == page.tags.count("figure") > 0
    assert all(file.exists() for file in files)
    assert not any(b"/Type3" in file.read_bytes() for file in figures)
    return page.text
