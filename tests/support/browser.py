"""The demo's page in a real browser, used as a person would use it."""

import re
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

CHROMIUM = shutil.which("chromium")
PHONE, DESKTOP = 390, 1280
LOADED = "Promise.all([...document.images].map(image => image.decode().catch(() => {})))"
BROKEN = "[...document.images].filter(image => !image.naturalWidth).map(image => image.src)"


@asynccontextmanager
async def open_tab(address, width=PHONE, height=844, scale=1):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        page = await browser.new_page(
            viewport={"width": width, "height": height}, device_scale_factor=scale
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
            button = self.page.get_by_role("button", name=button, exact=True).last
        await button.click()
        return await self.settled()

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
