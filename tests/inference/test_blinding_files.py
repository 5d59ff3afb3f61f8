from concurrent.futures import ThreadPoolExecutor

import pytest

from wtheta.errors import InputError
from wtheta.io.blinding import VARIABLE, load_key
from wtheta.io.unblinding import record_path, record_unblinding, unblinding_note

SECRET = "0123456789abcdef" * 4


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)
    return tmp_path / "blinding" / "demo.key"


def test_one_private_key_is_made_by_racing_jobs(path):
    with ThreadPoolExecutor(8) as pool:
        (key,) = set(pool.map(load_key, [path] * 16))
    assert path.stat().st_mode & 0o777 == 0o600
    assert load_key(path) == key != load_key(path.with_name("other.key"))
    assert [p for p in path.parent.iterdir() if key.secret in p.read_bytes()] == [path]


def test_a_colleague_can_hold_the_key(path, monkeypatch):
    monkeypatch.setenv(VARIABLE, SECRET)
    key = load_key(path)
    assert all(SECRET not in p.read_text() for p in path.parent.iterdir())
    monkeypatch.delenv(VARIABLE)
    with pytest.raises(InputError, match="Put it back"):
        load_key(path)
    path.write_text(f"{SECRET}\n")
    assert load_key(path) == key


@pytest.mark.parametrize(("secret", "message"), [(SECRET, "not the one"), ("hunter2", "guessed")])
def test_a_wrong_key_is_refused_without_being_shown(path, monkeypatch, secret, message):
    first = load_key(path)
    monkeypatch.setenv(VARIABLE, secret)
    with pytest.raises(InputError, match=message) as error:
        load_key(path)
    assert secret not in str(error.value)
    assert path.read_bytes().strip() == first.secret


def test_changes_are_judged_against_the_first_unblinding(path):
    first = {"seed": 1, "fits": {"prior": (1, 3), "min_scale": 8}}
    later = {"seed": 1, "fits": {"prior": (1, 3), "min_scale": 4}, "extra": True}
    assert unblinding_note(path, first) == {}
    record_unblinding(path, first)
    record_unblinding(path, later)
    assert len(record_path(path).read_text().splitlines()) == 2
    assert unblinding_note(path, first)["changed_after_unblinding"] == []
    assert unblinding_note(path, later)["changed_after_unblinding"] == ["extra", "fits.min_scale"]
    record_path(path).unlink()
    record_unblinding(path, first, code="a", data="b")
    note = unblinding_note(path, first, code="a", data="c")
    assert note["changed_after_unblinding"] == ["the data"]
    record_path(path).write_text("")
    with pytest.raises(InputError, match="damaged"):
        unblinding_note(path, first)
