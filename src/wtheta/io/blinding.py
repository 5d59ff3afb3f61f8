"""The blinding key, and the record of unblinding. Both are kept outside results/."""

import hashlib
import json
import os
import secrets
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from wtheta.errors import InputError
from wtheta.inference.blinding import Key

VARIABLE = "WTHETA_BLINDING_KEY"
MIN_LENGTH = 32


def load_key(path: Path | str) -> Key:
    """The key in the environment, or else at `path`, where one is made on first use.

    A fingerprint left beside `path` ties the analysis to its first key. Each further key would
    give another shift, and the mean of several is the answer.
    """
    path, supplied = Path(path), os.environ.get(VARIABLE, "").encode()
    mark = path.with_name(f"{path.name}.fingerprint")
    if not supplied and not mark.exists():
        _write_once(path, secrets.token_hex(32))
    if not supplied and not path.exists():
        raise InputError(
            f"This analysis was blinded with a key that is not at {path}. Put it back or set "
            f"{VARIABLE}. If it is lost, delete {mark} to blind afresh."
        )
    source, secret = (VARIABLE if supplied else path), (supplied or path.read_bytes()).strip()
    if len(secret) < MIN_LENGTH:
        raise InputError(
            f"The key in {source} has fewer than {MIN_LENGTH} characters, so it could be guessed. "
            "Make one with `openssl rand -hex 32`."
        )
    key = Key(secret)
    _write_once(mark, key.fingerprint)
    if mark.read_text().strip() != key.fingerprint:
        raise InputError(
            f"The key in {source} is not the one that blinded this analysis. Supply that one, or "
            f"delete {mark} to blind afresh."
        )
    return key


def _write_once(path: Path, text: str) -> None:
    """A file for its owner alone, which appears whole and never replaces another."""
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:  # made with mode 600
        draft.write(f"{text}\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)


def record_path(key_path: Path | str) -> Path:
    return Path(f"{key_path}.unblinded.jsonl")


def record_unblinding(key_path: Path | str, config: Mapping[str, Any]) -> None:
    """Append the time and the config. Call this before any unblinded result is written."""
    text = json.dumps(config, sort_keys=True, default=str)
    entry = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "digest": hashlib.sha256(text.encode()).hexdigest(),
        "config": json.loads(text),
    }
    record_path(key_path).parent.mkdir(parents=True, exist_ok=True)
    with record_path(key_path).open("a") as record:
        record.write(f"{json.dumps(entry)}\n")


def unblinding_note(key_path: Path | str, config: Mapping[str, Any]) -> dict[str, Any]:
    """Empty while blind. Then `unblinded_at`, the first time, and `changed_after_unblinding`,
    the settings in which `config` differs from the one used then.
    """
    path = record_path(key_path)
    if not path.exists():
        return {}
    try:
        first = json.loads(path.read_text().partition("\n")[0])
        time, before = first["time"], first["config"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"The record of unblinding, {path}, is damaged. Restore it.") from None
    now = json.loads(json.dumps(config, default=str))
    return {"unblinded_at": time, "changed_after_unblinding": _differences(before, now)}


def _differences(before: Any, now: Any, prefix: str = "") -> list[str]:
    """The dotted names of the settings that differ."""
    if not (isinstance(before, dict) and isinstance(now, dict)):
        return [] if before == now else [prefix.removesuffix(".")]
    return [
        changed
        for name in sorted(before | now)
        for changed in _differences(before.get(name), now.get(name), f"{prefix}{name}.")
    ]
