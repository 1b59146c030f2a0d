import aiohttp
import pytest

from tests.support.gateway import until
from tests.support.postgres import free_port


@pytest.fixture
async def health(tinkertoe):
    """Waits until `/health` has this status."""
    port = tinkertoe.settings["METRICS_PORT"] = free_port()
    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as session:

        async def has(status):
            try:
                async with session.get("/health") as response:
                    return response.status == status
            except aiohttp.ClientConnectorError:  # the bot is still starting
                return False

        yield lambda status: until(lambda: has(status))
