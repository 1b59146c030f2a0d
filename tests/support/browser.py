"""The demo's page in a real browser, used as a person would use it."""

import re
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

CHROMIUM = shutil.which("chromium")
DESKTOP = 1280
READY = "() => window.simcordPreview?.ready && !window.simcordPreview.pendingAction"


@asynccontextmanager
async def open_tab(address, width=DESKTOP, height=900, scale=1):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        page = await browser.new_page(
            viewport={"width": width, "height": height}, device_scale_factor=scale
        )
        page.set_default_timeout(90_000)
        tab = Tab(page)
        await page.goto(address)
        await tab.settled()
        yield tab
        await browser.close()


class Tab:
    def __init__(self, page):
        self.page, self.errors = page, []
        self.messages = page.locator(".channel-message")
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    async def settled(self):
        await self.page.locator("#preview-app[aria-busy=false]").wait_for()
        while not await self.page.evaluate(READY):
            await self.page.wait_for_timeout(20)

    async def _act(self, gesture):
        """Returns the message that answers it."""
        await self.settled()
        async with self.page.expect_response(_answers_an_action) as answer:
            await gesture()
        receipt = await (await answer.value).json()
        await self.settled()
        assert receipt["settlement"] == "settled", receipt
        assert receipt["acknowledgement"] != "unacknowledged", receipt
        shown = [item["messageId"] for item in receipt["outcomes"] if item.get("messageId")]
        return self.message(shown[-1]) if shown else None

    def message(self, key):
        return self.page.locator(f'.channel-message[data-message-id="{key}"]')

    async def newest(self):
        return self.message(await self.messages.last.get_attribute("data-message-id"))

    async def click(self, button):
        return await self._act(button.click)

    async def sit(self, name):
        await self._act(lambda: self.page.locator("#viewer-picker").select_option(label=name))

    async def command(self, name, **options):
        """Options are picked from the page's suggestions, by their value or their label."""
        page = self.page
        await self.settled()
        await page.locator("#channel-composer-input").fill(f"/{name}")
        await page.locator(f'.command-entry strong:text-is("/{name}")').click()
        for option, value in options.items():
            await page.locator(".command-ghost").click()
            await page.locator(f'.command-suggestion[data-value="{option}"]').click()
            by_value = page.locator(f'.command-suggestion[data-value="{value}"]')
            by_label = page.locator(f'.command-suggestion-label:text-is("{value}")')
            await by_value.or_(by_label).first.click()
        return await self.click(page.locator("#send-message"))

    async def problems(self):
        """What the page could not do or draw."""
        found = await self.page.evaluate("window.simcordPreview.diagnostics")
        return self.errors + [item for item in found if item["severity"] != "info"]

    async def photograph(self, message):
        await self.page.mouse.move(0, 0)
        await self.page.evaluate("document.activeElement.blur()")
        await self.settled()
        return await message.screenshot()


def _answers_an_action(response):
    kind = response.url.endswith("/api/action") and response.request.post_data_json["kind"]
    return kind in ("click", "select", "run_command", "viewer")


def buttons(message):
    return message.locator("button.component-button:enabled")


def free_cells(message):
    """A cell or a column has no word on it."""
    return buttons(message).filter(has_not_text=re.compile("[a-z]"))
