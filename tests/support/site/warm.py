"""What the process in `forks` does once, so that no command has to."""

import gc
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import bot.app.server
import bot.cli.arguments  # noqa: F401
from bot.app.wiring import load_extensions
from bot.locales.translator import LANGUAGES, Translator

load_extensions()
for language in LANGUAGES:
    Translator(language)("error.unexpected")
gc.freeze()
