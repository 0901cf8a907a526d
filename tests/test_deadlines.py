"""Typed dates, time zones and late days."""

import pytest

from numgrade.marks.deadlines import days_late, deadline_in, instant, iso_deadline, zone_named

NEW_YORK = zone_named("America/New_York")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2026-03-04", "2026-03-04"),
        ("2026/3/4", "2026-03-04"),
        ("２０２６－０３－０４", "2026-03-04"),
        ("2026年3月4日 17:00", "2026-03-04T17:00"),
        ("18.03.2026", "2026-03-18"),
        ("3/18/2026 5:00 PM", "2026-03-18T17:00"),
        ("03/03/2026", "2026-03-03"),
        ("4 March 2026", "2026-03-04"),
        ("2026-03-04T17:00:00+08:00", "2026-03-04T17:00+08:00"),
        ("2026-03-04 17:00 UTC", "2026-03-04T17:00+00:00"),
    ],
)
def test_a_date_with_one_reading_is_understood(typed, meant):
    assert iso_deadline(typed) == meant


@pytest.mark.parametrize(
    "typed",
    ["03/04/2026", "18.03.26", "March 4", "2026-03", "17:00", "46099", "soon", "2026-03-04 17:00 CST"],
)
def test_any_other_date_is_refused(typed):
    with pytest.raises(ValueError, match="2026-03-01"):
        iso_deadline(typed)


@pytest.mark.parametrize(
    ("time", "deadline", "days"),
    [
        ("2026-03-02T01:30:00+00:00", "2026-03-01", 0),  # 20:30 in New York.
        ("2026-03-01T17:00:59", "2026-03-01T17:00", 0),
        ("2026-03-01T17:01:00", "2026-03-01T17:00", 1),
        ("2026-03-02T23:59:59", "2026-03-01", 1),
        ("2026-03-09T00:30:00", "2026-03-07", 2),  # The 8th has 23 hours.
        ("2026-11-01T23:30:00", "2026-10-31", 1),  # The 1st has 25.
        ("2026-07-01 23:30:00.000000 EDT", "2026-07-01", 0),
        ("2026-03-02 05:30:00.000000 CET", "2026-03-01", 0),
        ("2026-03-02 05:30:00.000000 UTC", "2026-03-01", 1),
        ("2026-03-02 12:30:00.000000 +08", "2026-03-01", 0),
    ],
)
def test_days_late(time, deadline, days):
    assert days_late(instant(time, NEW_YORK), deadline_in(deadline, NEW_YORK)) == days


@pytest.mark.parametrize("time", ["", "2026-03-01 09:00:00 IST"])
def test_a_time_in_an_unknown_zone_is_not_known(time):
    assert instant(time, NEW_YORK) is None
