import csv
import errno
import hashlib
import os
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from wtheta.errors import InputError
from wtheta.io.download import download
from wtheta.kids.tile_lists import mask_of, read_tile_list

BODY = np.random.default_rng(0).bytes(300_000)
SHA256 = hashlib.sha256(BODY).hexdigest()
CUT = 100_000

fetch = partial(download, wait=0, timeout=5, attempts=4)


@dataclass
class Remote:
    """One file on a loopback server. `faults` holds what goes wrong with the next requests."""

    url: str = ""
    body: bytes = BODY
    faults: list = field(default_factory=list)
    ranges: bool = True
    etag: bool = True
    length: bool = True
    headers: dict = field(default_factory=dict)
    starts: list = field(default_factory=list)
    closing: threading.Event = field(default_factory=threading.Event)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        remote = self.server.remote
        fault = remote.faults.pop(0) if remote.faults else None
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if remote.ranges else 0
        remote.starts.append(start)
        size, rest = len(remote.body), remote.body[start:]
        if isinstance(fault, int) or start >= size:
            self.send_error(fault or 416)
            return
        self.send_response(206 if start else 200)
        headers = dict(remote.headers)
        if start:
            headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
        if remote.etag:
            headers["ETag"] = f'"{hash(remote.body)}"'
        if remote.length:
            headers["Content-Length"] = len(rest)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(rest[:CUT] if fault else rest)
        if fault == "stall":
            remote.closing.wait()

    def handle_one_request(self):
        with suppress(ConnectionError):
            super().handle_one_request()

    def log_message(self, *_):
        pass


@pytest.fixture
def remote(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.remote = Remote(f"http://127.0.0.1:{server.server_port}/tile.fits")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.remote
        server.remote.closing.set()
        server.shutdown()


@pytest.fixture
def target(tmp_path):
    return tmp_path / "tiles" / "tile.fits"


def interrupt(remote, target):
    remote.faults = ["cut"]
    with pytest.raises(InputError, match=r"tile\.fits.*Run again"):
        fetch(remote.url, target, attempts=1)
    assert not target.exists()


def assert_whole(target, body=BODY):
    assert target.read_bytes() == body
    assert list(target.parent.iterdir()) == [target]


def test_a_download_is_checked_and_leaves_nothing_else(remote, target):
    fetch(remote.url, target, sha256=SHA256.upper(), size=len(BODY))
    assert_whole(target)


def test_retries_go_on_where_the_last_stopped(remote, target):
    remote.faults = ["cut", 503, "cut"]
    fetch(remote.url, target)
    assert_whole(target)
    assert remote.starts == [0, CUT - 1, CUT - 1, 2 * CUT - 2]


def test_a_stalled_server_times_out(remote, target):
    remote.faults = ["stall"]
    fetch(remote.url, target, timeout=0.3)
    assert_whole(target)


def test_retries_are_bounded_and_back_off(remote, target, monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    remote.faults = [503] * 9
    with pytest.raises(InputError, match=r"4 attempts.*503"):
        fetch(remote.url, target, wait=2)
    assert pauses == [2, 4, 8]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_later_call_completes_the_file(remote, target, ranges):
    remote.ranges = ranges
    interrupt(remote, target)
    fetch(remote.url, target, attempts=1)
    assert_whole(target)
    assert remote.starts == [0, CUT - 1 if ranges else 0]


def test_a_host_that_names_no_version_is_resumed_from_too(remote, target):
    remote.etag = False
    interrupt(remote, target)
    fetch(remote.url, target, attempts=1)
    assert_whole(target)
    assert remote.starts == [0, CUT - 2**16, 0]


@pytest.mark.parametrize("etag", [True, False])
@pytest.mark.parametrize(
    "body", [BODY[::-1], BODY[:50], 2 * BODY[::-1], b"new" + BODY[3:]], ids=len
)
def test_a_changed_file_is_not_spliced(remote, target, etag, body):
    remote.etag = etag
    interrupt(remote, target)
    remote.body = body
    fetch(remote.url, target, attempts=1)
    assert_whole(target, body)


@pytest.mark.parametrize("held", [BODY, bytes(CUT)], ids=["whole", "corrupt"])
def test_what_a_killed_job_left_is_finished_or_replaced(remote, target, held):
    interrupt(remote, target)
    target.with_suffix(".fits.part").write_bytes(held)
    fetch(remote.url, target, sha256=SHA256)
    assert_whole(target)
    assert remote.starts[1] == len(held) - 1


def test_without_a_length_the_size_or_checksum_is_needed(remote, target):
    remote.length = False
    with pytest.raises(InputError, match="size or sha256"):
        fetch(remote.url, target)
    remote.faults = ["cut"]
    fetch(remote.url, target, size=len(BODY))
    assert_whole(target)


def test_a_gzip_file_is_saved_as_it_is(remote, target):
    remote.headers = {"Content-Encoding": "gzip"}
    fetch(remote.url, target)
    assert_whole(target)


@pytest.mark.parametrize(
    ("faults", "known", "message"),
    [([404], {}, "404"), ([], {"sha256": "0" * 64}, SHA256), ([], {"size": 7}, "300000 bytes")],
)
def test_a_wrong_file_is_refused_at_once(remote, target, faults, known, message):
    remote.faults = faults
    with pytest.raises(InputError, match=rf"{message}.*tile\.fits"):
        fetch(remote.url, target, **known)
    assert len(remote.starts) == 1
    assert not list(target.parent.iterdir())


def test_a_malformed_address_is_refused(target):
    with pytest.raises(InputError, match="Check the address"):
        fetch("tile.fits", target)


def test_a_full_disk_is_named_and_the_download_resumes(remote, target, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(InputError, match=r"tile\.fits: No space.*free space"):
            fetch(remote.url, target)
    assert not target.exists()
    fetch(remote.url, target)
    assert_whole(target)


def test_an_existing_file_is_never_touched(remote, target):
    target.parent.mkdir()
    target.write_bytes(b"mine")
    fetch(remote.url, target)
    with pytest.raises(InputError, match=r"tile\.fits has sha256"):
        fetch(remote.url, target, sha256=SHA256)
    assert_whole(target, b"mine")
    assert not remote.starts


def listed(tmp_path, text):
    (tmp_path / "list.sh").write_bytes(text.encode())
    return read_tile_list(tmp_path / "list.sh")


def test_a_script_is_parsed_not_run(tmp_path):
    host = "http://127.0.0.1:8000"
    lines = [
        "#!/bin/sh",
        f"# don't wget {host}/comment.fits",
        f"touch {tmp_path}/ran",
        f"wget {host}/a_-28.2.fits",
        f'  /usr/bin/wget -c -O ../elsewhere "{host}/b.fits?x=1&y=2" # it\'s big',
        "wget -q \\",
        f"    {host}/../c.fits;",
        f"{host}/d.fits",
        f"wget {host}/d.fits",
    ]
    assert listed(tmp_path, "\r\n".join(lines)) == {
        "a_-28.2.fits": f"{host}/a_-28.2.fits",
        "b.fits": f"{host}/b.fits?x=1&y=2",
        "c.fits": f"{host}/../c.fits",
        "d.fits": f"{host}/d.fits",
    }
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "text",
    [
        *(f"wget http://127.0.0.1/{name}" for name in ("", "..", "..%2Fa", "%2Fa", "-a", ".a")),
        "wget http://127.0.0.1/a/x http://127.0.0.1/b/x",
        "wget 'http://127.0.0.1/a",
        "<html>Not found</html>",
    ],
)
def test_a_bad_script_is_named(tmp_path, text):
    with pytest.raises(InputError, match=r"list\.sh"):
        listed(tmp_path, text)


def test_a_mask_is_named_after_its_catalogue():
    stem = "http://127.0.0.1:8000/KiDS_DR4.1_0.0_-28.2_ugriZYJHKs"
    assert mask_of(f"{stem}_cat.fits") == f"{stem}_msk.fits.gz"
    with pytest.raises(InputError, match=r"tile\.fits"):
        mask_of("tile.fits")


def test_every_real_tile_name_is_accepted(real_data, tmp_path):
    with (real_data / "kids/dr4_tiles.csv").open() as file:
        names = [row["tile_file"] for row in csv.DictReader(file)]
    files = listed(tmp_path, "".join(f"wget http://127.0.0.1/{name}\n" for name in names))
    assert list(files) == names
    assert len(set(map(mask_of, files))) == 1006
