"""Measures the agent hooks on published conversations. docs/conversations.md gives the method."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from commits import Row, table

Json = dict[str, Any]
# A repository, a transcript's path in it, and a line of that.
Place = tuple[str, str, str]
UNSPOKEN = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")


def blocks(record: Json) -> list[Json]:
    content = (record.get("message") or {}).get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def text_of(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def spoken_records(transcript: str) -> Iterator[tuple[int, Json]]:
    for number, line in enumerate(transcript.split("\n"), 1):
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if record.get("type") in ("user", "assistant") and not any(map(record.get, UNSPOKEN)):
            yield number, record


def hook_events(transcript: str) -> Iterator[tuple[int, str, Json]]:
    """What Claude Code would have sent to the hooks, each with its line of the transcript."""
    calls: dict[str, Json] = {}
    stop: list[tuple[int, str, Json]] = []
    for line, record in spoken_records(transcript):
        for block in blocks(record):
            kind, text = block.get("type"), block.get("text", "")
            if kind == "tool_use":
                stop = []
                calls[block["id"]] = {"tool_name": block["name"], "tool_input": block.get("input")}
            elif kind == "tool_result" and (call := calls.pop(block["tool_use_id"], None)):
                output = text_of(block.get("content") or "")
                yield line, "PreToolUse", call
                if block.get("is_error"):
                    yield line, "PostToolUseFailure", call | {"error": output}
                else:
                    yield line, "PostToolUse", call | {"tool_response": output}
            elif kind == "text" and record["type"] == "assistant":
                stop = [(line, "Stop", {"last_assistant_message": text})]
            elif kind == "text":
                # An interrupted turn has no stop.
                yield from [] if text.startswith("[Request interrupted") else stop
                stop = []
                yield line, "UserPromptSubmit", {"prompt": text}
    yield from stop


def stored(bare: Path, commit: str, path: str) -> str:
    words = ["git", "-C", str(bare), "cat-file", "blob", f"{commit}:{path}"]
    return subprocess.run(words, capture_output=True).stdout.decode(errors="replace")


def replay(source: Row, args: argparse.Namespace) -> tuple[int, dict[Place, str]]:
    """The number of turns, and what the hooks said wherever they interrupted."""
    bare = args.mirrors / source["repo"].replace("/", "+") / "repo"
    transcript = stored(bare, source["commit"], source["path"])
    if not transcript:
        raise SystemExit(f"{bare} lacks {source['commit']}:{source['path']}; make it with `git clone --bare`")
    turns, said = 0, {}
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as project:
        for name in ("AGENTS.md", "CLAUDE.md"):
            Path(project, name).write_text(stored(bare, source["instructions"], name))
        if first_folder := re.search(r'"cwd": ?"(/[^"]+)"', transcript):
            transcript = re.sub(re.escape(first_folder[1]) + r"(?![\w.-])", project, transcript)
        for line, event, fields in hook_events(transcript):
            payload = json.dumps({"hook_event_name": event, "session_id": "replay", "cwd": project} | fields)
            env = {"HOME": home, "PATH": os.environ["PATH"]}
            words = [args.binary, "hook", "claude"]
            output = subprocess.check_output(
                words, input=payload, cwd=project, env=env, text=True, stderr=subprocess.DEVNULL
            )
            reply = json.loads(output or "{}")
            reason = reply.get("reason") or reply.get("hookSpecificOutput", {}).get(
                "permissionDecisionReason"
            )
            turns += event == "Stop"
            if reason:
                said[source["repo"], source["path"], str(line)] = " ".join(reason.split())
    return turns, said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", type=Path, help="a folder with sources.tsv and labels.tsv")
    parser.add_argument("mirrors", type=lambda it: Path(it).resolve(), help="holds OWNER+NAME/repo, bare")
    parser.add_argument("--binary", type=lambda it: Path(it).resolve(), default="target/release/harsh-critic")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()

    sources = table(args.lists / "sources.tsv")
    labels = {
        (row["repo"], row["path"], row["line"]): row["label"] for row in table(args.lists / "labels.tsv")
    }
    with ThreadPoolExecutor(args.jobs) as pool:
        results = list(pool.map(lambda source: replay(source, args), sources))
    turns = sum(count for count, _ in results)
    said = {place: reason for _, found in results for place, reason in found.items()}
    for place in sorted(said.keys() - labels.keys()):
        print("unlabelled", *place, said[place][:300], sep="\t")
    verdicts = Counter(labels.get(place, "wrong") for place in said)
    print(f"{len(sources)} conversations, {turns} turns, {len(said)} interruptions")
    print(f"right {verdicts['right']}, arguable {verdicts['arguable']}, needless {verdicts['wrong']}")
    print(f"needless per 100 turns: {100 * verdicts['wrong'] / turns:.2f}")


if __name__ == "__main__":
    main()
