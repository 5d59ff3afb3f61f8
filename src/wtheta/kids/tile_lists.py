"""Lists of a release's files: plain names, addresses, or the wget script that it publishes."""

import re
import shlex
from pathlib import Path
from urllib.parse import unquote, urlsplit

from wtheta.errors import InputError
from wtheta.io.reading import reading

PLAIN_NAME = re.compile(r"\w[\w.+-]*", re.ASCII)


def read_tile_list(path: Path | str, base: str | None = None) -> dict[str, str]:
    """The address of each file name in a list or a wget script. Nothing is run.

    Names come from the addresses alone; options, `-O` among them, and other commands are ignored.
    A line that is only a FITS file's name has its address under `base`, or else an empty one.
    """
    path = Path(path)
    files: dict[str, str] = {}
    with reading(path):
        for line in path.read_text(encoding="utf-8-sig").replace("\\\n", " ").splitlines():
            if PLAIN_NAME.fullmatch(name := line.strip()) and ".fits" in name:
                files[name] = f"{base.rstrip('/')}/{name}" if base else ""
            for url in _addresses(line):
                name = unquote(urlsplit(url).path.rpartition("/")[2])
                if not PLAIN_NAME.fullmatch(name):
                    raise InputError(f"{path} lists {url}, with no plain file name. Remove it.")
                if files.setdefault(name, url) != url:
                    raise InputError(f"{path} lists two addresses for {name}. Keep one.")
    if not files:
        raise InputError(f"{path} lists no http addresses. Give the release's wget script.")
    return files


def mask_of(catalogue: str) -> str:
    """The name or address of a KiDS tile's mask image, from that of its catalogue."""
    mask, found = re.subn(r"_cat\.fits(\.gz)?$", "_msk.fits.gz", catalogue)
    if not found:
        raise InputError(
            f"Cannot name the mask of {catalogue}, which does not end in _cat.fits. "
            "Keep the release's file names."
        )
    return mask


def _addresses(line: str) -> list[str]:
    if not re.match(r"\s*((\S*/)?wget\s|https?://)", line):
        return []
    words = shlex.shlex(line, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    return [word for word in words if word.startswith(("http://", "https://"))]
