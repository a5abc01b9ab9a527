"""Writes git's files directly, because starting git for each of thousands of cases costs too much."""

import hashlib
import struct
import zlib
from collections.abc import Mapping
from pathlib import Path

DATE = "1700000000 +0000"


def create(git_dir: Path) -> None:
    for folder in ("objects/info", "refs/heads", "hooks"):
        (git_dir / folder).mkdir(parents=True)
    (git_dir / "HEAD").write_text("ref: refs/heads/main\n")
    (git_dir / "config").write_text("[core]\nrepositoryformatversion = 0\nlogallrefupdates = true\n")


def commit(git_dir: Path, files: Mapping[str, str], parent: str | None) -> str:
    """Points `main` at a new commit of these files."""
    lines = [f"tree {_tree(git_dir, files).hex()}", *([f"parent {parent}"] if parent else [])]
    lines += [f"{role} dev <dev@example.com> {DATE}" for role in ("author", "committer")]
    name = _store(git_dir, "commit", "\n".join([*lines, "", "Update", ""]).encode()).hex()
    (git_dir / "refs/heads/main").write_text(f"{name}\n")
    return name


def stage(git_dir: Path, files: Mapping[str, str]) -> None:
    """Makes these files of the work tree the whole index."""
    index = b"DIRC" + struct.pack(">II", 2, len(files))
    for path in sorted(files, key=str.encode):
        stat, name = (git_dir.parent / path).stat(), path.encode()
        times = (*divmod(stat.st_ctime_ns, 10**9), *divmod(stat.st_mtime_ns, 10**9))
        fields = (*times, stat.st_dev, stat.st_ino, 0o100644, stat.st_uid, stat.st_gid, stat.st_size)
        entry = struct.pack(">10I", *(field % 2**32 for field in fields))
        entry += _store(git_dir, "blob", files[path].encode()) + struct.pack(">H", len(name)) + name
        index += entry + bytes(8 - len(entry) % 8)
    (git_dir / "index").write_bytes(index + hashlib.sha1(index).digest())


def _tree(git_dir: Path, files: Mapping[str, str]) -> bytes:
    entries: dict[str, bytes] = {}
    folders: dict[str, dict[str, str]] = {}
    for path, text in files.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = text
        else:
            entries[name] = f"100644 {name}\0".encode() + _store(git_dir, "blob", text.encode())
    for name, inside in folders.items():
        entries[f"{name}/"] = f"40000 {name}\0".encode() + _tree(git_dir, inside)
    return _store(git_dir, "tree", b"".join(entries[name] for name in sorted(entries, key=str.encode)))


def _store(git_dir: Path, kind: str, content: bytes) -> bytes:
    whole = f"{kind} {len(content)}\0".encode() + content
    name = hashlib.sha1(whole)
    file = git_dir / "objects" / name.hexdigest()[:2] / name.hexdigest()[2:]
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(zlib.compress(whole, 1))
    return name.digest()
