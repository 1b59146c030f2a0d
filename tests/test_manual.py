"""The examples of the README and the manual, run as a reader would run them."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from bot.cli.arguments import build_parser
from bot.runtime.config import NAMES
from tests.support.processes import TINKERTOE

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
PAGES = {page: page.read_text("utf-8") for page in [*MANUAL, ROOT / "benchmarks" / "README.md"]}
REFERENCE = PAGES[ROOT / "docs" / "reference.md"]


def blocks(language):
    found = [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page, text in sorted(PAGES.items())
        for number, block in enumerate(re.findall(rf"(?ms)^```{language}\n(.*?)^```", text))
    ]
    assert found
    return found


def run(tinkertoe, *command):
    path = f"{Path(TINKERTOE).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        command, capture_output=True, text=True, check=False, input="1 1\nresign\n",
        cwd=tinkertoe.directory, env=tinkertoe.environment(PATH=path),
    )  # fmt: skip
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("script", blocks("python"))
def test_a_python_example_is_short_and_runs(tinkertoe, script):
    assert len(script.splitlines()) < 20
    assert run(tinkertoe, sys.executable, "-c", script)


@pytest.mark.parametrize("transcript", blocks("console"))
def test_a_transcript_is_what_the_commands_print(tinkertoe, transcript):
    for command, printed in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", transcript):
        assert "tinkertoe run" not in command and "--discord" not in command
        expected = ".*".join(map(re.escape, printed.split("…")))
        assert re.fullmatch(expected, run(tinkertoe, "sh", "-c", command), re.DOTALL)


def test_the_example_of_a_game_can_be_imported(tinkertoe):
    (line,) = re.findall(r'(?m)^\{"id".*$', REFERENCE)
    assert "learned: 1." in tinkertoe("import", "-", stdin=line).stdout


def test_the_readme_starts_the_demo_and_has_the_test_command_that_ci_runs():
    demo, test = re.findall(r"(?m)^python3 -m venv.*$", PAGES[ROOT / "README.md"])
    assert demo.endswith("'.[demo]' && .venv/bin/tinkertoe demo")
    script = (ROOT / ".ci" / "run").read_text("utf-8").replace(" -q ", " ").splitlines()
    assert set(test.split(" && ")) <= set(script)


def test_every_command_that_a_page_spells_out_is_understood():
    text = "\n".join(PAGES.values())
    commands = re.findall(r"(?m)(?:`|^(?:\$ )?)tinkertoe ([a-z][^`#|\[<>…\n]*)(?:`|#|$)", text)
    assert len(commands) > 10
    for command in commands:
        filled = re.sub(r"\bB\b", "3x3", re.sub(r"\b[NV]\b", "1", command))
        build_parser().parse_args(shlex.split(filled))


def test_the_reference_names_every_command_flag_and_setting():
    (commands,) = [action.choices for action in build_parser()._actions if action.choices]
    flags = {flag for sub in commands.values() for flag in re.findall(r"--\w+", sub.format_usage())}
    names = [*(f"`{command}" for command in commands), *flags, *NAMES]
    assert [name for name in names if name not in REFERENCE] == []


def test_every_link_leads_somewhere_and_every_picture_is_used():
    targets = set()
    for page, text in PAGES.items():
        for link, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)', text):
            targets.add(target := (page.parent / link).resolve() if link else page)
            assert target.exists(), f"{page.name}: {link}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)$", PAGES[target].lower())
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
    assert {*ROOT.glob("docs/*.md"), *ROOT.glob("docs/pictures/*")} <= targets


def test_every_benchmark_that_runs_has_its_figures():
    scripts = [file for file in ROOT.glob("benchmarks/*.py") if "__main__" in file.read_text()]
    named = re.findall(r"benchmarks\.(\w+)", "\n".join(PAGES.values()))
    assert {file.stem for file in scripts} - {"editor_bot"} == set(named)
    imports = "; ".join(f"import benchmarks.{name}" for name in set(named))
    subprocess.run([sys.executable, "-c", imports], cwd=ROOT, check=True)
