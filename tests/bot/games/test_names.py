"""People whose names cannot be told apart."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.players.person import THE_BOT, Person, told_apart

ROBIN = Person("10001234", "Robin", "Robin")
LOOKALIKES = ["Robin", "ROBIN", "Rob\u200bin", "R\u043ebin", "Robln", "R0bin", "\U0001d411obin"]


def names(*people):
    return [person.name for person in told_apart(people)]


@pytest.mark.parametrize("name", LOOKALIKES)
def test_a_lookalike_is_told_by_its_account_or_else_both_by_their_ids(name):
    assert names(ROBIN, Person("20005678", name, "Mal")) == ["Robin", f"{name} (Mal)"]
    assert names(ROBIN, Person("20005678", name, name)) == ["Robin (1234)", f"{name} (5678)"]


def test_nobody_passes_for_the_bot_or_goes_without_a_name():
    assert names(THE_BOT, Person("5678", "tinkertoe")) == ["Tinkertoe", "tinkertoe (5678)"]
    assert names(Person("5678", "\u3164", "Mal")) == ["\u3164 (Mal)"]


def test_names_that_differ_are_left_alone():
    assert names(ROBIN, ROBIN, Person("2", "Robyn"), Person("3", "李"), Person("4", "王")) == [
        "Robin", "Robin", "Robyn", "李", "王",
    ]  # fmt: skip


SPELLINGS = st.sampled_from(["Robin", "Mal", "Robin (Mal)", "Robin (1234)", "Tinkertoe", ""])


@given(st.lists(st.tuples(SPELLINGS, SPELLINGS), max_size=6))
def test_no_two_people_end_up_with_one_name(spellings):
    people = [Person(f"{number}001234", *each) for number, each in enumerate(spellings, 1)]
    assert len(set(names(THE_BOT, *people))) == len(people) + 1
