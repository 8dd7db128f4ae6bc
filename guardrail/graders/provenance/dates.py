"""Read as-of dates."""

from datetime import date, datetime


def days_of(text: str) -> tuple[date, date] | None:
    """The first and last day that an as-of value can mean, or None if it is no date."""
    try:
        day = datetime.fromisoformat(text).date()
    except ValueError:
        return None
    return day, day
