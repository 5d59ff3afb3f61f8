import json

import pytest
from astropy.table import Table
from hypothesis import given
from hypothesis import strategies as st

from wtheta.checks.mocks import check_recovery, check_validated
from wtheta.verdict import STATUSES, Check, Verdict

PAIRS = [("a", "a"), ("b", "b"), ("a", "b")]
CHECKS = st.builds(
    Check,
    st.text(),
    st.sampled_from([None, *STATUSES]),
    st.just("Mend it."),
    st.sampled_from([(), ("a",), ("b",), ("a", "b")]),
)


@given(st.lists(CHECKS))
def test_the_worst_check_decides_and_survives_a_file(checks):
    verdict, statuses = Verdict(checks, PAIRS), {check.status for check in checks}
    assert (verdict.status == "fail") == ("fail" in statuses)
    assert verdict.passed == (statuses - {None} == {"pass"})
    assert ("Mend it." in str(verdict)) == bool(statuses & {"fail", "inconclusive"})
    assert Verdict.unpacked(json.loads(json.dumps(verdict.packed))).lines == verdict.lines


def test_a_sample_takes_its_cross_correlations_with_it_but_not_the_reverse():
    fine = [Check("Fine.", "pass", "", (name,)) for name in "ab"]
    for samples, failed in ((("a",), ["a", "a × b"]), (("a", "b"), ["a × b"])):
        verdict = Verdict([*fine, Check("Bad.", "fail", "", samples)], PAIRS)
        assert verdict.groups["fail"] == failed
        assert verdict.of("b").passed


def recovery(left, error):
    row = {"bias": "x", "recovery": "default", "first": "a", "biased_sigma": 3, "mocks": 30}
    return Table([row | {"recovered_sigma": left, "recovered_sigma_err": error}])


@pytest.mark.parametrize(
    ("left", "error", "status"),
    [
        (0.35, 0.1, "pass"),
        (0.55, 0.1, "inconclusive"),
        (1, 0.1, "fail"),
        (2.65, 1.85, "inconclusive"),
        (0.1, 0.5, "inconclusive"),
        (9, 1.85, "fail"),
    ],
)
def test_a_large_error_never_passes(left, error, status):
    assert check_recovery("it", recovery(left, error)).status == status


def test_a_fitted_sample_must_be_validated():
    checks = check_validated(recovery(0.1, 0.1), ["a", "b"], 1)
    assert [check.status for check in checks] == ["pass", "inconclusive"]
