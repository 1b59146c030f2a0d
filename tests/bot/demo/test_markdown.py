import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.demo.markdown import to_html
from bot.locales.translator import Translator

PIECES = [*'*_~`[]()#-\\<>&"a', "<@1>", "<t:1:R>", "<b>", "&lt;", "h6>", "[a](http://b)", "-# a"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
def test_a_name_is_shown_as_it_was_typed(name):
    escaped = Translator(markdown=True).name(name)
    assert to_html(f"### {escaped} wins") == f"<h3>{html.escape(name)} wins</h3>\n"


@given(st.lists(st.sampled_from([*PIECES, "\n", "<script>", "![a](b)", "[a](javascript:b)"])))
def test_no_text_makes_an_element_that_runs_or_loads_anything(pieces):
    made = to_html("".join(pieces))
    harmless = "p|br|h[1-5]|small|ul|ol|li|blockquote|pre|code|em|strong|data|a"
    assert not re.search(f'<(?!/?({harmless})\\b)|href="javascript', made)


@pytest.mark.parametrize(
    "tag", ["@1", "@&1", "#1", ":red_v1:1", "t:1", "t:1:R", "/play:1", "/event show:1"]
)
def test_discords_tags_are_left_for_the_page(tag):
    assert to_html(f"-# <{tag}>") == f'<small><data value="{html.escape(tag)}"></data></small>\n'
