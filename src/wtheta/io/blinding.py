"""The blinding key, which is kept outside results/."""

import os
import secrets
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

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


def check_key(path: Path | str, fingerprints: Iterable[str]) -> None:
    """Refuse to unblind without the key that blinded some fits. No key is ever made for that."""
    held = os.environ.get(VARIABLE) or Path(path).exists()
    if not held or set(fingerprints) != {load_key(path).fingerprint}:
        raise InputError(
            f"Unblinding needs the key that blinded these fits. Put it at {path} or set {VARIABLE}."
        )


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
