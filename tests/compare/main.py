"""Runs two builds of harsh-critic on the same scratch repositories, and shows where they differ.

Exit codes, both streams, the index and every file written (but git's objects) are compared byte for byte.
Only the present time, durations and the evidence's checksum are masked. Formats and git readers rotate
over the cases. The group `alternate` lets the binaries take turns within one story. Of held-out cases,
only counts are shown.

Exit status: 0 no difference, 1 a difference, 2 wrong usage.

Example:
  tests/compare/run released/harsh-critic target/debug/harsh-critic --cache target/compare --every 5
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import changes
from bench import digest, prepared
from case import Case
from groups import GROUPS

SHOWN_CASES = 3
SHOWN_LINES = 30
SHOWN_COLUMNS = 240


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def quickest_folder() -> str:
    """Memory if programs may run from it, because the binaries sync each file that they write."""
    memory = "/dev/shm"
    if os.access(memory, os.W_OK):
        about = os.statvfs(memory)
        if not about.f_flag & os.ST_NOEXEC and about.f_bavail * about.f_frsize > 2**31:
            return memory
    return tempfile.gettempdir()


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/compare/run", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    names = [*GROUPS, "history"]
    add = parser.add_argument
    add("old", metavar="OLD", type=Path, help="the binary that is taken to be right")
    add("new", metavar="NEW", type=Path, help="the binary in question")
    add("--only", metavar="GROUP", action="append", choices=names, help=f"any of: {', '.join(names)}")
    add("--verbose", action="store_true", help="show every difference, and all of it")
    add(
        "--history", metavar="REPO", action="append", type=Path, default=[], help="replay this repository too"
    )
    add("--commits", metavar="N", type=positive, default=100, help="commits of each history (default: 100)")
    add("--cache", metavar="DIR", type=Path, help="keep OLD's results here, so that a rerun runs only NEW")
    add("--every", metavar="N", type=positive, default=1, help="take one case in N, always the same ones")
    add("--jobs", metavar="N", type=positive, default=2, help="cases at a time (default: 2)")
    add("--scratch", metavar="DIR", type=Path, default=quickest_folder(), help="work below this folder")
    args = parser.parse_args()
    for binary in (args.old, args.new):
        if not (binary.is_file() and os.access(binary, os.X_OK)):
            parser.error(f"{binary} is not a program")
    if "history" in (args.only or []) and not args.history:
        parser.error("the group `history` needs --history REPO")
    return args


def sample(cases: Sequence[Case], every: int) -> list[Case]:
    """Chosen by a hash, because a fixed stride would keep meeting the same format."""
    chosen = set(sorted((case.name for case in cases), key=digest)[::every])
    return [case for case in cases if case.name in chosen]


def report(group: str, cases: Sequence[Case], diffs: Iterable[list[str] | None], verbose: bool) -> int:
    """Prints a group's differences as they come, and returns their number."""
    started, shown, withheld = time.monotonic(), 0, 0
    for case, diff in zip(cases, diffs, strict=True):
        if diff is None:
            continue
        if case.held_out:
            withheld += 1
            continue
        shown += 1
        if not verbose:
            rest = [f"({len(diff) - SHOWN_LINES} more lines)"] if len(diff) > SHOWN_LINES else []
            diff = [line[:SHOWN_COLUMNS] for line in diff[:SHOWN_LINES]] + rest
        if verbose or shown <= SHOWN_CASES:
            print(f"--- OLD {group}: {case.name}", f"+++ NEW {group}: {case.name}", *diff, "", sep="\n")
    summary = (
        f"{group:<14}{len(cases):>5} cases{shown + withheld:>6} differ{time.monotonic() - started:>7.1f} s"
    )
    held_out = sum(case.held_out for case in cases)
    print(summary + (f"  (held out: {withheld} of {held_out} differ)" if held_out else ""), flush=True)
    return shown + withheld


def main() -> int:
    args = arguments()
    groups = dict(GROUPS)
    if args.history:
        groups["history"] = partial(changes.history, args.history, args.commits)
    differences = 0
    with (
        prepared(args.old, args.new, args.scratch, args.cache) as bench,
        ProcessPoolExecutor(args.jobs) as pool,
    ):
        for name in dict.fromkeys(args.only or groups):
            cases = sample(list(groups[name]()), args.every)
            diffs = pool.map(bench.compare, cases, chunksize=1 + len(cases) // 200)
            differences += report(name, cases, diffs, args.verbose)
    print(f"Cases that differ: {differences}" if differences else "No differences.")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
