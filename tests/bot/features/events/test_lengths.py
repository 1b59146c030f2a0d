import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.errors import RefusedError
from bot.features.events.lengths import LONGEST, SHORTEST, parse_length
from bot.runtime.clock import DAY, HOUR, MINUTE

UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}


@given(st.lists(st.tuples(st.integers(4, 200), st.sampled_from([*UNITS])), max_size=3), st.data())
def test_a_length_is_the_sum_of_its_parts_if_that_is_in_range(parts, data):
    gap = data.draw(st.sampled_from(["", " ", "  "]))
    text = gap + gap.join(f"{count}{gap}{unit}" for count, unit in parts)
    length = sum(count * UNITS[unit] for count, unit in parts)
    if SHORTEST <= length <= LONGEST:
        assert parse_length(text) == parse_length(text.upper()) == length
    else:
        with pytest.raises(RefusedError, match="event_length"):
            parse_length(text)


@given(st.text("0123456789.,-+ \n\0emMhdwsy٣²"))
def test_any_text_is_a_length_in_range_or_is_refused(text):
    try:
        length = parse_length(text)
    except RefusedError:
        return
    assert SHORTEST <= length <= LONGEST and "-" not in text


@pytest.mark.parametrize(
    ("length", "spellings"),
    [
        (MINUTE, ["1m", "1 min", "1 Minute"]),
        (90 * MINUTE, ["90M", "90 mins", "1.5h", "1,5 Std.", "1h30", "1H30M", "1 heure 30"]),
        (36 * HOUR, ["1 day 12 hours", "1 day, 12 hrs", "1 día y 12 horas", "1d12"]),
        (2 * DAY, ["2 días", "2 dias", "2 jours", "2j", "2 Tage"]),
        (14 * DAY, ["2 weeks", "2 semanas", "2 Wochen"]),
        (30 * DAY, ["1 month", "1M", "1 mês", "1 mois", "1 Monat"]),
    ],
)
def test_lengths_as_people_write_them(length, spellings):
    assert set(map(parse_length, spellings)) == {length}


def test_what_is_no_length():
    long = "9" * 60 + "m", "1day " * 12 + "!", "1m" * 33
    for text in "", "7", "30s", "0m", "-2h", "1m30", "4 months", "91d", "1e3m", *long:
        with pytest.raises(RefusedError, match="event_length"):
            parse_length(text)
