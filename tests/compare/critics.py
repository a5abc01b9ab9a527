"""`duck` and `duet`, with scripted models whose prompts are compared too."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial

from case import CONFIG, FIXTURES, LISTINGS, Case, fixture, rotate
from scratch import Scratch

MODEL = """#!/bin/sh
cd "${0%/*}"; n=1; while [ -e prompt$n ]; do n=$((n+1)); done; cat >prompt$n
cat reply$n 2>/dev/null || cat last
"""
CART = "def total(items):\n    return sum(items)\n"
DUCK = ("duck", "--goal=Total the cart")


def reply(*items: str, score: int | None = None, draft: str | None = None) -> str:
    """Each item is a severity, a space and a finding."""
    found = [item.split(" ", 1) for item in items]
    product = {
        "role": "counter_drafter" if draft else "critic",
        "candidate_id": "stale",
        "counter_draft": draft,
        "score_of_candidate": score and {"value": score, "rationale": "because"},
        "critique_items": [
            {"id": f"c{number}", "severity": severity, "finding": finding, "suggested_fix": "mend it"}
            for number, (severity, finding) in enumerate(found)
        ],
    }
    return json.dumps(product)


# The critic's replies, and the options of each call. ID stands for the first issue of the call before.
DUCKS = {
    "passes": ([reply()], ["", "--staged"]),
    "notes": ([reply("minor no tax", "nit rename")], ["--depth=deep", "src/cart.py"]),
    "converges": ([reply("major a", "moderate b"), reply("major c"), reply()], ["", "--fixed=ID=done", ""]),
    "recurs": ([reply("blocker src/cart.py:2 No tax.")], ["", "", "", "", "--restart"]),
    "rejected": ([reply("major no tax")], ["", "--reject=ID=later", "--packet"]),
    "unusable": (["I cannot.", "{"], ["", "--fallback=command:false"]),
    "by hand": (
        [reply("major no tax")],
        ["--packet", "--reply=../critic/last", "--skip=trivial", "--plan=Add"],
    ),
}
# The critic's replies, the verifier's, and the options.
DUETS = {
    "agrees": ([reply("moderate long", score=99), reply("nit comma", score=97)], reply(score=95), "--cap=4"),
    "capped": ([reply("major long", score=50)], reply(score=95), "--cap=2"),
    "unverified": ([reply(score=99)], reply("major no rain", score=40), "--threshold=80"),
    "unusable": (["I cannot."], reply(score=95), "--document=spec.md"),
}


def scripted(scratch: Scratch, role: str, replies: Sequence[str]) -> str:
    """The option for a model that gives these replies in order, and repeats the last."""
    scratch.write({f"../{role}/reply{number}": text for number, text in enumerate(replies, 1)})
    scratch.write({f"../{role}/last": replies[-1], f"../{role}/model": MODEL})
    return f"--{role}=command:{scratch.top}/{role}/model"


def project(scratch: Scratch) -> None:
    scratch.commit(
        {"src/cart.py": "def total(items):\n    return 0\n", CONFIG: '[review]\nrequired = ["src/"]\n'}
    )
    scratch.stage({"src/cart.py": CART})


def duck(number: int, replies: list[str], calls: list[str], scratch: Scratch) -> None:
    listing, critic, said = rotate(scratch, number, LISTINGS), scripted(scratch, "critic", replies), ""
    project(scratch)
    for call, options in enumerate(calls):
        if "--reply" not in options:
            scratch.stage({"src/cart.py": CART + "total([])\n" * call})
        issue = re.search(r"\b[0-9a-f]{8}\b", said)
        said = scratch.run(*DUCK, critic, listing, *options.replace("ID", issue[0] if issue else "").split())
    scratch.run("before_commit", "--only=review", listing)


def duet(number: int, critiques: list[str], verdict: str, option: str, scratch: Scratch) -> None:
    scratch.write({"spec.md": "Write a haiku about rain."})
    drafts = [reply(score=score, draft=f"haiku worth {score}") for score in (80, 96)]
    cast = {"author": drafts, "critic": critiques, "verifier": [verdict]}
    command = ["duet", "--spec=spec.md", option, *(scripted(scratch, *role) for role in cast.items())]
    scratch.run(*command, rotate(scratch, number, LISTINGS))
    scratch.run(*command, "--resume", rotate(scratch, number + 1, LISTINGS))


def stored(scratch: Scratch) -> None:
    project(scratch)
    state = FIXTURES / "critic/state-v1"
    scratch.write(
        {f".git/harsh-critic/{file.relative_to(state)}": fixture(file) for file in state.rglob("*.json")}
    )
    scratch.run(*DUCK, "--packet")
    scratch.run("before_commit", "--only=review")
    cast = ("--author=command:./author", "--critic=command:./critic")
    scratch.run("duet", "--spec=-", *cast, "--resume", stdin="A haiku.")


def critics() -> Iterator[Case]:
    for place, (name, (replies, calls)) in enumerate(DUCKS.items()):
        for number in (2 * place, 2 * place + 1):
            yield Case(f"duck {name} {LISTINGS[number % 2]}", partial(duck, number, replies, calls))
    for number, (name, script) in enumerate(DUETS.items()):
        yield Case(f"duet {name}", partial(duet, number, *script))
    yield Case("stored", partial(stored))
