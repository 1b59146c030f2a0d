"""The demo's page in a real browser, used as a person would use it."""

import asyncio
import re
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

CHROMIUM = shutil.which("chromium")
PHONE, PHONE_HEIGHT, DESKTOP = 390, 664, 1280
# Seconds. The page takes a quicker tap at the same place for half of a double tap.
BETWEEN_TAPS = 0.4
LOADED = "Promise.all([...document.images].map(image => image.decode().catch(() => {})))"
BROKEN = "[...document.images].filter(image => !image.naturalWidth).map(image => image.src)"


@asynccontextmanager
async def open_tab(address, width=PHONE, height=PHONE_HEIGHT, scale=1, touch=False):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        page = await browser.new_page(
            viewport={"width": width, "height": height}, device_scale_factor=scale, has_touch=touch
        )
        page.set_default_timeout(120_000)
        tab = Tab(page)
        await tab.visit(address)
        yield tab
        await browser.close()


class Tab:
    """Each gesture waits for the bot's answer, and returns the newest message."""

    def __init__(self, page):
        self.page, self._faults = page, []
        self.messages = page.locator(".message:visible")
        self.composer = page.get_by_role("combobox", name="Command")
        page.on("pageerror", lambda error: self._faults.append(str(error)))
        page.on("console", lambda said: said.type == "error" and self._faults.append(said.text))

    async def visit(self, address):
        await self.page.goto(address)
        return await self.settled()

    async def settled(self):
        await self.page.locator("body[aria-busy=false]").wait_for()
        return await self.newest()

    def message(self, key):
        return self.page.locator(f"#m{key}")

    async def newest(self):
        return self.message((await self.messages.last.get_attribute("id"))[1:])

    async def type(self, command):
        await self.composer.fill(command)
        await self.composer.press("Enter")
        return await self.settled()

    async def press(self, button):
        """A locator, or a label: of the page's own buttons, or else the newest that has it."""
        if isinstance(button, str):
            button = self.button(button)
        await self.reach(button)
        await button.click()
        return await self.settled()

    def button(self, label):
        return self.page.get_by_role("button", name=label, exact=True, include_hidden=True).last

    async def reach(self, control):
        """Waits as long as a person would, and on a phone opens More if the control is there."""
        if await control.is_hidden() and await control.evaluate("c => !!c.closest('nav')"):
            await asyncio.sleep(BETWEEN_TAPS)
            await self.page.locator("#more").click()
        await asyncio.sleep(BETWEEN_TAPS)

    async def pick(self, menu, value):
        """In the page's own menu of boards, or of opponents."""
        await self.reach(self.page.locator(f"#{menu}"))
        await self.page.locator(f"#{menu}").select_option(value)

    async def choose(self, message, value):
        await message.locator("select").select_option(value)
        return await self.settled()

    async def sit(self, name):
        await self.page.get_by_role("radio", name=name).check()

    async def problems(self):
        """What the page could not do or draw."""
        await self.page.evaluate(LOADED)
        notices = await self.page.locator("[role=alert]:visible").all_inner_texts()
        return self._faults + notices + await self.page.evaluate(BROKEN)

    async def photograph(self, message=None, path=None):
        """One message, or the whole window."""
        await self.page.mouse.move(0, 0)
        await self.page.evaluate(f"document.activeElement.blur(); {LOADED}")
        return await (message or self.page).screenshot(path=path)


def free_cells(message):
    """A cell or a column has no word on it."""
    return message.locator("button[name]:enabled").filter(has_not_text=re.compile("[a-z]{2}"))
