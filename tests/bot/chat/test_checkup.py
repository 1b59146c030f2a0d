"""The registered commands, and `doctor --discord`."""

import discord.http
import pytest

from bot.app.wiring import load_extensions
from bot.chat.checkup import check_application
from tests.support.application import GUILD_INSTALL, USER_INSTALL, installing_with
from tests.support.faults import opened
from tests.support.gateway import TOKEN, until
from tests.support.people import User
from tests.support.processes import TINKERTOE

FOREIGN = {"name": "music", "description": "Plays a song"}


@pytest.fixture
def check(standin, monkeypatch):
    monkeypatch.setattr(discord.http.Route, "BASE", f"http://{standin.address}/api/v10")

    async def problems(token=TOKEN, database=None):
        summary, found = await check_application(token, load_extensions(), database)
        return " ".join([*summary.splitlines()[1:], *found])

    return problems


async def test_a_restart_repairs_the_commands_only_if_they_differ(standin, bot, tinkertoe, check):
    await bot.logs("Registered the commands")
    await bot.stop()
    ours = standin.commands
    await bot.start()
    ann = User(standin)

    async def links_its_commands():
        return "</play:" in (await ann.command("help")).text

    await until(links_its_commands)
    await bot.stop()
    async with opened(tinkertoe) as database:
        assert standin.registrations == 1 and await check(database=database) == ""
        standin.commands = ours | {"music": FOREIGN}
        del standin.commands["help"]
        assert "missing: /help; unknown: /music" in await check()
        standin.commands = ours | {"stats": ours["stats"] | {"contexts": [0]}}
        assert "some changed" in await check(database=database)
    await bot.start()
    await until(lambda: standin.commands == ours)
    assert standin.registrations == 2


@pytest.mark.parametrize("install", [GUILD_INSTALL, USER_INSTALL])
async def test_it_registers_what_the_application_allows(standin, launch, check, install):
    standin.application.settings["integration_types_config"] = {install: {}}
    bot = await launch().start()
    await until(lambda: "Registered the commands" in bot.log)
    assert standin.commands["play"]["integration_types"] == [int(install)]
    on_servers = install == GUILD_INSTALL
    assert ("settings" in standin.commands) == ("tick User Install" in bot.log) == on_servers
    assert "registered commands" not in await check()


@pytest.mark.parametrize(
    ("setting", "value", "mend"),
    [
        ("interactions_endpoint_url", "https://example.com", "empty Interactions Endpoint URL"),
        ("privacy_policy_url", None, "fill in Privacy Policy URL"),
        ("bot_require_code_grant", True, "turn off Requires OAuth2 Code Grant"),
        ("integration_types_config", {GUILD_INSTALL: {}}, "tick User Install"),
        ("integration_types_config", {USER_INSTALL: {}}, "tick Guild Install"),
        (
            "integration_types_config",
            {GUILD_INSTALL: installing_with("applications.commands"), USER_INSTALL: {}},
            "add `bot` to the default scopes",
        ),
    ],
)
async def test_each_finding_names_its_mend(standin, check, setting, value, mend):
    assert mend not in await check()
    standin.application.settings[setting] = value
    assert mend in await check()


async def test_a_wrong_token_is_named_but_not_shown(check):
    problems = await check("wrong.token")
    assert "Reset Token" in problems and "wrong.token" not in problems


async def test_the_doctor_only_reads(standin, launch, tinkertoe):
    standin.commands = {"music": FOREIGN}
    doctor = await launch(command=(TINKERTOE, "doctor", "--discord")).launch()
    assert await doctor.exit_status() == 1
    assert "the token is that of Tinkertoe" in doctor.log and "unknown: /music" in doctor.log
    assert not (standin.registrations or standin.gateway.logins or tinkertoe.data.exists())


async def test_a_running_bot_backs_up_by_default(launch):
    bot = launch()
    del bot.settings["BACKUP_HOURS"]  # which the tests otherwise set to 0
    await (await bot.start()).logs("Backed up")
