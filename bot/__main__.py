"""The `tinkertoe` command."""

import asyncio
import io
import keyword
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from bot.errors import TinkertoeError, UsageError
from bot.runtime.config import Settings, load_settings
from bot.runtime.disk import provide_cache
from bot.runtime.logs import start_logging


def _run(settings: Settings, arguments: Namespace) -> None:
    """Each command is a function of its name. A keyword, such as `import`, gets an underscore."""
    # Imported only now, since it may load numpy.
    from bot.cli.safeguards import run_command

    name = arguments.command.replace("-", "_")
    if keyword.iskeyword(name):
        name += "_"
    try:
        command = getattr(import_module(arguments.module), name)
        # With a handler of our own, asyncio leaves Ctrl-C to interrupt a read or a long sum.
        signal.signal(signal.SIGINT, lambda *call: signal.default_int_handler(*call))
        asyncio.run(run_command(command, settings, arguments))
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith("bot.features."):
            raise
        raise UsageError(f"this command needs {error.name}, which has been removed") from None


def main(argv: Sequence[str] | None = None) -> int:
    # The arrays are small, so numpy's pool of threads would only cost time and memory.
    # It is read when numpy is loaded, which importing `learner` does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from bot.cli.arguments import build_parser
    from learner import ntuple

    arguments = build_parser().parse_args(argv)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", newline=None)
    try:
        settings = replace(load_settings(wanted=arguments.settings), purpose=arguments.purpose)
        start_logging(settings)
        provide_cache(Path(ntuple.__file__).parent, settings.data_dir)
        _run(settings, arguments)
        sys.stdout.flush()
    except TinkertoeError as error:
        print(f"tinkertoe: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        print("tinkertoe: interrupted", file=sys.stderr)
        return 1
    except BrokenPipeError:
        # The reader has what it wanted, as with `| head`. Python's last flush must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"tinkertoe: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
