import asyncio

import pytest

from bot.chat.reading import PersonalShare, SharedReading

NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)"
SLOW = f"{NUMBERS} SELECT MAX(i) FROM n"


@pytest.mark.parametrize("flood", ["one person", "one report"])
async def test_a_flood_of_reads_leaves_connections_free(database, flood):
    shared = SharedReading(database)
    if flood == "one person":
        reads = [PersonalShare(shared, "ann").fetch(f"{SLOW} -- {n}") for n in range(20)]
    else:
        reads = [PersonalShare(shared, f"person {n}").fetch(SLOW) for n in range(20)]
    tasks = list(map(asyncio.create_task, reads))
    await asyncio.sleep(0)
    assert await PersonalShare(shared, "ben").fetch("SELECT 1")
    assert sum(task.done() for task in tasks) < 10
    await asyncio.gather(*tasks)
