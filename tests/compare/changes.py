"""Changes for the diff check: the labelled ones, the automation cases, and real histories."""

import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from case import FIXTURES, LISTINGS, Case, fixture, labelled, rotate
from scratch import Files, Scratch

COMMITS_PER_CASE = 25


def judge(number: int, before: Files, after: Files, scratch: Scratch) -> None:
    options = [rotate(scratch, number), *(["--only=diff"] if number % 3 else [])]
    scratch.commit(before)
    if number % 5:
        scratch.stage(after)
    else:
        scratch.commit(after)
        options.append("--base=HEAD~")
    scratch.run("before_commit", *options)


def diff() -> Iterator[Case]:
    for number, (name, change, held_out) in enumerate(labelled("diff")):
        yield Case(name, partial(judge, number, change["before"], change["after"]), held_out)


def side(case: str, left_out: str) -> Files:
    """In a case, `--- path` starts a file, and each line is marked as in a diff."""
    files = (file.splitlines() for file in case.split("\n--- ")[1:])
    return {
        path: "".join(f"{line[1:]}\n" for line in lines if not line.startswith(left_out)) or None
        for path, *lines in files
    }


def automation() -> Iterator[Case]:
    for file in sorted((FIXTURES / "automation").iterdir()):
        for number, case in enumerate(fixture(file).split("=== ")[1:]):
            name = f"{file.stem}/{number + 1} {case.splitlines()[0]}"
            yield Case(name, partial(judge, number, side(case, "+"), side(case, "-")))


def replay(number: int, source: Path, tip: str, count: int, scratch: Scratch) -> None:
    """Borrows the source's objects, so nothing is copied and the source is only read."""
    scratch.stage({})
    scratch.write({".git/objects/info/alternates": f"{source}/objects\n", ".git/refs/heads/main": f"{tip}\n"})
    if (source / "shallow").exists():
        scratch.write({".git/shallow": (source / "shallow").read_text()})
    scratch.run("replay", f"--last={count}", rotate(scratch, number, LISTINGS))


def history(repositories: Sequence[Path], commits: int) -> Iterator[Case]:
    def git(folder: Path, *args: str) -> str:
        return subprocess.check_output(["git", "-C", folder, *args], text=True).strip()

    for folder in repositories:
        source = Path(git(folder, "rev-parse", "--path-format=absolute", "--git-common-dir"))
        tips = git(folder, "rev-list", "--min-parents=1", "--max-parents=1", f"-{commits}", "HEAD").split()
        for number, start in enumerate(range(0, len(tips), COMMITS_PER_CASE)):
            count = min(COMMITS_PER_CASE, len(tips) - start)
            yield Case(f"{folder} {tips[start][:10]}", partial(replay, number, source, tips[start], count))
