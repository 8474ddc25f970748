import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
NEWS = ROOT / "corpora/news"


@pytest.fixture(scope="session")
def news():
    return NEWS


@pytest.fixture(scope="session")
def cli():
    """Runs the command line, and returns its JSON report, or its rows for `classify`."""
    program = os.environ.get("CRAWLSIEVE", ROOT / "target/debug/crawlsieve")

    def run(command, *words):
        options = [] if command == "classify" else ["--format", "json"]
        out = subprocess.run(
            [program, command, *words, *options], capture_output=True, text=True, check=False
        ).stdout
        return (
            [row.split("\t") for row in out.splitlines()]
            if command == "classify"
            else json.loads(out)
        )

    return run
