import pytest

from groundwire.figures import Moment, from_unix

DAY = Moment(2026, 5, 7)


@pytest.mark.parametrize(
    ("claim", "is_borne_out"),
    [
        (Moment(2026, 5), True),
        (Moment(None, 5, 7), True),
        (Moment(2026, quarter=2), True),
        (Moment(1405, 2, 17, calendar="jalali"), True),
        (Moment(None, 2, 17, calendar="jalali"), True),
        (Moment(1447, 11, 20, calendar="hijri"), True),
        (Moment(2026, 7, 5), False),
        (Moment(2026, quarter=3), False),
        (Moment(1405, 2, 18, calendar="jalali"), False),
        (Moment(hour=0, minute=0), False),
    ],
)
def test_a_day_bears_out_claims_in_any_calendar(claim, is_borne_out):
    assert DAY.within(claim) is is_borne_out


def test_a_month_does_not_bear_out_a_day():
    assert not Moment(2026, 5).within(DAY)


def test_a_month_overlaps_two_of_another_calendar():
    assert [moment.month for moment in Moment(1405, 2, calendar="jalali").in_calendar("gregorian")] == [4, 5]


@pytest.mark.parametrize("moment", [Moment(2026, 2, 31), Moment(1500, 1, 1), Moment(None, 5, 7)])
def test_what_cannot_be_converted_has_no_counterpart(moment):
    assert moment.in_calendar("hijri") == ()


def test_unix_time_in_any_resolution():
    assert from_unix(1772712000) == from_unix(1772712000123) == Moment(2026, 3, 5, 12, 0, 0)
    assert from_unix(1_772_712) is None
