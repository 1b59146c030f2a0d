"""The long fault runs: `kill -9` under load; and two shards on PostgreSQL, broken in turn."""

import asyncio

from benchmarks.common import installation, options, report
from tests.support.faults import break_shards_in_turn, kill_repeatedly
from tests.support.postgres import Postgres


def main():
    asked = options(__doc__, runs=["kills", "shards"], kills=200, cycles=10, players=50, seed=1)
    if "kills" in asked.runs:
        with installation() as tinkertoe:
            report(
                kills=asked.kills,
                **asyncio.run(kill_repeatedly(tinkertoe, asked.kills, asked.players, asked.seed)),
            )
    if "shards" in asked.runs:
        with (
            Postgres() as postgres,
            installation(DATABASE_URL=postgres.new_database()) as tinkertoe,
        ):
            run = break_shards_in_turn(tinkertoe, postgres, asked.cycles, asked.players, asked.seed)
            report(cycles=asked.cycles, **asyncio.run(run))


if __name__ == "__main__":
    main()
