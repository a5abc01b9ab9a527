"""`qa`, `allow` and the gate: runner recordings, locks, evidence, and stories of several commands."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from case import CONFIG, EVIDENCE, FIXTURES, LOCK, LOG, Case, fixture, rotate
from scratch import Scratch

TOTAL = "def total(prices):\n    return sum(price for price in prices if price > 0)\n"
REFUND = (
    "\n\ndef refund(order, card):\n    card.credit(order.amount)\n"
    "    order.state = 'refunded'\n    return order\n"
)
ROUNDING = "\n\ndef rounded(amount):\n    return round(amount, 2)\n"
PASSING = "echo 'TAP version 13'; echo 'ok 1 - test_total'; echo 'ok 2 - test_refund'; echo 1..2\n"
FAILING = PASSING.replace("ok 2", "not ok 2") + "exit 1\n"
PROJECT = {"cart.py": TOTAL + REFUND, ".gitignore": f"{EVIDENCE}\n", "run_tests.sh": PASSING}
QA = ("qa", "--", "sh", "run_tests.sh")
RECORDED_TESTS = "adds,test_adds,cart adds,testAdds,TestAdds,ships,test_ships,refunds,test_refunds".split(",")


def recording(number: int, file: Path, scratch: Scratch) -> None:
    report = rotate(scratch, number)
    scratch.commit(PROJECT)
    scratch.stage({LOCK: "".join(f"- [x] [MUST] Do {test} (verify: {test})\n" for test in RECORDED_TESTS)})
    if file.suffix == ".xml":
        scratch.write({"../recording": fixture(file)})
        scratch.run("qa", "--report=junit.xml", "--", "cp", "../recording", "junit.xml")
    else:
        command, status, output = fixture(file).split("\n", 2)
        program, *args = command.split()[1:]
        # Every other stand-in exits with 0, so that only its output can tell of a failure.
        script = f"#!/bin/sh\ncat ../recording\n{status if number % 2 else ''}\n"
        program = re.sub(r"\W", "-", Path(program).name)
        scratch.write({"../recording": output, f"../bin/{program}": script})
        scratch.run("qa", "--", program, *args)
    scratch.run("before_commit", report)


def runners() -> Iterator[Case]:
    for number, file in enumerate(sorted((FIXTURES / "runners").iterdir())):
        yield Case(file.name, partial(recording, number, file))


def reading(number: int, file: Path, scratch: Scratch) -> None:
    path = LOCK if file.parent.name == "locks" else EVIDENCE
    scratch.commit(PROJECT)
    scratch.stage({"cart.py": TOTAL + REFUND + ROUNDING})
    scratch.write({path: fixture(file)})
    scratch.run("before_commit", rotate(scratch, number))
    scratch.write({path: "".join(fixture(file).splitlines(keepends=True)[:-3])})
    scratch.run("before_commit", rotate(scratch, number + 1))


def files() -> Iterator[Case]:
    for number, file in enumerate(sorted(FIXTURES.glob("files/*/*"))):
        yield Case(f"{file.parent.name}/{file.name}", partial(reading, number, file))


def allow_all(scratch: Scratch) -> None:
    ids = re.findall(r'"id": ?"(\w+)"', scratch.run("before_commit", "--format=json"))
    scratch.run("allow", *ids, "--reason=Agreed in review")


def waiving(report: str, scratch: Scratch) -> None:
    scratch.commit(PROJECT)
    scratch.stage({"cart.py": TOTAL})
    scratch.run("install")
    scratch.execute("git", "commit", "-qm", "Drop refunds")
    scratch.run(*QA)
    allow_all(scratch)
    scratch.run("before_commit", report)
    scratch.run("before_commit", "--no-new-waivers", report)
    scratch.execute("git", "commit", "-qm", "Drop refunds")
    scratch.run("before_commit", "--base=HEAD~", report)
    scratch.run("allow", "00000000", "--reason=Unknown")
    scratch.run("allow", "--prune")


def testing(report: str, scratch: Scratch) -> None:
    scratch.commit(PROJECT)
    fewer = PASSING.replace("test_refund", "test_refund # SKIP")
    for script in (FAILING, PASSING, fewer, "true\n", f"echo >>cart.py; {PASSING}"):
        scratch.stage({"run_tests.sh": script})
        scratch.run("qa")
        scratch.run("before_commit", report)
    scratch.stage({"run_tests.sh": PASSING, "cart.py": TOTAL + REFUND})
    scratch.run(*QA)
    scratch.stage({"cart.py": TOTAL + REFUND + ROUNDING})
    scratch.run("before_commit", report)
    scratch.run(*QA)
    scratch.execute("sed", "-i", "s/test_total/test_other/", EVIDENCE)
    scratch.run("before_commit", report)


def requiring(report: str, scratch: Scratch) -> None:
    item = "- [ ] [MUST] Round totals (verify: test_rounding)\n"
    scratch.commit(PROJECT | {LOCK: item})
    scratch.run(*QA)
    scratch.run("before_commit", "--wip", report)
    for lock in (item, item.replace("[ ]", "[x]"), item.replace("MUST", "SHOULD"), "# Nothing\n", None):
        scratch.stage({LOCK: lock})
        scratch.run("before_commit", report)
    allow_all(scratch)
    scratch.run("before_commit", report)


def loosening(report: str, scratch: Scratch) -> None:
    strict = fixture("formats/v1/config.toml")
    scratch.commit(
        PROJECT | {CONFIG: strict, ".harsh-critic/rules/own.toml": fixture("formats/v1/rules.toml")}
    )
    scratch.stage({"auth/login.py": "# Done without testing.\n"})
    scratch.run("rules", "test")
    for config in (strict, strict.replace("true", "false"), "", "version = 99\n", "fail_one = 1\n", "["):
        scratch.stage({CONFIG: config})
        scratch.run("before_commit", report)


def pushing(report: str, scratch: Scratch) -> None:
    scratch.commit(PROJECT)
    scratch.git("update-ref", "refs/remotes/origin/main", "HEAD")
    scratch.commit({"cart.py": TOTAL})
    scratch.git("checkout", "-qb", "side")
    scratch.write({"../message": "Done without testing. All tests pass.\n"})
    scratch.run("commit_msg", "../message", report)
    tip, base = (
        (scratch.git_dir / "refs" / ref).read_text() for ref in ("heads/side", "remotes/origin/main")
    )
    scratch.run("before_push", report, stdin=f"refs/heads/side {tip.strip()} refs/heads/main {base}")
    scratch.env["CI"] = "true"
    scratch.run("before_commit", report)
    scratch.env |= {"GITHUB_ACTIONS": "true", "GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": "../summary"}
    scratch.run("before_commit", report)


def stored(report: str, scratch: Scratch) -> None:
    def old(name: str) -> str:
        return fixture(f"formats/v1/{name}")

    scratch.commit(PROJECT | {CONFIG: old("config.toml"), ".harsh-critic/rules/own.toml": old("rules.toml")})
    waiver = old("waiver.toml").split('"')[1]
    scratch.stage({f".harsh-critic/waivers/{waiver}.toml": old("waiver.toml"), "cart.py": TOTAL})
    scratch.write({LOG: old("log.jsonl"), EVIDENCE: old("evidence.json")})
    scratch.write({f".git/harsh-critic/{name}": old(name) for name in ("requirements.json", "findings.json")})
    scratch.run("allow", "a8683cc4", "--reason=Remembered")
    scratch.run("before_commit", report)
    scratch.write({".git/harsh-critic/findings.json": "{"})
    scratch.run("before_commit", report)


STORIES = (waiving, testing, requiring, loosening, pushing, stored)


def tell(story: int, number: int, scratch: Scratch) -> None:
    STORIES[story](rotate(scratch, number), scratch)


def gate() -> Iterator[Case]:
    for place, story in enumerate(STORIES):
        # Each format once, and each reader twice.
        for number in (0, 5, 6, 3):
            yield Case(f"{story.__name__} {number}", partial(tell, place, number))
