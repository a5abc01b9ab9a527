"""A folder with an empty HOME and a cleared environment, which records all that commands do in it."""

import itertools
import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import masks
import repository

PROGRAM = "harsh-critic"
# The only other programs on PATH, so that no agent and no real test runner can be started.
TOOLS = "git sh basename cat chmod cp dirname env grep ln ls mkdir mktemp mv rm sed tr uname".split()
SECONDS_PER_COMMAND = 600

Files = Mapping[str, str | None]
"""Each path with its text, or with None to delete it."""


def link_tools(folder: Path) -> None:
    folder.mkdir()
    for tool in TOOLS:
        (folder / tool).symlink_to(shutil.which(tool) or f"/bin/{tool}")


class Scratch:
    def __init__(self, top: Path, tools: Path, binaries: Sequence[Path]) -> None:
        """The binaries take turns, one command each."""
        self.top, self.home, self.repo = top, top / "home", top / "repo"
        self.git_dir = self.repo / ".git"
        for folder in (top, self.home, self.repo, top / "bin", top / "tmp"):
            folder.mkdir()
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{top / 'bin'}:{tools}",
            "TMPDIR": str(top / "tmp"),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(top),
        }
        for role in ("GIT_AUTHOR", "GIT_COMMITTER"):
            self.env |= {f"{role}_NAME": "dev", f"{role}_EMAIL": "dev@example.com"}
            self.env[f"{role}_DATE"] = repository.DATE
        self._binaries = itertools.cycle(binaries)
        self._started = time.time()
        self._tracked: dict[str, str] = {}
        self._head: str | None = None
        self._index = b""
        self._seen: dict[str, tuple[int, bytes]] = {}
        self._is_seen = False
        self._record: list[str] = []

    def write(self, files: Files) -> None:
        """Paths start at the work tree. A text that starts with #! is made executable outside it."""
        for path, text in files.items():
            file = Path(os.path.normpath(self.repo / path))
            if not file.is_relative_to(self.top):
                raise ValueError(f"{path} is outside the scratch folder")
            if text is None:
                file.unlink(missing_ok=True)
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())
            if text.startswith("#!") and path.startswith(("../", ".git/")):
                file.chmod(0o755)
        self._is_seen = False

    def stage(self, files: Files) -> None:
        """Like `commit`, this is for setting up: it knows nothing of what git itself has done."""
        if not self.git_dir.exists():
            repository.create(self.git_dir)
        self.write(files)
        self._tracked = {path: text for path, text in {**self._tracked, **files}.items() if text is not None}
        repository.stage(self.git_dir, self._tracked)
        self._index = (self.git_dir / "index").read_bytes()

    def commit(self, files: Files) -> None:
        self.stage(files)
        self._head = repository.commit(self.git_dir, self._tracked, self._head)

    def run(self, *args: str, stdin: str = "") -> str:
        """Runs the binary whose turn it is, and returns its standard output."""
        return self.execute(PROGRAM, *args, stdin=stdin)

    def execute(self, *command: str, stdin: str = "") -> str:
        """Runs a command that may start the binary, as `git commit` does."""
        # Hooks name the binary's real path, so each binary must be at the same one.
        (self.top / "bin" / PROGRAM).unlink(missing_ok=True)
        (self.top / "bin" / PROGRAM).hardlink_to(next(self._binaries))
        if not self._is_seen:
            self._seen, self._is_seen = dict(self._files(str(self.top))), True
        done = self._start(command, stdin)
        self._record.append(f"$ {shlex.join(command)}\nexit {done.returncode}\n")
        self._note("stdout", done.stdout)
        self._note("stderr", done.stderr)
        self._note_changes()
        return done.stdout.decode(errors="replace")

    def git(self, *args: str) -> None:
        """A step of setting up, which takes no turn and must succeed."""
        self._start(("git", *args), "").check_returncode()
        self._is_seen = False

    def record(self) -> str:
        return masks.masked("".join(self._record), self._started, time.time())

    def _start(self, command: Sequence[str], stdin: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            command,
            cwd=self.repo,
            env=self.env,
            input=stdin.encode(),
            capture_output=True,
            timeout=SECONDS_PER_COMMAND,
        )

    def _note(self, title: str, content: bytes) -> None:
        ending = "" if not content or content.endswith(b"\n") else "\n(no newline)\n"
        self._record.append(f"[{title}]\n{content.decode(errors='backslashreplace')}{ending}")

    def _note_changes(self) -> None:
        before, self._seen = self._seen, dict(self._files(str(self.top)))
        for path in sorted(before.keys() - self._seen.keys()):
            self._note(f"removed {path}", b"")
        for path, (mode, content) in sorted(self._seen.items()):
            if path.endswith(".jsonl") and path in before and content.startswith(before[path][1]):
                if before[path] != (mode, content):
                    self._note(f"appended to {path} {mode:o}", content[len(before[path][1]) :])
            elif before.get(path) != (mode, content):
                self._note(f"wrote {path} {mode:o}", content)
        index = self.git_dir / "index"
        if index.exists() and (content := index.read_bytes()) != self._index:
            self._index = content
            self._note("index", self._start(("git", "ls-files", "--stage"), "").stdout)

    def _files(self, folder: str) -> Iterator[tuple[str, tuple[int, bytes]]]:
        """The mode and content of all below a folder. The index holds times, so it is listed instead."""
        for entry in list(os.scandir(folder)):
            path = entry.path[len(str(self.top)) + 1 :]
            if path in ("bin", "repo/.git/objects", "repo/.git/index"):
                continue
            mode = entry.stat(follow_symlinks=False).st_mode
            if entry.is_symlink():
                yield path, (mode, os.fsencode(os.readlink(entry)))
            elif entry.is_dir():
                yield path, (mode, b"")
                yield from self._files(entry.path)
            else:
                with open(entry, "rb") as file:
                    yield path, (mode, file.read())
