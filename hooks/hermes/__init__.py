"""Hands Hermes's events to `harsh-critic hook hermes`, in the shape of its shell hooks.

A shell hook cannot add to a tool's result, and a plugin can.
Installed by `harsh-critic install`, which replaces this file on an upgrade.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any, Protocol

FORWARDED = ("user_message", "result", "status", "final_response", "child_session_id")
OWN_FOLDERS = [os.path.expanduser(folder) for folder in ("~/.local/bin", "~/.cargo/bin")]


class PluginContext(Protocol):
    def register_hook(self, event: str, callback: Callable[..., object]) -> None: ...


def ask(event: str, details: dict[str, Any]) -> dict[str, str]:
    """Never raises: an exception from a plugin must not stop the agent."""
    try:
        payload = {
            "hook_event_name": event,
            "tool_name": details.get("tool_name"),
            "tool_input": details.get("args"),
            "session_id": details.get("session_id") or details.get("parent_session_id"),
            "cwd": os.environ.get("TERMINAL_CWD") or os.getcwd(),
            "extra": {key: details[key] for key in FORWARDED if key in details},
        }
        run = subprocess.run(
            ["harsh-critic", "hook", "hermes"],
            input=json.dumps(payload, default=str).encode(),
            capture_output=True,
            timeout=60,
            check=True,
            env=os.environ | {"PATH": os.pathsep.join([*os.get_exec_path(), *OWN_FOLDERS])},
        )
        answer: dict[str, str] = json.loads(run.stdout)
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        answer = {"systemMessage": f"[harsh-critic] The check did not run: {error}"}
    if "systemMessage" in answer:
        print(answer["systemMessage"], file=sys.stderr)
    return answer


def forward(event: str) -> Callable[..., dict[str, str] | None]:
    def callback(**details: Any) -> dict[str, str] | None:
        reason = ask(event, details).get("reason")
        return {"action": "block", "message": reason} if reason else None

    return callback


def annotate_result(**details: Any) -> str | None:
    warning = ask("post_tool_call", details).get("additionalContext")
    if not warning:
        return None
    try:
        # Hermes counts an edit, and so asks before it stops, only if the result is still JSON.
        return json.dumps(json.loads(details["result"]) | {"harsh_critic": warning}, ensure_ascii=False)
    except (TypeError, ValueError):
        return f"{details['result']}\n{warning}"


def register(ctx: PluginContext) -> None:
    for event in ("pre_llm_call", "pre_tool_call", "pre_verify", "post_llm_call", "subagent_start"):
        ctx.register_hook(event, forward(event))
    ctx.register_hook("transform_tool_result", annotate_result)
