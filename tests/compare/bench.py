"""Plays one case with both binaries, at the same path, and says how the two records differ."""

import difflib
import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from case import FIXTURES, Case
from scratch import Scratch, link_tools


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Bench:
    folder: Path
    cache: Path | None

    def compare(self, case: Case) -> list[str] | None:
        """The lines of a diff, which are withheld for a held-out case, or None if there is no difference."""
        old, new = self._remembered(case), self._play(case, case.turns)
        if old == new:
            return None
        if case.held_out:
            return []
        return list(difflib.unified_diff(_lines(old), _lines(new), n=2, lineterm=""))[2:]

    def _remembered(self, case: Case) -> str:
        if not self.cache:
            return self._play(case, ["old"])
        file = self.cache / _key(case)
        if not file.exists():
            unfinished = file.with_suffix(".part")
            unfinished.write_bytes(zlib.compress(self._play(case, ["old"]).encode(), 1))
            unfinished.replace(file)
        return zlib.decompress(file.read_bytes()).decode()

    def _play(self, case: Case, turns: Sequence[str]) -> str:
        top = self.folder / _key(case)
        scratch = Scratch(top, self.folder / "tools", [self.folder / binary for binary in turns])
        try:
            case.play(scratch)
            record = scratch.record()
        except subprocess.TimeoutExpired:
            record = f"{scratch.record()}{' and '.join(turns)}: the next command did not end\n"
        finally:
            shutil.rmtree(top)
        return digest(record) if case.held_out else record


def _key(case: Case) -> str:
    return digest(case.name, case.play.func.__module__, case.play.func.__name__, case.play.args)


def _lines(record: str) -> list[str]:
    """Long lines of JSON are cut at their fields, so that a diff shows only the field."""
    cut = (re.split(r'(?<=,)(?="\w+":)', line) if len(line) > 160 else [line] for line in record.split("\n"))
    return [part for parts in cut for part in parts]


@contextmanager
def prepared(old: Path, new: Path, parent: Path, cache: Path | None) -> Iterator[Bench]:
    """Ids hash paths, so the folder's name is fixed, and a second run waits for the first."""
    home = parent.resolve() / f"harsh-critic-compare-{os.getuid()}"
    home.mkdir(mode=0o700, exist_ok=True)
    if home.is_symlink() or home.stat().st_uid != os.getuid():
        raise SystemExit(f"{home} is not yours; name another place with --scratch")
    os.umask(0o022)
    with open(home / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        folder = home / "run"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            link_tools(folder / "tools")
            # Copies, so that a build may replace the originals meanwhile.
            shutil.copy(old, folder / "old")
            shutil.copy(new, folder / "new")
            if cache:
                cache = cache.resolve() / _circumstances(folder)
                cache.mkdir(parents=True, exist_ok=True)
            yield Bench(folder, cache)
        finally:
            shutil.rmtree(folder)


def _circumstances(folder: Path) -> str:
    """All that OLD's records depend on, apart from the case."""
    files = [folder / "old", folder / "tools/git", *sorted(Path(__file__).parent.glob("*.py"))]
    files += sorted(file for file in FIXTURES.rglob("*") if file.is_file())
    return digest(folder, [hashlib.sha256(file.read_bytes()).digest() for file in files])
