"""Downloads that resume."""

import hashlib
import json
import logging
import os
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import requests
import tenacity
import urllib3

from wtheta.errors import InputError
from wtheta.io.reading import reading

CHUNK = 2**16
LONGEST_WAIT = 120
"""In seconds, between two attempts."""
BUSY = {408, 429, 500, 502, 503, 504}
"""HTTP statuses that may pass."""

log = logging.getLogger(__name__)


class _TransferError(Exception):
    """A failure that another attempt may mend."""


PASSING = (
    _TransferError,
    requests.ConnectionError,
    requests.Timeout,
    urllib3.exceptions.HTTPError,
)


def download(
    url: str,
    path: Path | str,
    *,
    sha256: str | None = None,
    size: int | None = None,
    attempts: int = 8,
    wait: float = 2,
    timeout: float = 60,
) -> None:
    """Fetch a file, which appears at `path` only when whole. One already there is only checked.

    Until then it grows in `<path>.part`, from which a later attempt or call goes on. The pause
    between attempts starts at `wait` seconds and doubles; `timeout` is the longest silence.
    """
    job = _Download(url, Path(path), sha256, size, timeout)
    if job.path.exists() or job.path.is_symlink():
        with reading(job.path):
            if fault := job.fault(job.path):
                raise InputError(f"{path} {fault}. Move it away to download it again.")
        return
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(PASSING),
        stop=tenacity.stop_after_attempt(attempts),
        wait=tenacity.wait_exponential(multiplier=wait, max=LONGEST_WAIT),
        before_sleep=tenacity.before_sleep_log(log, logging.WARNING),
        reraise=True,
    )
    try:
        retrying(job.attempt)
    except PASSING as error:
        raise job.failure(f"{attempts} attempts failed ({error})", "Run again to resume") from error
    except requests.RequestException as error:
        raise job.failure(str(error), "Check the address") from error
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Make sure that {job.path.parent} is a "
            "writable folder with free space, then run again to resume."
        ) from error


@dataclass(frozen=True)
class _Download:
    url: str
    path: Path
    sha256: str | None
    size: int | None
    timeout: float

    @property
    def partial(self) -> Path:
        return self.path.with_name(f"{self.path.name}.part")

    @property
    def stamp(self) -> Path:
        """Holds the version of the remote file that `partial` is the start of."""
        return self.path.with_name(f"{self.path.name}.part.json")

    def attempt(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        start = self._resume_point()
        response = self._request(start)
        if start and not self._continues(response, start):
            start = 0
            if response.status_code != HTTPStatus.OK:
                response.close()
                response = self._request(0)
        elif start and not self._is_vouched_for():
            held = self.partial.stat().st_size
            start = held if self._holds(response, start, held) and self._begins_alike() else 0
            if not start:
                response.close()
                response = self._request(0)
        with response:
            self._receive(response, start)
        self._finish(resumed=start > 0)

    def fault(self, file: Path) -> str | None:
        """How a file differs from what is known of it."""
        if self.size is not None and file.stat().st_size != self.size:
            return f"has {file.stat().st_size} bytes, not {self.size}"
        if self.sha256:
            with file.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
            if digest != self.sha256.lower():
                return f"has sha256 {digest}, not {self.sha256}"
        return None

    def failure(self, reason: str, remedy: str) -> InputError:
        return InputError(
            f"Cannot download {self.url}: {reason}. {remedy}, or put the file at {self.path} "
            "yourself."
        )

    def _resume_point(self) -> int:
        """The last byte held. Asking for it again keeps the range valid when nothing is missing.

        If nothing else would show that the file has changed, more is asked for again, to compare.
        """
        if not (self.partial.exists() and self.stamp.exists()):
            return 0
        return max(self.partial.stat().st_size - (1 if self._is_vouched_for() else CHUNK), 0)

    def _is_vouched_for(self) -> bool:
        """Whether a checksum, an ETag or a date tells the versions of the file apart."""
        return bool(self.sha256) or not self.stamp.read_bytes().endswith(b"null, null]")

    def _holds(self, response: requests.Response, start: int, stop: int) -> bool:
        """Whether a response begins with those bytes of `partial`."""
        with self.partial.open("rb") as file:
            file.seek(start)
            return response.raw.read(stop - start, decode_content=False) == file.read(stop - start)

    def _begins_alike(self) -> bool:
        with self._request(0) as response:
            return self._holds(response, 0, CHUNK)

    def _request(self, start: int) -> requests.Response:
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        response = requests.get(self.url, headers=headers, stream=True, timeout=self.timeout)
        code = response.status_code
        answers = HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
        if code == HTTPStatus.OK or (start and code in answers):
            return response
        response.close()
        reason = f"the server answered {code} {response.reason}"
        if code in BUSY:
            raise _TransferError(reason)
        raise self.failure(reason, "Check the address")

    def _version(self, response: requests.Response) -> str:
        marks = [response.headers.get(name) for name in ("ETag", "Last-Modified")]
        return json.dumps([self.url, _whole_length(response), *marks])

    def _continues(self, response: requests.Response, start: int) -> bool:
        """Whether a response is the rest of the very file that `partial` began."""
        headers = response.headers
        return (
            response.status_code == HTTPStatus.PARTIAL_CONTENT
            and headers.get("Content-Range", "").startswith(f"bytes {start}-")
            and self._version(response).encode() == self.stamp.read_bytes()
        )

    def _expected_length(self, response: requests.Response) -> int | None:
        """`None` if only the checksum, or the end mark of a chunked body, shows what is whole."""
        length = _whole_length(response)
        if length is not None and self.size not in (None, length):
            raise self.failure(f"it has {length} bytes, not {self.size}", "Check the address")
        if length is None and self.size is None and not (self.sha256 or response.raw.chunked):
            reason = "the server states no length, so a truncated file would go unnoticed"
            raise self.failure(reason, "Give its size or sha256")
        return self.size if length is None else length

    def _receive(self, response: requests.Response, start: int) -> None:
        length = self._expected_length(response)
        with self.partial.open("ab") as file:
            file.truncate(start)
            if not start:
                self.stamp.write_text(self._version(response))
            # Undecoded, since some servers label a .gz file as compressed in transit.
            file.writelines(response.raw.stream(CHUNK, decode_content=False))
            file.flush()
            os.fsync(file.fileno())
        if length is not None and (held := self.partial.stat().st_size) < length:
            raise _TransferError(f"only {held} of {length} bytes arrived")

    def _finish(self, *, resumed: bool) -> None:
        fault = self.fault(self.partial)
        if not (fault or self.path.exists()):
            self.partial.rename(self.path)
        self.partial.unlink(missing_ok=True)
        self.stamp.unlink(missing_ok=True)
        if fault and resumed:
            raise _TransferError(f"the resumed file {fault}")
        if fault:
            raise self.failure(f"it {fault}", "Check the address and checksum and run again")


def _whole_length(response: requests.Response) -> int | None:
    """The size of the whole remote file, if the server states it."""
    ranged = response.status_code == HTTPStatus.PARTIAL_CONTENT
    stated = response.headers.get("Content-Range" if ranged else "Content-Length", "")
    length = stated.rpartition("/")[2].strip()
    return int(length) if length.isdecimal() else None
