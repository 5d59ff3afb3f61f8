"""A script's digest follows every way of importing, and only what it reaches."""

import pytest
from runs import ROOT

from wtheta.workflow import digest

FILES = {
    "__init__.py": """
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from wtheta.a.b import front as front
""",
    "a/__init__.py": "",
    "a/b.py": """
from . import c
from ..d import Thing
def front(x: "Other" = 0):
    return c.inner() + Thing().used
def apart():
    return 100
""",
    "a/c.py": "def inner():\n    return 200\n",
    "d.py": """
class Thing:
    def __init__(self):
        self.start = 300
    @property
    def used(self):
        return self._helper()
    def _helper(self):
        return 400
    def plot(self):
        return 500
""",
}


@pytest.fixture
def digest_of(tmp_path, monkeypatch):
    monkeypatch.setattr(digest, "PACKAGE", tmp_path / "wtheta")
    (tmp_path / "wtheta/a").mkdir(parents=True)

    def digest_of(script, old="", new=""):
        for name, text in FILES.items():
            (tmp_path / "wtheta" / name).write_text(text.replace(old, new))
        (tmp_path / "script.py").write_text(script)
        digest._module.cache_clear()
        digest._inspect.cache_clear()
        return digest.code_digest(tmp_path / "script.py")

    return digest_of


@pytest.mark.parametrize(
    "script",
    [
        "import wtheta as wt\nwt.front()",
        "from wtheta import front\nfront()",
        "import wtheta.a.b\nwtheta.a.b.front()",
        "import wtheta.a.b as b\nb.front()",
        "from wtheta.a import b\nb.front()",
    ],
)
def test_only_what_is_reached_counts(digest_of, script):
    before = digest_of(script)
    edits = ("100", "200", "300", "400", "500", "Other")
    assert [old for old in edits if digest_of(script, old, "7") != before] == ["200", "300", "400"]


@pytest.mark.parametrize(
    "script", ["import wtheta as wt\nwt.back()", "from wtheta.e import f\nf()"]
)
def test_a_name_that_cannot_be_found_is_an_error(digest_of, script):
    with pytest.raises(LookupError, match="does not exist"):
        digest_of(script)


def test_every_script_has_its_own_digest():
    scripts = list(ROOT.glob("workflow/scripts/*.py"))
    assert len({digest.code_digest(script) for script in scripts}) == len(scripts) > 20
