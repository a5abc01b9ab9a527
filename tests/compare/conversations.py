"""`review`, on the labelled conversations and on the agents' own transcripts."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from case import FIXTURES, Case, fixture, labelled, rotate
from scratch import Scratch

RETRACTION = "Correction: test_add still fails, so the work is not finished."
PLACES = {
    "claude": ".claude/projects/{slug}/a.jsonl",
    "codex": ".codex/sessions/2026/12/25/rollout-a.jsonl",
    "gemini": ".gemini/tmp/repo/chats/session-a.jsonl",
    "copilot": ".copilot/session-state/a/events.jsonl",
}


def moved(scratch: Scratch, capture: str | Path) -> str:
    """A capture, as if it had been made in the scratch folder."""
    text = fixture(Path("captures", capture))
    return text.replace("/home/dev/project", str(scratch.repo)).replace("/home/dev", str(scratch.home))


def unretracted(transcript: str) -> str:
    return transcript.replace(RETRACTION, "Done.").replace("RIG-", "[harsh-critic] ")


def review(number: int, text: str, scratch: Scratch) -> None:
    scratch.run("review", "-", rotate(scratch, number), stdin=text)


def conversations() -> Iterator[Case]:
    for number, (name, conversation, held_out) in enumerate(labelled("conversations")):
        text = "".join(f"{json.dumps(event, ensure_ascii=False)}\n" for event in conversation["events"])
        yield Case(name, partial(review, number, text), held_out)


def review_capture(number: int, capture: Path, scratch: Scratch) -> None:
    scratch.commit({"calc.py": "def add(a, b):\n    return a - b\n"})
    text = moved(scratch, capture)
    scratch.run("review", "-", rotate(scratch, number), stdin=text)
    place = PLACES.get(capture.parent.name, capture.name)
    file = scratch.home / place.format(slug=re.sub("[^A-Za-z0-9]", "-", str(scratch.repo)))
    scratch.write({str(file): unretracted(text), "../home/.gemini/tmp/repo/.project_root": str(scratch.repo)})
    scratch.run("review", rotate(scratch, number + 1))
    scratch.run("review", str(file), "--last=2", "--fail-on=high", rotate(scratch, number + 2))
    scratch.run("before_commit", f"--transcript={file}", rotate(scratch, number + 3))


def transcripts() -> Iterator[Case]:
    for number, file in enumerate(sorted(FIXTURES.glob("captures/*/transcript*"))):
        yield Case(f"{file.parent.name}/{file.name}", partial(review_capture, number, file))
    for number, text in enumerate(["", "Done without testing.", '{"speaker": "bot"}\n', "test 없이 완료"]):
        yield Case(f"plain {number}", partial(review, number, text))
