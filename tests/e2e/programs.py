"""How to point each agent program at the scripted model, and what it calls its tools."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from model import Call


@dataclass
class Program:
    # From the folder that the program is installed in. The prompt is added at the end.
    command: str
    shell: Callable[[str], Call]
    # Takes the file, its old text and its new text.
    rewrite: Callable[[Path, str, str], Call]
    # <model> stands for the model's address in both of these.
    environment: dict[str, str] = field(default_factory=dict)
    home_files: dict[str, str] = field(default_factory=dict)

    def argv(self, folder: Path, prompt: str) -> list[str]:
        program, *arguments = shlex.split(self.command)
        return [str(folder / program), *arguments, prompt]


def described(tool: str) -> Callable[[str], Call]:
    return lambda command: Call(tool, {"command": command, "description": "Run it"})


def codex_patch(file: Path, old: str, new: str) -> Call:
    lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
    patch = ["*** Begin Patch", f"*** Update File: {file.name}", "@@", *lines, "*** End Patch"]
    return Call("apply_patch", "\n".join(patch))


CODEX_CONFIG = """
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
features = { plugins = false, apps = false }
model_providers.scripted = { name = "scripted", base_url = "<model>/v1", wire_api = "responses" }
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
}
OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "<model>/v1", "apiKey": "none"},
    "models": {"model": {}},
}
OPENCODE_CONFIG = {"model": "scripted/model", "provider": {"scripted": OPENCODE_PROVIDER}}
HERMES_CONFIG = """
model: {provider: custom, default: scripted, base_url: "<model>/v1", api_key: none, context_length: 128000}
agent: {verify_on_stop: false}
security: {tirith_enabled: false, allow_lazy_installs: false}
"""

PROGRAMS = {
    "claude": Program(
        "node_modules/@anthropic-ai/claude-code-linux-x64/claude"
        " --permission-mode acceptEdits --allowedTools Bash --model sonnet -p",
        described("Bash"),
        lambda file, old, new: Call("Edit", {"file_path": str(file), "old_string": old, "new_string": new}),
        {
            "ANTHROPIC_BASE_URL": "<model>",
            "ANTHROPIC_API_KEY": "none",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
    ),
    "codex": Program(
        "node_modules/@openai/codex/bin/codex.js"
        " exec --sandbox danger-full-access --trust --dangerously-bypass-hook-trust",
        lambda command: Call("exec_command", {"cmd": command}),
        codex_patch,
        home_files={".codex/config.toml": CODEX_CONFIG},
    ),
    "gemini": Program(
        "node_modules/@google/gemini-cli/bundle/gemini.js --approval-mode yolo -m gemini-2.5-pro -p",
        described("run_shell_command"),
        lambda file, _, new: Call("write_file", {"file_path": str(file), "content": new}),
        {"GOOGLE_GEMINI_BASE_URL": "<model>", "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {".gemini/settings.json": json.dumps(GEMINI_SETTINGS)},
    ),
    "copilot": Program(
        "node_modules/@github/copilot-linux-x64/copilot --allow-all-tools --trust-folder -p",
        described("bash"),
        lambda file, old, new: Call("edit", {"path": str(file), "old_str": old, "new_str": new}),
        {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_PROVIDER_BASE_URL": "<model>/v1",
        },
    ),
    "opencode": Program(
        "node_modules/opencode-linux-x64/bin/opencode run --attach http://127.0.0.1:4096",
        described("bash"),
        lambda file, _, new: Call("write", {"filePath": str(file), "content": new}),
        {f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")}
        | {"npm_config_offline": "true"},
        {".config/opencode/opencode.json": json.dumps(OPENCODE_CONFIG)},
    ),
    "hermes": Program(
        "bin/hermes chat --quiet --toolsets terminal,file,skills --query",
        lambda command: Call("terminal", {"command": command}),
        lambda file, _, new: Call("write_file", {"path": str(file), "content": new}),
        home_files={".hermes/config.yaml": HERMES_CONFIG},
    ),
}
