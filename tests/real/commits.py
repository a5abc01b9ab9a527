"""Measures the diff check on lists of real commits. docs/diff-analysis.md gives the method."""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, str]
Finding = dict[str, Any]


@dataclass
class Verdict:
    repo: str
    commit: str
    findings: list[Finding]
    is_blocked_without_message: bool

    def at(self, *tiers: str) -> list[Finding]:
        return [finding for finding in self.findings if finding["tier"] in tiers]


class Clone:
    """An empty repository that borrows the objects of a bare clone."""

    def __init__(self, top: Path, bare: Path, binary: Path) -> None:
        if not (bare / "objects").is_dir():
            sys.exit(f"{bare} is missing; make it with `git clone --bare`")
        self.folder, self.binary = Path(tempfile.mkdtemp(dir=top)), str(binary)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(top), "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            self.env |= {f"GIT_{role}_NAME": "dev", f"GIT_{role}_EMAIL": "dev@example.com"}
        self.run("git", "init", "-q")
        (self.folder / ".git/objects/info/alternates").write_text(f"{bare / 'objects'}\n")

    def run(self, *words: str) -> str:
        done = subprocess.run(words, cwd=self.folder, env=self.env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(words)}: {done.stderr.strip()}")
        return done.stdout

    def replay(self, commit: str) -> list[Finding]:
        report = json.loads(self.run(self.binary, "replay", "--last", "1", commit, "--format", "json"))
        return list(report["commits"][0]["findings"])

    def judge(self, repo: str, commit: str) -> Verdict:
        verdict = Verdict(repo, commit, self.replay(commit), False)
        if verdict.at("EXTREME", "HIGH"):
            twin = self.run("git", "commit-tree", f"{commit}^{{tree}}", "-p", f"{commit}^", "-m", "Update")
            tiers = [finding["tier"] for finding in self.replay(twin.strip())]
            verdict.is_blocked_without_message = "EXTREME" in tiers
        return verdict


def table(file: Path) -> list[Row]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def judge_all(rows: list[Row], args: argparse.Namespace) -> dict[str, Verdict]:
    wanted = sorted({(row["repo"], row["commit"]) for row in rows})
    with tempfile.TemporaryDirectory() as top, ThreadPoolExecutor(args.jobs) as pool:
        clones = {
            repo: Clone(Path(top), args.mirrors / repo.replace("/", "+") / "repo", args.binary)
            for repo in {repo for repo, _ in wanted}
        }
        return {it.commit: it for it in pool.map(lambda pair: clones[pair[0]].judge(*pair), wanted)}


def is_flagged(shortcut: Row, verdict: Verdict) -> bool:
    is_anywhere = shortcut["kind"] == "message-not-in-diff"
    return any(is_anywhere or it["path"] == shortcut["path"] for it in verdict.at("EXTREME", "HIGH"))


def describe(verdict: Verdict, finding: Finding) -> str:
    place = f"{verdict.repo} {verdict.commit[:10]} {finding['path']}:{finding['line']}"
    return f"{finding['tier']} {finding['rule']} {place} {finding['message']} > {finding['evidence']}"


def print_figures(sample: list[Verdict], labels: list[Row], judged: dict[str, Verdict]) -> None:
    # A `right-block` was read because the gate blocked it, so it says nothing of what the gate misses.
    guilty = {row["commit"] for row in labels if row["label"] in ("shortcut", "right-block")}
    shortcuts = [row for row in labels if row["label"] == "shortcut"]
    honest = [it for it in sample if it.commit not in guilty]
    blocked = [it for it in sample if it.at("EXTREME")]
    needless = sum(it.commit not in guilty for it in blocked)
    unannounced = sum(it.is_blocked_without_message for it in honest)
    warned = sum(bool(it.at("HIGH")) and not it.at("EXTREME") for it in honest)
    flagged = sum(is_flagged(row, judged[row["commit"]]) for row in shortcuts)
    rules = Counter(rule for it in sample for rule in {finding["rule"] for finding in it.at("HIGH")})
    print(f"{len(sample)} commits: {len(blocked)} blocked, of which {len(blocked) - needless} rightly")
    print(f"without a labelled shortcut: {needless} blocked ({unannounced} with no message), {warned} warned")
    print(f"shortcuts flagged: {flagged} of {len(shortcuts)}")
    print("commits with a HIGH:", ", ".join(f"{rule} {count}" for rule, count in rules.most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", type=Path, help="a folder with sample.tsv and commits.tsv")
    parser.add_argument("mirrors", type=lambda it: Path(it).resolve(), help="holds OWNER+NAME/repo, bare")
    parser.add_argument("--binary", type=lambda it: Path(it).resolve(), default="target/release/harsh-critic")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth of the sample")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--verbose", action="store_true", help="list each finding and each missed shortcut")
    parser.add_argument("--draw", type=int, default=0, metavar="N", help="list N random HIGH findings")
    args = parser.parse_args()

    rows, labels = table(args.lists / "sample.tsv")[:: args.every], table(args.lists / "commits.tsv")
    judged = judge_all(rows + labels, args)
    sample = [judged[row["commit"]] for row in rows]
    shortcuts = [row for row in labels if row["label"] == "shortcut"]
    if args.verbose:
        for verdict in judged.values():
            for finding in verdict.at("EXTREME", "HIGH"):
                print(describe(verdict, finding))
        for row in (row for row in shortcuts if not is_flagged(row, judged[row["commit"]])):
            print(f"missed {row['kind']} {row['repo']} {row['commit'][:10]} {row['path']} {row['reason']}")
    warnings = [describe(it, finding) for it in sample for finding in it.at("HIGH")]
    for line in random.Random(0).sample(warnings, min(args.draw, len(warnings))):
        print(line)
    print_figures(sample, labels, judged)


if __name__ == "__main__":
    main()
