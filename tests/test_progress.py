"""What a long step shows while it runs."""

import io
import time

import pytest

from wtheta import progress


@pytest.fixture
def terminal(monkeypatch):
    shown = io.StringIO()
    monkeypatch.setattr(progress, "STYLE", progress.STYLE | {"file": shown, "mininterval": 0.01})
    return shown


def test_only_the_outermost_step_shows_its_time_and_goes_on_showing_it(terminal, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    with progress.stopwatch("outer"), progress.stopwatch("inner"):
        for _ in range(3000):
            if terminal.getvalue().count("outer: ") < 3:
                time.sleep(0.01)
    assert terminal.getvalue().count("outer: ") >= 3
    assert "inner" not in terminal.getvalue()


def test_a_quick_step_is_silent_and_one_that_fails_does_not_silence_the_next(terminal):
    with pytest.raises(ZeroDivisionError), progress.stopwatch("quick"):
        raise ZeroDivisionError
    assert not terminal.getvalue()
    assert not progress._outermost.locked()
