"""`tinkertoe run` at a terminal, with no token that works."""

import os
import signal
import stat
import string
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.runtime.config import load_settings, tidy_token
from bot.runtime.env_file import save_token
from tests.support.gateway import APPLICATION, TOKEN, until

pytestmark = pytest.mark.starts
pty = pytest.importorskip("pty")
PASTE, SAVE, INVITE = "press Enter: ", "[Y/n] ", "Add the bot to a server: https://"
TOKEN_SIGNS = string.ascii_letters + string.digits + "-_."
TERMINAL_NOISE = [
    *("\x1b[200~", "\x1b[201~", "^[[200~", "^[[201~", "\x1b[I", "\x1b[O", "\x1b[2;2~", "\x1bOD"),
    *"\x16\x00\r\t \xa0\u200e\u2060",
]


class Terminal:
    def __init__(self):
        self.ours, self.theirs = pty.openpty()
        os.set_blocking(self.ours, False)
        self.path, self.shown, self._read = os.ttyname(self.theirs), "", 0

    async def up_to(self, text):
        def has_come():
            with suppress(BlockingIOError):
                self.shown += os.read(self.ours, 4096).decode()
            return text in self.shown[self._read :]

        await until(has_come)
        start, self._read = self._read, self.shown.index(text, self._read) + len(text)
        return self.shown[start : self._read]

    async def answer(self, prompt, typed):
        shown = await self.up_to(prompt)
        os.write(self.ours, f"{typed}\n".encode())
        return shown


@pytest.fixture
def terminal():
    yield (terminal := Terminal())
    os.close(terminal.ours)
    os.close(terminal.theirs)
    assert not any(word in terminal.shown for word in (TOKEN, "Traceback", "intent"))


async def test_it_asks_until_a_token_works_and_saves_it(launch, standin, tinkertoe, terminal):
    bot = await launch(DISCORD_TOKEN="").launch(terminal.path)
    assert "Reset Token" in await terminal.answer(PASTE, APPLICATION)
    assert "the application's id" in await terminal.answer(PASTE, "Ab-_" * 8)
    assert "the client secret" in await terminal.answer(PASTE, "two words")
    assert "has a space" in await terminal.answer(PASTE, "an.old.token")
    # Ctrl+V twice, so that this terminal passes one on.
    assert "Discord rejected" in await terminal.answer(PASTE, "\x16\x16")
    assert "right-click" in await terminal.answer(PASTE, f'\x1b[200~ "{TOKEN}" \x1b[201~')
    await terminal.answer(SAVE, "\x1b[I")
    await terminal.up_to(INVITE)
    file = tinkertoe.directory / ".env"
    assert file.read_text() == f"DISCORD_TOKEN={TOKEN}\n"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert await bot.stop() == 0

    await bot.launch(terminal.path)
    assert PASTE not in await terminal.up_to(INVITE)


@pytest.mark.parametrize("answer", ["n", "y"])
async def test_a_saved_token_that_is_rejected_is_asked_for_again(
    launch, standin, tinkertoe, terminal, answer
):
    file, lines = tinkertoe.directory / ".env", "# mine\nDISCORD_TOKEN={}\nMOVE_TIMEOUT=60\n"
    file.write_text(lines.format("an.old.token"))
    await launch(DISCORD_TOKEN="").launch(terminal.path)
    assert "Discord rejected" in await terminal.answer(PASTE, TOKEN)
    await terminal.answer(SAVE, answer)
    await until(lambda: standin.gateway.logins)
    assert file.read_text() == lines.format(TOKEN if answer == "y" else "an.old.token")
    assert (stat.S_IMODE(file.stat().st_mode) == 0o600) == (answer == "y")


async def test_a_token_from_the_environment_is_not_saved_in_vain(launch, tinkertoe, terminal):
    await launch(DISCORD_TOKEN="an.old.token").launch(terminal.path)
    await terminal.answer(PASTE, TOKEN)
    assert "in your environment" in await terminal.up_to(INVITE)
    assert not (tinkertoe.directory / ".env").exists()


async def test_leaving_the_question_stores_nothing(launch, tinkertoe, terminal):
    bot = await launch(DISCORD_TOKEN="").launch(terminal.path)
    await terminal.up_to(PASTE)
    os.write(terminal.ours, b"\x04")
    assert await bot.exit_status() == 2
    await bot.launch(terminal.path)
    await terminal.up_to(PASTE)
    assert await bot.stop(signal.SIGINT) == 1
    assert not (tinkertoe.directory / ".env").exists() and not tinkertoe.data.exists()


@given(
    token=st.from_regex(r"[\w-]{24}\.[\w-]{6}\.[\w-]{38}", fullmatch=True, alphabet=TOKEN_SIGNS),
    pastes=st.integers(1, 3),
    before=st.lists(st.sampled_from(TERMINAL_NOISE), max_size=3).map("".join),
    after=st.lists(st.sampled_from(TERMINAL_NOISE), max_size=3).map("".join),
    label=st.sampled_from(["", "Bot ", "DISCORD_TOKEN=", "export DISCORD_TOKEN="]),
)
def test_a_token_is_found_in_whatever_a_terminal_adds(token, pastes, before, after, label):
    assert tidy_token(before + label + token * pastes + after) == token


OTHER_LINES = ["", "# für später", "#DISCORD_TOKEN=x", "MOVE_TIMEOUT = 60"]
OLD_TOKENS = ["DISCORD_TOKEN=", "export discord_token = 'a.b'"]


@given(
    lines=st.lists(st.sampled_from(OTHER_LINES + OLD_TOKENS), max_size=4),
    end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_saving_keeps_every_other_line(tmp_path, lines, end, encoding):
    (file := tmp_path / ".env").write_bytes(end.join(lines).encode(encoding))
    save_token(file, TOKEN)
    assert load_settings({}, file).token == TOKEN
    kept = [line for line in file.read_text(encoding).splitlines() if line and TOKEN not in line]
    assert kept == [line for line in lines if line and line in OTHER_LINES]
