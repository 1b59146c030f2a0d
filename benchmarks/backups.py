"""The size of a week's daily backups, beside that of plain copies, and whether one restores.

`--data` is a data directory with every board trained. Without it, they are trained first.
"""

import asyncio
import shutil
from pathlib import Path

from benchmarks.common import installation, options, report
from bot.features.operations.backups import Backups
from bot.runtime.clock import DAY, wall_clock
from bot.runtime.config import Settings

TRAINING = {
    "3x3": 20_000,
    "4x4": 300_000,
    "5x5": 200_000,
    "vanishing": 200_000,
    "connect4": 2_000_000,
}


def in_play(tinkertoe):
    return [line for line in tinkertoe("weights").stdout.splitlines() if "(in play)" in line]


def main():
    asked = options(__doc__, data="")
    with installation() as tinkertoe:
        if asked.data:
            tinkertoe.data.mkdir()
            shutil.copy(Path(asked.data, tinkertoe.database.name), tinkertoe.data)
        else:
            for board, games in TRAINING.items():
                tinkertoe("train", "--board", board, "--games", games, "--seed", 1)
        before, settings = in_play(tinkertoe), Settings(tinkertoe.data)
        for day in range(10):
            asyncio.run(Backups(settings).tend(wall_clock() + day * DAY))
        backups = sorted(settings.backup_dir.iterdir())
        report(
            trained_boards=len(before),
            backups=len(backups),
            mb=sum(file.stat().st_size for file in backups) / 1e6,
            mb_as_plain_copies=len(backups) * tinkertoe.database.stat().st_size / 1e6,
        )
        tinkertoe("restore", backups[-1])
        tinkertoe("doctor")
        report(same_weights_in_play_after_a_restore=in_play(tinkertoe) == before)


if __name__ == "__main__":
    main()
