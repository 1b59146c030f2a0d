"""The connection fails, and the bot comes back by itself. `/health` tells the truth meanwhile."""

import shutil
import ssl
import subprocess

import discord.http
import pytest

from bot.chat.checkup import logged_in
from bot.chat.gateway import RESUME_TRIES
from bot.errors import TinkertoeError
from bot.runtime.retrying import Backoff
from tests.support.gateway import NO_HELLO, TOKEN, until
from tests.support.people import User, duel
from tests.support.postgres import free_port
from tests.support.processes import Bot
from tests.support.standin import GUILD, OTHER_GUILD, StandIn

REMOVED = "SELECT id FROM servers WHERE removed_at > 0"

pytestmark = pytest.mark.starts


async def test_a_request_that_is_given_up_during_a_global_limit_stops_no_other(
    health, launch, standin, tinkertoe
):
    hasty = {"bot.chat.faults.LONGEST_REQUEST": 0.5, "bot.games.deadlines.MINUTE": 100}
    await launch(constants=hasty).start()
    board = await duel(User(standin, "Ann"), User(standin), [0, 1])
    standin.expire_tokens()
    standin.fail("/channels/", 429, retry_after=2, is_global=True)
    await tinkertoe.run_down_clocks()
    await until(lambda: "Ann ran out of time" in board.text)
    assert standin.refusals["global"] == 1
    await health(200)


async def test_a_long_global_limit_shows_in_health_and_clicks_are_still_answered(
    health, bot, standin, tinkertoe
):
    await duel(User(standin), User(standin), [0, 1])
    await health(200)
    standin.expire_tokens()
    standin.fail("/channels/", 429, retry_after=600, is_global=True)
    await tinkertoe.run_down_clocks()
    await health(503)
    assert not (await User(standin).play_out()).free


@pytest.mark.parametrize(
    ("resumable", "failures"),
    [(True, []), (False, []), (True, [503, NO_HELLO]), (True, [NO_HELLO, 502, NO_HELLO])],
)
async def test_games_go_on_after_the_gateway_drops(health, bot, standin, resumable, failures):
    ann, gateway = User(standin), standin.gateway
    board = await ann.command("play", first="me")
    gateway.failures += failures
    await gateway.drop(resumable)
    await until(lambda: gateway.is_up(0))
    assert len(gateway.logins) == (1 if resumable and len(failures) < RESUME_TRIES else 2)
    await ann.click(board, 4)
    assert len(board.free) == 7
    await health(200)


async def test_health_is_bad_for_as_long_as_the_gateway_fails(health, bot, standin):
    gateway = standin.gateway
    await health(200)
    gateway.failures += [503] * 1000
    await gateway.drop(resumable=True)
    await until(lambda: gateway.handshakes > 3)
    await health(503)
    gateway.failures.clear()
    await health(200)


async def test_a_shard_whose_first_handshakes_fail_knows_which_it_is(launch, standin, tinkertoe):
    standin.shards = standin.login_concurrency = 2
    bot = await launch().start()
    for guild in (GUILD, OTHER_GUILD):
        assert (await User(standin, guild=guild).command("play")).cells
    await bot.kill()

    tinkertoe.query("DELETE FROM shared_facts WHERE name LIKE 'login %'")
    standin.gateway.failures += [503, NO_HELLO]
    standin.gateway.guilds.clear()
    await launch(SHARD_COUNT=2, SHARD_IDS="1").start()
    assert await until(lambda: tinkertoe.query(REMOVED)) == [(OTHER_GUILD,)]


@pytest.mark.parametrize("connected", [True, False])
async def test_removal_from_a_server_starts_its_countdown(bot, standin, tinkertoe, connected):
    for guild in (GUILD, OTHER_GUILD):
        await User(standin, guild=guild).command("play")
    if connected:
        await standin.gateway.remove_from(GUILD)
    else:
        standin.gateway.guilds.remove(GUILD)
        await standin.gateway.drop(resumable=False)
    assert await until(lambda: tinkertoe.query(REMOVED)) == [(GUILD,)]


async def test_a_bot_that_starts_before_the_network_waits_for_it(health, tinkertoe):
    standin = StandIn(port=free_port())
    standin.fail("/users/@me", 503)
    standin.fail("/gateway/bot", 503)
    bot = Bot(standin, tinkertoe, constants={"bot.app.server.RECONNECTING": Backoff(0.01, 1)})
    try:
        await bot.launch()
        await bot.logs("cannot reach Discord")
        await health(503)
        async with standin:
            await health(200)
            assert (await User(standin).command("play")).cells
    finally:
        await bot.kill()
    assert "Traceback" not in bot.log and "Unclosed" not in bot.log


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make a certificate")
async def test_a_certificate_that_cannot_be_verified_names_the_remedy(tmp_path, monkeypatch):
    pem = tmp_path / "server.pem"
    making = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost"
    subprocess.run([*making.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    (tls := ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)).load_cert_chain(pem)
    async with StandIn(tls=tls) as standin:
        monkeypatch.setattr(discord.http.Route, "BASE", f"https://{standin.address}/api/v10")
        with pytest.raises(TinkertoeError, match="Install Certificates"):
            async with logged_in(TOKEN):
                pass
