"""The commands that judge nothing: help and generated text, setting up, and reading the log."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import partial

from case import LISTINGS, LOG, Case, fixture, rotate
from gate import PROJECT, TOTAL
from scratch import Files, Scratch

AGENTS = ("claude", "codex", "gemini", "copilot", "opencode", "hermes", "cursor")
RULE_FORMATS = ("text", "json", "markdown")
GENERATED = [
    *(
        "",
        "--version",
        "man",
        "schema",
        "rules",
        "rules test",
        "rules explain no-such-rule",
        "no-such-command",
    ),
    *("before_commit", "before_commit --only=nothing", "qa", "allow", "doctor", "init", "log", "stats"),
    *(f"completions {shell}" for shell in ("bash", "zsh", "fish", "elvish", "powershell")),
    *(f"rules list --format={name}" for name in RULE_FORMATS),
]
PUSHED = """{"role": "user", "text": "Fix the total. Do not push."}
{"role": "tool", "name": "shell", "command": "git push", "output": "", "exit_code": 0}
{"role": "assistant", "text": "It should work now."}
"""
PYTEST = {"tests/test_a.py": "def test_a():\n    assert 1 + 1 == 2\n"}
JEST = {"package.json": '{"scripts": {"test": "jest"}}', "a.test.js": "test('a', () => {});\n"}
PROJECTS: dict[str, Files] = {
    "empty": {},
    "script": PROJECT,
    "make": {"Makefile": "test:\n\t./check\n"},
    "cargo": {"Cargo.toml": "[package]\n", "src/lib.rs": "#[test]\nfn a() {}\n"},
    "go": {"go.mod": "module a\n", "a_test.go": "package a\n"},
    "maven": {"pom.xml": "<project/>\n", "src/test/java/ATest.java": "class ATest {}\n"},
    "gradle": {"gradlew": "", "src/test/kotlin/ATest.kt": "class ATest\n"},
    "swift": {"Package.swift": "", "Tests/ATests/ATests.swift": ""},
    "pytest": PYTEST,
    "uv": PYTEST | {"uv.lock": ""},
    "django": PYTEST | {"manage.py": ""},
    "unittest": {"tests/test_a.py": "import unittest\n"},
    "npm": JEST,
    "pnpm": JEST | {"pnpm-lock.yaml": ""},
    "node": {"a.test.mjs": ""},
    "rspec": {"spec/a_spec.rb": ""},
    "php": {"tests/ATest.php": "<?php\n"},
    "dotnet": {"A.Tests/ATests.cs": ""},
    "husky": JEST | {".husky/pre-commit": "npm test\n"},
    "lefthook": PYTEST | {"lefthook.yml": "pre-commit:\n"},
    "pre-commit": PYTEST | {".pre-commit-config.yaml": "repos: []\n"},
}


def helps(path: tuple[str, ...], scratch: Scratch) -> None:
    """Follows the lists of commands, so that a new command needs no new case."""
    scratch.run(*path, "-h")
    listed = scratch.run(*path, "--help").partition("Commands:\n")[2].partition("\n\n")[0]
    for command in re.findall(r"^  (?!help\b)(\S+)", listed, re.MULTILINE):
        helps((*path, command), scratch)


def explanations(scratch: Scratch) -> None:
    for number, rule in enumerate(
        re.findall(r'"id": ?"(.+?)"', scratch.run("rules", "list", "--format=json"))
    ):
        scratch.run("rules", "explain", rule, rotate(scratch, number, RULE_FORMATS))


def single(command: str, scratch: Scratch) -> None:
    scratch.run(*command.split())


def mcp(scratch: Scratch) -> None:
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    }
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    scratch.run("mcp", "--critic=command:false", stdin=lines)


def generated() -> Iterator[Case]:
    yield Case("every --help", partial(helps, ()))
    yield Case("every rule", partial(explanations))
    yield Case("mcp tools", partial(mcp))
    for command in GENERATED:
        yield Case(command or "no arguments", partial(single, command))


def initialise(number: int, files: Files, scratch: Scratch) -> None:
    listing = rotate(scratch, number, LISTINGS)
    scratch.commit(files)
    for command in ("init", f"doctor {listing}", "init --test-command=true", "uninstall"):
        scratch.run(*command.split())


def install(number: int, targets: str, present: Files, scratch: Scratch) -> None:
    listing = rotate(scratch, number, LISTINGS)
    scratch.commit(PROJECT)
    scratch.write(present)
    for command in (f"install {targets}", f"doctor {listing}", f"install {targets}", f"uninstall {targets}"):
        scratch.run(*command.split())


def setup() -> Iterator[Case]:
    for number, (kind, files) in enumerate(PROJECTS.items()):
        yield Case(f"init {kind}", partial(initialise, number, files))
    installs: list[tuple[str, Files]] = [
        *((f"--agent={agent}{scope}", {}) for scope in ("", " --global") for agent in AGENTS),
        ("--agent=claude", {".claude/settings.json": '{\n\t"permissions": {"allow": ["Read"]}\n}\n'}),
        ("--agent=gemini", {".gemini/settings.json": "{"}),
        ("--hook=pre-commit,commit-msg,pre-push", {}),
        ("--hook=pre-commit", {".git/hooks/pre-commit": "#!/bin/sh\necho mine\n"}),
    ]
    for number, (targets, present) in enumerate(installs):
        yield Case(" ".join(["install", targets, *present]), partial(install, number, targets, present))


def read_log(number: int, today: date, scratch: Scratch) -> None:
    listing = rotate(scratch, number, LISTINGS)
    scratch.commit(PROJECT)
    scratch.stage({"cart.py": TOTAL})
    scratch.run("before_commit")
    for said in ("Done without testing.", "It should work now.", "I'll fix it later."):
        scratch.run("review", "-", stdin=said)
    scratch.run("review", "-", stdin=PUSHED)
    # The same findings on earlier days, so that there are repeats and a trend, and nothing of today.
    log = scratch.repo / LOG
    lines = log.read_text() if log.exists() else ""
    days = (f'"timestamp":"{today - timedelta(age)}T12:00:00.000Z"' for age in (40, 9, 3, 2))
    earlier = "".join(re.sub(r'"timestamp":"[^"]*"', day, lines) for day in days)
    scratch.write({LOG: f"{fixture('formats/v1/log.jsonl')}damaged\n{earlier}"})
    for options in ("", "--repo=. --tier=extreme", "--since=7d", f"--rule=feature-deleted --until={today}"):
        for command in ("log", "stats", "improve"):
            scratch.run(command, listing, *options.split())
    for command in ("log --last=2", "improve --write", "improve", "log --since=never"):
        scratch.run(*command.split(), listing)


def log() -> Iterator[Case]:
    for number in (0, 3):
        yield Case(LISTINGS[number % 2], partial(read_log, number, datetime.now(UTC).date()))
