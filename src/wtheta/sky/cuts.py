"""Cuts on columns, written as expressions such as `0.02 < z <= 0.2 and MASK & 28668 == 0`.

A test of a missing value is neither true nor false, and a row passes only if its cut is true.
"""

import ast
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from wtheta.errors import InputError, missing_column
from wtheta.sky.expressions import column_name, parse

MARKERS = (99, 999, 9999)
"""With either sign, these are missing values in a column whose others come nowhere near them."""

_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: np.true_divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.float_power,
}
_BITWISE: dict[type, Callable[..., Any]] = {
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
}
_COMPARISONS: dict[type, Callable[..., Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FUNCTIONS = ("abs", "exp", "hypot", "log", "log10", "maximum", "minimum", "sqrt")
_TESTS = ("isfinite", "isnan")


class Values(NamedTuple):
    """A value for each row, or one for all, and whether it is missing."""

    data: Any
    missing: Any = np.False_

    @property
    def kind(self) -> str:
        return "i" if type(self.data) is int else np.asarray(self.data).dtype.kind


class _MeaningError(Exception):
    """Why an expression has no meaning."""


def evaluate(expression: str, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """The value of an expression in each row, or NaN. Column names match in any letter case."""
    result = _evaluated(expression, columns)
    if result.kind == "U":
        raise InputError(f"`{expression}` is text. Give a number for each row.")
    return np.where(result.missing, np.nan, result.data)


def passes(cut: str, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """Which rows pass a cut."""
    return passing_and_missing(cut, columns)[0]


def passing_and_missing(
    cut: str, columns: Mapping[str, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Which rows pass a cut, and which fail it only because a value is missing."""
    result = _evaluated(cut, columns)
    if result.kind != "b" or np.ndim(result.data) != 1:
        raise InputError(
            f"The cut `{cut}` is not true or false for each row. Compare a column with something, "
            "and join conditions with `and` or `or`."
        )
    return result.data & ~result.missing, np.broadcast_to(result.missing, result.data.shape)


def match_name(names: list[str], wanted: str, where: str) -> str:
    """The one name that is `wanted`, exactly or else in another letter case."""
    matches = [wanted] if wanted in names else [n for n in names if n.lower() == wanted.lower()]
    if len(matches) > 1:
        raise InputError(f"`{wanted}` could be any of {matches} in {where}. Match its case.")
    if not matches:
        raise missing_column(wanted, names, where)
    return matches[0]


def _evaluated(expression: str, columns: Mapping[str, np.ndarray]) -> Values:
    def column(node: ast.Name) -> np.ndarray:
        return columns[match_name(list(columns), column_name(node), "the catalogue")]

    def value(node: ast.expr) -> Values:
        match node:
            case ast.Constant(value=int() | float() | str() as constant):
                return Values(constant)
            case ast.Name():
                return _from_column(column(node))
            case ast.Subscript(value=ast.Name() as name):
                return _from_column(_element(column(name), node.slice))
            case ast.UnaryOp():
                return _unary(node.op, value(node.operand))
            case ast.BinOp():
                return _binary(node.op, value(node.left), value(node.right))
            case ast.BoolOp():
                both = isinstance(node.op, ast.And)
                return reduce(lambda a, b: _joined(a, b, both), map(value, node.values))
            case ast.Compare(
                ops=[ast.In() | ast.NotIn() as op],
                comparators=[ast.List() | ast.Tuple() | ast.Set() as options],
            ):
                left = value(node.left)
                tests = (_compared(ast.Eq(), left, value(option)) for option in options.elts)
                found = reduce(lambda a, b: _joined(a, b, False), tests)
                return found if isinstance(op, ast.In) else _unary(ast.Not(), found)
            case ast.Compare():
                terms = [value(term) for term in (node.left, *node.comparators)]
                tests = (_compared(op, *terms[k : k + 2]) for k, op in enumerate(node.ops))
                return reduce(lambda a, b: _joined(a, b, True), tests)
            case ast.Call(
                func=ast.Name(id=name) | ast.Attribute(value=ast.Name(id="np"), attr=name),
                keywords=[],
            ):
                return _called(name, [value(argument) for argument in node.args])
        raise KeyError(node)

    try:
        with np.errstate(all="ignore"):
            return value(parse(expression))
    except _MeaningError as error:
        raise InputError(f"Cannot evaluate `{expression}`: {error}.") from None
    except (KeyError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(
            f"Cannot evaluate `{expression}`. Use columns, numbers, + - * / % ** & | ~, "
            f"comparisons, in, and/or/not, and {', '.join(_FUNCTIONS + _TESTS)}."
        ) from error


def _from_column(column: np.ndarray) -> Values:
    data, missing = np.ma.getdata(column), np.ma.getmaskarray(column)
    if data.ndim != 1:
        raise _MeaningError("a column has several values in each row. Pick one, as in `mag[2]`")
    if data.dtype.kind == "f":
        missing = missing | np.isnan(data)
    elif data.dtype.kind in "iu" and (data.dtype != np.uint64 or data.max(initial=0) < 2**63):
        data = data.astype(np.int64)
    if data.dtype.kind in "fi":
        # A flag or a count can well be 99.
        for side in (-data, data) if data.dtype.kind == "f" else (-data,):
            marked = np.isin(side, MARKERS)
            if marked.any():
                missing = missing | marked & (
                    0.9 * side > side.max(where=~(marked | missing), initial=0)
                )
    return Values(data, missing)


def _element(column: np.ndarray, index: ast.expr) -> np.ndarray:
    """`mag[2]` or `mag[:, 2]`."""
    place = ast.unparse(index).strip("()").removeprefix(":, ")
    if column.ndim != 2 or place not in map(str, range(-column.shape[1], column.shape[1])):
        raise _MeaningError(f"that column has no element {place} in each row. They count from 0")
    return column[:, int(place)]


def _number(values: Values) -> Any:
    if values.kind == "U":
        raise _MeaningError("text is used as a number. Check the column for stray words")
    return values.data * 1 if values.kind == "b" else values.data


def _truth(values: Values) -> Any:
    return values.data if values.kind == "b" else _number(values) != 0


def _unary(op: ast.unaryop, operand: Values) -> Values:
    if isinstance(op, ast.Not) or (isinstance(op, ast.Invert) and operand.kind == "b"):
        return Values(np.logical_not(_truth(operand)), operand.missing)
    if isinstance(op, ast.Invert):
        return Values(~_whole(operand), operand.missing)
    return _binary(ast.Sub() if isinstance(op, ast.USub) else ast.Add(), Values(0), operand)


def _binary(op: ast.operator, a: Values, b: Values) -> Values:
    if isinstance(op, ast.BitAnd | ast.BitOr) and "b" in (a.kind, b.kind):
        if not all(np.all(np.isin(_number(v), (0, 1)) | v.missing) for v in (a, b)):
            raise _MeaningError(
                "a number is joined to a condition. Add brackets to show what is meant"
            )
        return _joined(a, b, isinstance(op, ast.BitAnd))
    missing = a.missing | b.missing
    if type(a.data) is type(b.data) is int and isinstance(op, ast.Pow | ast.LShift):
        if abs(a.data) < 2**64 and 0 <= b.data <= 64:
            return Values(a.data**b.data if isinstance(op, ast.Pow) else a.data << b.data)
        op = ast.Pow() if isinstance(op, ast.Pow) else ast.MatMult()
    if type(op) in _BITWISE:
        x, y = _whole(a), _whole(b)
        if any(np.any(v >= 2**63) for v in (x, y)):
            x, y = (np.uint64(v % 2**64) if type(v) is int else v.astype(np.uint64) for v in (x, y))
        return Values(_BITWISE[type(op)](x, y), missing)
    x, y = (v.data.astype(float) if v.kind == "u" else _number(v) for v in (a, b))
    result = _ARITHMETIC[type(op)](x, y)
    return Values(result, missing | (result != result))


def _whole(values: Values) -> Any:
    """As integers. Flags that were saved as floats are still whole numbers."""
    data = _number(values)
    if values.kind != "f":
        return data
    data = np.where(values.missing, 0, data)
    if not np.all((data == np.round(data)) & (np.abs(data) <= 2**53)):
        raise _MeaningError("`&`, `|` and `~` take whole numbers or conditions, and not fractions")
    return data.astype(np.int64)


def _compared(op: ast.cmpop, a: Values, b: Values) -> Values:
    if (a.kind == "U") != (b.kind == "U"):
        raise _MeaningError("text is compared with a number. Check the column for stray words")
    missing = a.missing | b.missing
    constant = next((v.data for v in (a, b) if np.ndim(v.data) == 0), None)
    if isinstance(op, ast.Eq | ast.NotEq) and constant not in (None, 0, 1):
        # `mag == 99` asks for the marker itself.
        missing = missing & (a.data != b.data)
    return Values(_COMPARISONS[type(op)](a.data, b.data), missing)


def _joined(a: Values, b: Values, both: bool) -> Values:
    """`and` if `both`, or else `or`. One side can decide it though the other is missing."""
    x, y = _truth(a), _truth(b)
    decided = ((x != both) & ~a.missing) | ((y != both) & ~b.missing)
    return Values(decided != both, (a.missing | b.missing) & ~decided)


def _called(name: str, arguments: list[Values]) -> Values:
    if name not in _FUNCTIONS + _TESTS or len(arguments) != getattr(np, name).nin:
        raise KeyError(name)
    missing = reduce(operator.or_, (argument.missing for argument in arguments))
    result = getattr(np, name)(*map(_number, arguments))
    if name in _TESTS:
        return Values(np.where(missing, name == "isnan", result))
    return Values(result, missing | (result != result))
