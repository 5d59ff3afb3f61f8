"""Reading expressions of columns, in the spellings of Python, numpy and pandas."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from wtheta.errors import InputError

MAX_LENGTH = 5000
_SIGNS = {
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
}
_QUOTED = re.compile(r"""('[^']*'|"[^"]*")|`([^`]+)`""")
_ESCAPE = "_quoted_"
"""Starts the stand-in for a name that was given in backticks."""

Piece = ast.expr | str


@lru_cache(maxsize=256)
def parse(expression: str) -> ast.expr:
    """The tree of an expression, in which `&` and `|` join conditions as people mean them to."""
    if len(expression) > MAX_LENGTH:
        raise InputError(f"An expression has over {MAX_LENGTH} characters. Shorten it.")
    text = _QUOTED.sub(
        lambda m: m[1] or _ESCAPE + m[2].encode().hex(), " ".join(expression.splitlines()).strip()
    )
    try:
        return _Regrouper(text).visit(ast.parse(text, mode="eval").body)
    except (SyntaxError, RecursionError) as error:
        reason = getattr(error, "msg", "it is nested too deeply")
        raise InputError(f"Cannot read the expression `{expression}`: {reason}.") from error


def column_name(node: ast.Name) -> str:
    quoted = node.id.startswith(_ESCAPE)
    return bytes.fromhex(node.id.removeprefix(_ESCAPE)).decode() if quoted else node.id


def columns_in(expression: str) -> list[str]:
    """The columns that an expression reads."""
    return list(dict.fromkeys(_columns(parse(expression))))


def conditions_of(cut: str) -> list[str]:
    """The conditions that must all hold for a cut to."""

    def split(node: ast.expr) -> list[ast.expr]:
        match node:
            case ast.BoolOp(op=ast.And()):
                return [part for value in node.values for part in split(value)]
            case ast.BinOp(op=ast.BitAnd()):
                return split(node.left) + split(node.right)
            case ast.Name() | ast.Subscript():
                return [ast.Compare(node, [ast.NotEq()], [ast.Constant(0)])]
        return [node]

    return [_text(part) for part in split(parse(cut))]


def factors_of(weight: str) -> list[str]:
    """The expressions whose product a weight is."""

    def split(node: ast.expr) -> list[ast.expr]:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            return split(node.left) + split(node.right)
        return [node]

    return [_text(factor) for factor in split(parse(weight))]


def _text(node: ast.expr) -> str:
    return re.sub(
        rf"{_ESCAPE}(\w+)", lambda m: f"`{bytes.fromhex(m[1]).decode()}`", ast.unparse(node)
    )


def _columns(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield column_name(node)
    else:
        for child in node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
            yield from _columns(child)


class _Regrouper(ast.NodeTransformer):
    """Python reads `z > 0.2 & z < 0.5` as `z > (0.2 & z) < 0.5`, but `MASK & 4 == 0` as is meant.

    So a comparison is cut at each bare `&` or `|`, and pieces without a column are joined again.
    """

    def __init__(self, text: str):
        self.source = text.encode()

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        pieces = self._flat(node.left)
        for op, term in zip(node.ops, node.comparators, strict=True):
            pieces += [_SIGNS[type(op)], *self._flat(term)]
        groups: list[list[Piece]] = [[]]
        joints = []
        for piece in pieces:
            if piece in ("&", "|"):
                groups.append([])
                joints.append(str(piece))
            else:
                groups[-1].append(piece)
        while joints and (bare := [k for k, g in enumerate(groups) if not _has_column(g)]):
            k = bare[0]
            leftward = k == len(joints) or (k > 0 and _has_column(groups[k - 1][-1:]))
            k -= leftward
            groups[k : k + 2] = [[*groups[k], joints.pop(k), *groups[k + 1]]]
        texts = [
            " ".join(p if isinstance(p, str) else f"({ast.unparse(p)})" for p in g) for g in groups
        ]
        joined = "".join(f"({t}) {joint} " for t, joint in zip(texts, [*joints, ""], strict=True))
        return ast.parse(joined, mode="eval").body

    def _flat(self, node: ast.expr) -> list[Piece]:
        before, after = self.source[: node.col_offset], self.source[node.end_col_offset :]
        bracketed = before.rstrip().endswith(b"(") and after.lstrip().startswith(b")")
        if isinstance(node, ast.BinOp) and type(node.op) in _SIGNS and not bracketed:
            return [*self._flat(node.left), _SIGNS[type(node.op)], *self._flat(node.right)]
        return [self.visit(node)]


def _has_column(group: list[Piece]) -> bool:
    return any(any(_columns(piece)) for piece in group if not isinstance(piece, str))
