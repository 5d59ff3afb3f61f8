"""Cuts on columns, written as expressions such as `0.02 < z <= 0.2 and MASK & 28668 == 0`."""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from wtheta.errors import InputError, missing_column

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: np.float_power,
    ast.BitAnd: lambda a, b: np.asarray(a, np.int64) & np.asarray(b, np.int64),
    ast.USub: operator.neg,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "hypot": np.hypot,
    "log": np.log,
    "log10": np.log10,
    "sqrt": np.sqrt,
}


def columns_in(expression: str) -> list[str]:
    """The columns that an expression reads."""
    names = (n.id for n in ast.walk(_parse(expression)) if isinstance(n, ast.Name))
    return list(dict.fromkeys(name for name in names if name not in _FUNCTIONS))


def evaluate(expression: str, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """The value of an expression in each row. Column names match in any letter case."""

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return column(columns, node.id)
            case ast.UnaryOp():
                return _OPERATORS[type(node.op)](value(node.operand))
            case ast.BinOp():
                return _OPERATORS[type(node.op)](value(node.left), value(node.right))
            case ast.BoolOp():
                return reduce(_OPERATORS[type(node.op)], map(value, node.values))
            case ast.Compare():
                terms = [value(term) for term in (node.left, *node.comparators)]
                tests = (_OPERATORS[type(op)](*terms[k : k + 2]) for k, op in enumerate(node.ops))
                return reduce(np.logical_and, tests)
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return _FUNCTIONS[name](*map(value, node.args))
        raise KeyError(node)

    try:
        with np.errstate(all="ignore"):
            return np.asarray(value(_parse(expression)))
    except (KeyError, TypeError) as error:
        raise InputError(
            f"Cannot evaluate `{expression}`. Use numeric columns, numbers, + - * / ** &, "
            f"comparisons, and/or/not, and {', '.join(_FUNCTIONS)}."
        ) from error


def passes(cut: str, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """Which rows pass a cut."""
    result = evaluate(cut, columns)
    if result.dtype != bool or result.ndim != 1:
        raise InputError(
            f"The cut `{cut}` is not true or false for each row. Compare a column with something, "
            "and join conditions with `and` or `or`."
        )
    return result


def column(columns: Mapping[str, np.ndarray], name: str) -> np.ndarray:
    """A column by name, in any letter case."""
    return columns[match_name(list(columns), name, "the catalogue")]


def match_name(names: list[str], wanted: str, where: str) -> str:
    """The one name that is `wanted`, exactly or else in another letter case."""
    matches = [wanted] if wanted in names else [n for n in names if n.lower() == wanted.lower()]
    if len(matches) > 1:
        raise InputError(f"`{wanted}` could be any of {matches} in {where}. Match its case.")
    if not matches:
        raise missing_column(wanted, names, where)
    return matches[0]


def _parse(expression: str) -> ast.expr:
    try:
        return ast.parse(expression.strip(), mode="eval").body
    except SyntaxError as error:
        raise InputError(f"Cannot read the expression `{expression}`: {error.msg}.") from error
