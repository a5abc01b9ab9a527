"""A model that follows a script, behind the four HTTP APIs that the agents speak."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass
class Call:
    tool: str
    # Text for a tool that takes free-form input, such as Codex's apply_patch.
    arguments: Json | str


# What the model does in one reply: call a tool, or say this and stop.
Reply = Call | str


def anthropic(reply: Reply, number: int) -> list[Json]:
    block: Json
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    usage = {"input_tokens": 1, "output_tokens": 1}
    start = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    ending = {"stop_reason": "tool_use" if isinstance(reply, Call) else "end_turn"}
    return [
        {"type": "message_start", "message": start | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(reply: Reply, number: int) -> list[Json]:
    item: Json
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    elif isinstance(reply.arguments, str):
        item = {"type": "custom_tool_call", "input": reply.arguments}
    else:
        item = {"type": "function_call", "arguments": json.dumps(reply.arguments)}
    if isinstance(reply, Call):
        item |= {"name": reply.tool, "call_id": f"call_{number}"}
    response = {"id": f"resp_{number}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini(reply: Reply, _: int) -> list[Json]:
    part: Json = {"text": reply}
    if isinstance(reply, Call):
        part = {"functionCall": {"name": reply.tool, "args": reply.arguments}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def chat_completions(reply: Reply, number: int) -> list[Json]:
    delta: Json = {"role": "assistant", "content": reply}
    if isinstance(reply, Call):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    reason = "tool_calls" if isinstance(reply, Call) else "stop"
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    return [
        chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
    ]


APIS: dict[str, Callable[[Reply, int], list[Json]]] = {
    "/messages": anthropic,
    "/responses": responses,
    ":streamGenerateContent": gemini,
    "/chat/completions": chat_completions,
}


class Model(ThreadingHTTPServer):
    def __init__(self, script: list[Reply]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}"
        # The body of each request that took a step of the script.
        self.requests: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply_to(self, body: str) -> Reply:
        # Titles and summaries are asked for without tools.
        if not json.loads(body).get("tools"):
            return "A title"
        self.requests.append(body)
        return self.script[min(len(self.requests), len(self.script)) - 1]


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        api = next((api for end, api in APIS.items() if self.path.split("?")[0].endswith(end)), None)
        if api is None:
            self.send_error(404)
            return
        stream = ""
        for event in api(self.server.reply_to(body), len(self.server.requests)):
            stream += f"event: {event['type']}\n" if "type" in event else ""
            stream += f"data: {json.dumps(event)}\n\n"
        stream += "data: [DONE]\n\n" if api is chat_completions else ""
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream.encode())

    def log_message(self, format: str, *args: object) -> None:
        """Keeps the suite's output readable."""
