"""A digest of the code that a script runs, so that Snakemake reruns it when that code changes."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def code_digest(script: Path) -> str:
    """Covers the script and every module of the package that it imports, however indirectly."""
    files, pending = set(), [script]
    while pending:
        if (path := pending.pop()) not in files:
            files.add(path)
            pending += _scan(path)[1]
    return hashlib.sha256("".join(sorted(_scan(path)[0] for path in files)).encode()).hexdigest()[
        :16
    ]


@cache
def _scan(path: Path) -> tuple[str, list[Path]]:
    """A digest of a module and of its templates, and the files that it imports."""
    source = path.read_bytes()
    templates = b"".join(t.read_bytes() for t in sorted(path.parent.glob(f"{path.stem}*.jinja")))
    stems = (PACKAGE.joinpath(*name.split(".")[1:]) for name in _imports(ast.parse(source)))
    candidates = (p for stem in stems for p in (stem.with_suffix(".py"), stem / "__init__.py"))
    return hashlib.sha256(source + templates).hexdigest(), [p for p in candidates if p.is_file()]


def _imports(tree: ast.AST) -> Iterator[str]:
    """Names that may be modules of the package. The top one is left out: it is only a version."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            base = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            names = base + [".".join([*base, alias.name]) for alias in node.names]
            yield from (name for name in names if name.startswith("wtheta."))
