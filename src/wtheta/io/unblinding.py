"""The record of unblinding, kept beside the key."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wtheta.errors import InputError

if TYPE_CHECKING:
    from wtheta.inference.data import Data


def record_path(key_path: Path | str) -> Path:
    return Path(f"{key_path}.unblinded.jsonl")


def data_digest(fitted: Iterable[Data]) -> str:
    """Of every w, covariance and n(z), in single precision."""
    digest = hashlib.sha256()
    for data in fitted:
        curves = (part for name in data.samples for part in vars(data.redshifts[name]).values())
        for values in (data.w, data.covariance.ravel(), *curves):
            digest.update(np.asarray(values, "<f4").tobytes())
    return digest.hexdigest()


def record_unblinding(key_path: Path | str, config: Mapping[str, Any], **digests: str) -> None:
    """Append the time, the config, and the `digests` of the `code` and the `data`.

    Call this before any unblinded result is written.
    """
    text = json.dumps(config, sort_keys=True, default=str)
    entry = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "digest": hashlib.sha256(text.encode()).hexdigest(),
        **digests,
        "config": json.loads(text),
    }
    record_path(key_path).parent.mkdir(parents=True, exist_ok=True)
    with record_path(key_path).open("a") as record:
        record.write(f"{json.dumps(entry)}\n")


def unblinding_note(
    key_path: Path | str, config: Mapping[str, Any], **digests: str
) -> dict[str, Any]:
    """Empty while blind. Then `unblinded_at`, the first time, and `changed_after_unblinding`:
    the settings in which `config` differs from the one used then, and which `digests` do.
    """
    path = record_path(key_path)
    if not path.exists():
        return {}
    try:
        first = json.loads(path.read_text().partition("\n")[0])
        time, before = first["time"], first["config"]
    except ValueError, KeyError, TypeError:
        raise InputError(f"The record of unblinding, {path}, is damaged. Restore it.") from None
    changed = _differences(before, json.loads(json.dumps(config, default=str)))
    changed += [f"the {name}" for name, digest in digests.items() if first.get(name) != digest]
    return {"unblinded_at": time, "changed_after_unblinding": changed}


def _differences(before: Any, now: Any, prefix: str = "") -> list[str]:
    """The dotted names of the settings that differ."""
    if not (isinstance(before, dict) and isinstance(now, dict)):
        return [] if before == now else [prefix.removesuffix(".")]
    return [
        changed
        for name in sorted(before | now)
        for changed in _differences(before.get(name), now.get(name), f"{prefix}{name}.")
    ]
