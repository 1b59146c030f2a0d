"""Every interaction gets one answer, no button is a dead end, and the deleted stay deleted."""

from tests.support.monkeys import let_loose


async def test_any_commands_and_any_buttons_between_restarts(tinkertoe, settings):
    tinkertoe.settings["DATABASE_URL"] = settings.database_url
    wanted = {"move", "accept", "rematch", "cancel"}
    pressed = await let_loose(tinkertoe, 150, seed=len(settings.database_url[:1]), wanted=wanted)
    assert wanted <= pressed
