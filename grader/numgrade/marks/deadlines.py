"""Dates as people type them, times as downloads give them, and the days between the two."""

import datetime as dt
import itertools
import math
import os
import re
import unicodedata
from functools import cache

_LAST_MINUTE = dt.time(23, 59)


def local_zone() -> str:
    """The name of this machine's time zone."""
    from tzlocal import get_localzone_name

    return os.environ.get("TZ") or get_localzone_name() or "UTC"


@cache
def zone_named(name: str) -> dt.tzinfo:
    """Raises ValueError for a name that is no time zone's."""
    from dateutil.tz import gettz

    if not (zone := gettz(name)):
        raise ValueError(f"{name} is no time zone. Give a name such as America/New_York")
    return zone


@cache
def iso_deadline(typed: str) -> str:
    """A typed date, with its time if it has one, in ISO 8601. Raises ValueError unless it has one reading."""
    from dateutil.parser import parse

    text = re.sub("[年月]", "-", unicodedata.normalize("NFKC", typed).strip()).replace("日", " ")
    # Whatever the text leaves out or leaves open makes two of these readings differ.
    defaults = dt.datetime(2000, 1, 1, 0), dt.datetime(2004, 3, 3, 1)
    orders = [False] if re.match(r"\d{4}", text) else [False, True]
    try:
        readings = [
            parse(text, default=default, dayfirst=day_first, yearfirst=year_first, tzinfos=_offset_only)
            for default, day_first, year_first in itertools.product(defaults, orders, orders)
        ]
    except (ValueError, OverflowError):
        raise ValueError(f"{typed} is no date. Write 2026-03-01, or 2026-03-01T17:00") from None
    if len({reading.date() for reading in readings}) > 1:
        raise ValueError(f"{typed} can be read as more than one date. Write it like 2026-03-01")
    has_time = len({reading.hour for reading in readings}) == 1
    return readings[0].isoformat(timespec="minutes") if has_time else readings[0].date().isoformat()


def _offset_only(name: str | None, offset: int | None) -> dt.tzinfo | None:
    """An abbreviation such as CST stands for several zones."""
    if name and offset is None:
        raise ValueError(name)
    return None if offset is None else dt.timezone(dt.timedelta(seconds=offset))


def deadline_in(typed: str, zone: dt.tzinfo) -> dt.datetime:
    """The last minute that is on time. A date alone lasts until midnight."""
    text = iso_deadline(typed)
    deadline = dt.datetime.fromisoformat(text if "T" in text else f"{text}T{_LAST_MINUTE}")
    return deadline.astimezone(zone) if deadline.tzinfo else deadline.replace(tzinfo=zone)


def instant(time: str, zone: dt.tzinfo) -> dt.datetime | None:
    """When work came: ISO 8601, in `zone` unless an offset or a zone's name follows. None if that is unknown."""
    clock, name = re.findall(r"(.*?)(?: ([A-Za-z/_]{3,}))?$", time.strip())[0]
    try:
        moment = dt.datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", clock))
        if moment.tzinfo:
            return moment
        # The name tells the two halves of the hour apart that comes twice in autumn.
        here = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
        fitting = next((local for local in here if name in ("", local.tzname())), None)
        return fitting or moment.replace(tzinfo=zone_named(name))
    except ValueError:
        return None


def days_late(time: dt.datetime, deadline: dt.datetime) -> int:
    """Each day begun after the deadline's minute. Days follow its zone's clock, so one may have 23 hours."""
    if time.timestamp() < deadline.replace(second=0, microsecond=0).timestamp() + 60:
        return 0
    handed_in = time.astimezone(deadline.tzinfo).replace(tzinfo=None, second=0, microsecond=0)
    return max(1, math.ceil((handed_in - deadline.replace(tzinfo=None)) / dt.timedelta(days=1)))


def penalty(once: float, daily: float, days: int, score: float, max_score: float) -> float:
    """The points lost. `once` and `daily` are percentages of `max_score`."""
    share = (once + days * daily) / 100 if days else 0
    return round(min(score, share * max_score), 6)
