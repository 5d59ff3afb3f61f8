"""A digest of the code that a script runs, so that Snakemake reruns it when that code changes.

It covers every function, class and constant of the package that the script reaches, however
indirectly, and nothing else. Comments, docstrings and layout do not count.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parents[1]

ON_IMPORT = ""
"""Stands for the statements of a module that define no name."""

Definition = tuple[Path, str]


class _Module(NamedTuple):
    statements: dict[str, list[ast.stmt]]
    """By the name that they define."""
    imports: dict[str, str]
    """The dotted name behind each imported one."""


def code_digest(script: Path) -> str:
    """The digest of a script and of all that it reaches."""
    reached: set[Definition] = set()
    pending = [(script, name) for name in _module(script).statements]
    while pending:
        if (definition := pending.pop()) not in reached:
            reached.add(definition)
            pending += _inspect(*definition)[1]
    texts = sorted(_inspect(*definition)[0] for definition in reached)
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]


@cache
def _inspect(path: Path, name: str) -> tuple[str, list[Definition]]:
    """The text of a definition, with any template that it names, and what it uses."""
    module = _module(path)
    statements = module.statements.get(name, [])
    text, used = "".join(map(ast.dump, statements)), [(path, ON_IMPORT)]
    text += "".join(t.read_text("utf-8") for t in path.parent.glob("*.jinja") if t.name in text)
    for first, *rest in sorted({(name,), *(n for s in statements for n in _names(s))}):
        if first in module.imports:
            text += module.imports[first]
            used += _resolve([*module.imports[first].split("."), *rest])
        elif first in module.statements:
            used.append((path, first))
    return text, used


def _names(node: ast.AST) -> Iterator[tuple[str, ...]]:
    """Each name in a statement, with the attribute that is taken of it, if any."""
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        yield node.value.id, node.attr
    elif isinstance(node, ast.Name):
        yield (node.id,)
    else:
        for child in ast.iter_child_nodes(node):
            yield from _names(child)


def _resolve(parts: list[str]) -> list[Definition]:
    """What a dotted name means in the package. Its version number is not code."""
    if parts[0] == PACKAGE.name:
        for length in range(len(parts), 1, -1):
            stem = PACKAGE.joinpath(*parts[1:length])
            for path in (stem.with_suffix(".py"), stem / "__init__.py"):
                if path.is_file():
                    return [(path, n) for n in parts[length:][:1] or _module(path).statements]
    return []


@cache
def _module(path: Path) -> _Module:
    tree, module = ast.parse(path.read_bytes()), _Module(defaultdict(list), {})
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            module.imports.update({a.asname or a.name: prefix + a.name for a in node.names})
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [s for s in node.body if not _is_docstring(s)]
    for statement in tree.body:
        match statement:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
                names = [name]
            case ast.Assign(targets=[target]):
                names = [first for first, *_ in _names(target)]
            case ast.Import() | ast.ImportFrom():
                names = []
            case _:
                names = [ON_IMPORT]
        for name in names:
            module.statements[name].append(statement)
    return module


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
