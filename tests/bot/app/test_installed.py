"""The installed command, in processes that start from nothing, as a host's do."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.demos import DemoProcess, visit
from tests.support.gateway import TOKEN
from tests.support.people import User
from tests.support.processes import TINKERTOE

pytestmark = pytest.mark.starts
DEPLOY = Path(__file__).parents[3] / "deploy"
UNIT = (DEPLOY / "tinkertoe.service").read_text()
EXPORTED = f'\ufeffexport DISCORD_TOKEN="{TOKEN}"  # mine\r\nexport DATA_DIR=./elsewhere\r\n'


async def test_run_play_and_demo_work_and_warn_of_nothing(launch, standin, tinkertoe):
    tinkertoe.settings["PYTHONUTF8"] = "1"  # with a variable of Python's own, none is forked
    bot = await launch().start()
    ann = User(standin)
    assert not (await ann.play_out()).free and (await ann.command("winrate")).files
    assert await bot.stop() == 0
    played = await tinkertoe.call("play", "--first", "me", stdin="1 1\nresign\n")
    assert len(await tinkertoe.exported()) == 2
    async with DemoProcess(tinkertoe, ["--no-browser"]) as demo, visit(demo.address) as visitor:
        assert visitor.messages
    assert not re.search("(?i)warning|error", bot.log + played.stderr + demo.log)


async def test_the_service_reads_any_env_file_and_systemd_reads_none(launch, tinkertoe, tmp_path):
    assert not re.search("(?m)^EnvironmentFile", UNIT)
    (name,) = re.findall("(?m)^LoadCredential=(.*):/etc/tinkertoe.env$", UNIT)
    (credentials := tmp_path / "credentials").mkdir()
    (credentials / name).write_text(EXPORTED, "utf-8")
    bot = await launch(DISCORD_TOKEN="", CREDENTIALS_DIRECTORY=credentials).start()
    assert str(tinkertoe.database) in bot.log


def test_roots_command_has_the_services_settings_and_data(tinkertoe, tmp_path):
    (tmp_path / "tinkertoe.env").write_text(EXPORTED + "export MOVE_TIMEOUT=soon\n", "utf-8")
    script = (DEPLOY / "tinkertoe").read_text().replace("/opt/tinkertoe/bin/tinkertoe", TINKERTOE)
    script = script.replace("/var/lib/tinkertoe", str(tinkertoe.data))
    command = [shutil.which("sh"), "-c", script.replace("/etc", str(tmp_path)), "sh", "leaderboard"]
    result = subprocess.run(command, capture_output=True, text=True, env={}, check=False)
    assert "MOVE_TIMEOUT must be a number" in result.stderr and TOKEN not in result.stderr
