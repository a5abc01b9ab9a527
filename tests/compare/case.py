"""What a case is, and what the groups of cases share."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from scratch import Scratch

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
REPORTS = ("json", "text", "sarif", "github")
LISTINGS = ("json", "text")

LOCK = ".requirements-lock.md"
EVIDENCE = ".qa-evidence.json"
CONFIG = ".harsh-critic/config.toml"
LOG = "../home/.drewgent/harsh_critic_log.jsonl"


@dataclass(frozen=True)
class Case:
    name: str
    play: partial[None]
    """Takes a Scratch, and runs commands in it."""
    held_out: bool = False
    """Its name and its output are never shown or stored."""
    turns: tuple[str, ...] = ("new",)
    """The binaries that take turns in the run that is compared with OLD alone."""


Group = Callable[[], Iterator[Case]]


def fixture(name: str | Path) -> str:
    return (FIXTURES / name).read_bytes().decode()


def labelled(folder: str) -> Iterator[tuple[str, dict[str, Any], bool]]:
    """The name and content of each labelled case in a folder, and whether it is held out."""
    for file in sorted((FIXTURES / folder).glob("*.jsonl")):
        for line in file.read_bytes().splitlines():
            content = json.loads(line)
            yield f"{file.stem}/{content['id']}", content, file.stem.startswith("held-out")


def rotate(scratch: Scratch, number: int, formats: tuple[str, ...] = REPORTS) -> str:
    """Picks the git reader and returns a --format, so that successive numbers meet every pair."""
    if number // len(formats) % 2:
        scratch.env["HARSH_CRITIC_GIT"] = "plumbing"
    return f"--format={formats[number % len(formats)]}"
