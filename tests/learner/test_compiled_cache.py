"""Compiled code is kept on disk for as long as the source that it came from."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import learner

KERNEL = """
from learner.compiler import kernel
from learner.ntuple.part import part

@kernel
def whole():
    return part()
"""
HELPER = "from learner.compiler import helper\n@helper\ndef part():\n    return {}"
CALL = "from learner.whole import whole; print(whole(), len(whole.stats.cache_hits))"


def test_a_kernel_follows_a_helper_in_another_file(tmp_path):
    def answer_and_hits(value):
        (copy / "ntuple" / "part.py").write_text(HELPER.format(value))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", CALL]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    only_sources = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(Path(learner.__file__).parent, tmp_path / "learner", ignore=only_sources)
    (copy / "whole.py").write_text(KERNEL)
    assert [answer_and_hits(value) for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
