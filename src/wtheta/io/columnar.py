"""Parquet and HDF5 tables, and data frames, with each column's type and nulls kept."""

from pathlib import Path
from typing import IO, Any

import numpy as np
from astropy.table import Column, MaskedColumn, Table

from wtheta.errors import InputError, suggestion


def read_parquet(source: IO[bytes] | Path, top: bool = False) -> Table:
    """One file, or a folder of them."""
    from pyarrow import dataset, parquet

    if isinstance(source, Path):
        files = [
            str(f) for f in sorted(source.rglob("*")) if f.suffix in (".parquet", ".pq", ".parq")
        ]
        if not files:
            raise InputError(f"The folder {source} has no Parquet files. Give a table's file.")
        options = {"partitioning": "hive", "partition_base_dir": str(source)}
        parts = dataset.dataset(files, **options)
        return from_arrow(parts.schema.empty_table() if top else parts.to_table())
    return from_arrow(
        parquet.read_schema(source).empty_table() if top else parquet.read_table(source)
    )


def from_frame(frame: Any) -> Table:
    """A pandas DataFrame, by the position of its rows and not by its index."""
    import pyarrow as pa

    def typed(column: Any) -> Any:
        if getattr(column.dtype, "byteorder", "") == ">":  # As it is when it comes from FITS.
            column = column.to_numpy().astype(column.dtype.newbyteorder("="))
        try:
            return pa.array(column, from_pandas=True)
        except pa.ArrowException:  # Objects of no one type, which no cut can use.
            return pa.array(column.astype(str))

    names = [str(name) for name in frame.columns]
    return from_arrow(pa.table([typed(column) for _, column in frame.items()], names=names))


def from_arrow(arrow: Any) -> Table:
    from astropy.table.meta import get_header_from_yaml

    table = Table([_column(field, arrow[field.name]) for field in arrow.schema], copy=False)
    if stated := (arrow.schema.metadata or {}).get(b"table_meta_yaml"):
        # astropy writes units here, and a mask as a column of its own.
        for entry in get_header_from_yaml(stated.decode().splitlines())["datatype"]:
            table[entry["name"]].unit = entry.get("unit")
        _fold_masks(table)
    return table


def read_hdf5(path: Path, wanted: str | int | None, top: bool = False) -> Table:
    """A dataset of records, or a group with a dataset for each column."""
    import h5py

    with h5py.File(path) as file:
        items = {"/": file}
        file.visititems(lambda name, item: items.update({f"/{name}": item}))

        def columns(item: Any) -> dict[str, Any]:
            found = item.items() if isinstance(item, h5py.Group) else ()
            return {
                n: d
                for n, d in found
                if isinstance(d, h5py.Dataset) and d.ndim and not d.dtype.names
            }

        tables = [
            name
            for name, item in items.items()
            if len(columns(item)) > 1 or (isinstance(item, h5py.Dataset) and item.dtype.names)
        ]
        chosen = choose_part(tables, wanted and f"/{str(wanted).strip('/')}", path)
        if isinstance(item := items[chosen], h5py.Dataset):
            return Table(item[:0]) if top else Table.read(file, path=chosen)
        lengths = [len(data) for data in columns(item).values()]
        rows = max(lengths, key=lengths.count)
        return Table(
            [
                Column(
                    data[: 0 if top else None],
                    name,
                    unit=data.attrs.get("unit", data.attrs.get("units")),
                    copy=False,
                )
                for name, data in columns(item).items()
                if len(data) == rows
            ],
            copy=False,
        )


def choose_part(names: list[str], wanted: Any, path: Path) -> str:
    """The table that is wanted from a file, or else its only one."""
    if not names:
        raise InputError(f"{path} holds no table. Give a table, not an image or an array.")
    if not wanted and len(names) == 1:
        return names[0]
    if not wanted:
        raise InputError(f"{path} has several tables: {', '.join(names)}. Name one with `hdu`.")
    for name in names:
        if name.lower() == wanted.lower():
            return name
    raise InputError(f"{path} has no table `{wanted}`. {suggestion(wanted, names)}")


def _column(field: Any, values: Any) -> Column:
    import pyarrow as pa

    values, rows = values.combine_chunks(), len(values)
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    shape: tuple[int, ...] = (rows,)
    if hasattr(values, "value_lengths") and rows and not values.null_count:
        lengths = values.value_lengths().to_numpy()
        if (lengths == lengths[0]).all():
            values, shape = values.flatten(), (rows, int(lengths[0]))
    if pa.types.is_null(values.type) or pa.types.is_decimal(values.type):
        values = values.cast(pa.float64())
    mask = values.is_null().to_numpy(zero_copy_only=False)
    if mask.any() and (pa.types.is_integer(values.type) or pa.types.is_boolean(values.type)):
        values = values.fill_null(pa.scalar(0).cast(values.type))
    data = values.to_numpy(zero_copy_only=False).reshape(shape)
    stated = field.metadata or {}
    unit = stated.get(b"unit", stated.get(b"units", b"")).decode() or None
    if mask.any():
        return MaskedColumn(data, field.name, mask.reshape(shape), unit=unit, copy=False)
    return Column(data, field.name, unit=unit, copy=False)


def _fold_masks(table: Table) -> None:
    for name in [name for name in table.colnames if f"{name}.mask" in table.colnames]:
        table[name] = MaskedColumn(table[name], mask=np.asarray(table[f"{name}.mask"]))
        del table[f"{name}.mask"]
