"""A digest of the code that a script runs, so that Snakemake reruns it when that code changes.

It covers every function, class and constant of the package that the script reaches, however
indirectly, and nothing else. A method counts once any of that code mentions its name. Comments,
docstrings, the annotations of functions and layout do not count.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parents[1]

ON_IMPORT = ""
"""Stands for the statements of a module that define no name."""
PASSIVE = {
    *("property", "cached_property", "classmethod", "staticmethod", "abstractmethod"),
    *("ABC", "NamedTuple", "Protocol"),
}
"""Decorators and bases that call no method of their own accord."""

Definition = tuple[Path, str]


class _Module(NamedTuple):
    statements: dict[str, list[ast.stmt]]
    """By the name that they define, which for a method is `Class.method`."""
    imports: dict[str, set[str]]
    """The dotted names behind each imported one."""


class _Code(NamedTuple):
    text: str
    uses: list[Definition]
    mentions: set[str]
    methods: list[Definition]


def code_digest(script: Path) -> str:
    """The digest of a script and of all that it reaches."""
    reached: dict[Definition, _Code] = {}
    mentioned: set[str] = set()
    methods: set[Definition] = set()
    pending = {(script, name) for name in _module(script).statements}
    while pending:
        new = {definition: _inspect(*definition) for definition in pending}
        reached |= new
        mentioned.update(*(code.mentions for code in new.values()))
        methods.update(*(code.methods for code in new.values()))
        called = {m for m in methods if m[1].rpartition(".")[2] in mentioned}
        pending = called.union(*(code.uses for code in new.values())) - reached.keys()
    texts = sorted(name + code.text for (_, name), code in reached.items())
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]


@cache
def _inspect(path: Path, name: str) -> _Code:
    """The text of a definition, with any template that it names, and what it needs."""
    module = _module(path)
    statements = module.statements.get(name, [])
    text, uses = "".join(map(ast.dump, statements)), [(path, ON_IMPORT)]
    text += "".join(t.read_text("utf-8") for t in path.parent.glob("*.jinja") if t.name in text)
    for first, *rest in sorted({chain for s in statements for chain in _chains(s)}):
        for target in sorted(module.imports.get(first, ())):
            text += target
            uses += _resolve([*target.split("."), *rest], path)
        if first in module.statements:
            uses.append((path, first))
    nodes = [node for statement in statements for node in ast.walk(statement)]
    mentions = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    mentions |= {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
    methods = [(path, other) for other in module.statements if other.startswith(f"{name}.")]
    return _Code(text, uses, mentions, methods)


def _chains(node: ast.AST) -> Iterator[tuple[str, ...]]:
    """Each name in a statement that is not local, with the attributes that are taken of it."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes, node = [node.attr, *attributes], node.value
    if isinstance(node, ast.Name):
        yield node.id, *attributes
    local = set()
    if isinstance(node, ast.FunctionDef):
        local = {a.arg for a in ast.iter_child_nodes(node.args) if isinstance(a, ast.arg)}
        local |= {n.id for s in node.body if isinstance(s, ast.Assign) for n in _targets(s)}
    for child in ast.iter_child_nodes(node):
        inside = isinstance(child, ast.stmt)
        yield from (chain for chain in _chains(child) if not (inside and chain[0] in local))


def _targets(statement: ast.Assign) -> Iterator[ast.Name]:
    nodes = (node for target in statement.targets for node in ast.walk(target))
    return (n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))


def _resolve(parts: Sequence[str], user: Path) -> list[Definition]:
    """What a dotted name means in the package. Its version number is not code."""
    if parts[0] != PACKAGE.name:
        return []
    path, found = PACKAGE / "__init__.py", []
    for place, name in enumerate(parts[1:], start=2):
        module, stem = _module(path), path.parent / name
        inner = [p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p.is_file()]
        found.append((path, ON_IMPORT))
        if name.startswith("__"):
            return found
        if name in module.statements:
            return [*found, (path, name)]
        if inner and path.stem == "__init__":
            path = inner[0]
        elif name in module.imports:
            onward = ([*target.split("."), *parts[place:]] for target in module.imports[name])
            return found + [definition for more in onward for definition in _resolve(more, path)]
        else:
            raise LookupError(f"{user} uses {'.'.join(parts[:place])}, which does not exist.")
    whole = _module(path)
    exported = (t.split(".") for targets in whole.imports.values() for t in targets)
    found += [d for target in exported if path.stem == "__init__" for d in _resolve(target, path)]
    return found + [(path, name) for name in whole.statements]


@cache
def _module(path: Path) -> _Module:
    tree, module = ast.parse(path.read_bytes()), _Module(defaultdict(list), defaultdict(set))
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name, target in _imported(node, path):
                module.imports[name].add(target)
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [s for s in node.body if not _is_inert(s)]
        if isinstance(node, ast.FunctionDef):
            node.returns = None
    for statement in tree.body:
        match statement:
            case ast.FunctionDef(name) | ast.ClassDef(name):
                names = [name]
            case ast.AnnAssign(ast.Name(name)) | ast.TypeAlias(ast.Name(name)):
                names = [name]
            case ast.Assign():
                names = [target.id for target in _targets(statement)] or [ON_IMPORT]
            case _:
                names = [ON_IMPORT]
        for name in names:
            module.statements[name].append(statement)
        if isinstance(statement, ast.ClassDef):
            for method in _called_by_name(statement, module):
                statement.body.remove(method)
                module.statements[f"{statement.name}.{method.name}"].append(method)
    return module


def _imported(node: ast.Import | ast.ImportFrom, path: Path) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, and the dotted name that it stands for."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            first = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (first, first)
        elif alias.name == "*":
            raise LookupError(f"{path} imports *, which hides the names that it uses.")
        else:
            above = path.parents[node.level - 1] if node.level else PACKAGE.parent
            parts = *above.relative_to(PACKAGE.parent).parts, node.module, alias.name
            yield alias.asname or alias.name, ".".join(filter(None, parts))


def _called_by_name(cls: ast.ClassDef, module: _Module) -> list[ast.FunctionDef]:
    """The methods that neither Python nor a library calls unasked."""

    def is_known(base: str) -> bool:
        ours = (target.startswith(f"{PACKAGE.name}.") for target in module.imports.get(base, ()))
        return base in PASSIVE or base in module.statements or any(ours)

    if not all(is_known(ast.unparse(base)) for base in cls.bases):
        return []
    return [
        method
        for method in cls.body
        if isinstance(method, ast.FunctionDef)
        and not method.name.startswith("__")
        and all(is_known(ast.unparse(decorator)) for decorator in method.decorator_list)
    ]


def _is_inert(statement: ast.stmt) -> bool:
    """A docstring, an import, or a block of imports."""
    if isinstance(statement, ast.If):
        return all(map(_is_inert, statement.body + statement.orelse))
    constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return constant or isinstance(statement, ast.Import | ast.ImportFrom)
