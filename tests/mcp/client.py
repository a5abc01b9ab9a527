"""Calls every tool of `harsh-critic mcp` through the official SDK. `run` starts it."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

BINARY = str(Path(sys.argv[1]).resolve())
SAVED_TURNS = Path(__file__).parent.parent / "fixtures/critic/turns-v1"
TOKEN = "token-for-this-test"
SECRET = "ghp_" + "a1B2" * 9
REPLIES = []
REQUESTS = []


class Model(BaseHTTPRequestHandler):
    """A model API that gives REPLIES in order, and keeps its REQUESTS."""

    def do_POST(self):
        REQUESTS.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        reply = REPLIES.pop(0)
        time.sleep(reply.get("delay", 0))
        body = json.dumps(reply).encode()
        self.send_response(400 if "error" in reply else 200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def says(text, finish="stop"):
    return {"choices": [{"finish_reason": finish, "message": {"content": text}}]}


def product(score, severity=None, draft=None):
    items = [{"id": "c1", "severity": severity, "finding": "f", "suggested_fix": "s"}] if severity else []
    reply = {"role": "critic", "candidate_id": "stale", "counter_draft": draft, "critique_items": items}
    return says(json.dumps({**reply, "score_of_candidate": {"value": score, "rationale": "r"}}))


def asks(tool, name):
    call = {"id": f"call_{name}", "function": {"name": tool, "arguments": json.dumps({"name": name})}}
    return {"choices": [{"finish_reason": "tool_calls", "message": {"content": None, "tool_calls": [call]}}]}


def last_sent():
    return REQUESTS[-1]["messages"][-1]["content"]


async def call(client, tool, *replies, **arguments):
    REPLIES[:] = replies
    result = await client.call_tool(tool, arguments)
    assert not REPLIES, f"{tool} left replies unread: {result}"
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def start(client, *replies, **arguments):
    arguments = {"role": "critic", "spec": "a haiku", "candidate": "rain", **arguments}
    return await call(client, "duet_gpt_start_turn", *replies, **arguments)


async def resume(client, turn, result, *replies):
    ids = {"session_id": turn["session_id"], "tool_use_id": turn["payload"]["tool_use_id"]}
    return await call(client, "duet_gpt_resume_turn", *replies, **ids, tool_result=result)


async def check_turns(client):
    documents = [{"name": "small", "content": SECRET}, {"name": "large", "content": "x" * 200_000}]
    first = await start(client, product(70, "critical"), session_id="mine", documents=documents)
    assert (first["status"], first["session_id"]) == ("final", "mine")
    assert first["payload"]["critique_items"][0]["severity"] == "blocker"
    assert "[truncated: " in last_sent() and SECRET not in last_sent()

    second = await start(client, product(96), session_id="mine", candidate="snow", role="verifier")
    assert "snow" in last_sent()
    assert len({"stale", first["payload"]["candidate_id"], second["payload"]["candidate_id"]}) == 3

    assert (await start(client, says("fine"), product(950)))["status"] == "error"
    cut = await start(client, says("{", "length"), says("{", "length"))
    assert (cut["payload"]["error"], cut["payload"]["retriable"]) == ("gpt_incomplete", True)
    assert "unknown role" in (await start(client, role="poet"))["payload"]["error"]
    assert (await start(client, session_id="../up"))["status"] == "error"


async def check_requests(client):
    turn = await start(client, asks("request_document", "lease"), available_documents=[{"name": "lease"}])
    assert (turn["status"], turn["payload"]["tool_args"]) == ("tool_request", {"name": "lease"})
    wrong = await resume(client, {**turn, "payload": {"tool_use_id": "other"}}, "")
    assert wrong["payload"]["error"] == "tool_use_id mismatch"

    written = says(json.dumps({"tool_name": "claude_slash_command", "tool_args": {"name": "/find"}}))
    turn = await resume(client, turn, f"clause nine {SECRET}", written)
    assert json.loads(last_sent())["found"] and "clause nine [redacted]" in last_sent()
    turn = await resume(client, turn, "y" * 70_000, asks("claude_slash_command", "third"))
    assert "[truncated: 10000 " in last_sent()
    turn = await resume(client, turn, "unavailable", asks("request_document", "fourth"))
    missing = json.dumps({"found": False, "reason": "lost"})
    final = await resume(client, turn, missing, asks("claude_slash_command", "fifth"), product(90))
    assert (final["status"], REQUESTS[-1]["tool_choice"]) == ("final", "none")
    assert json.loads(last_sent())["reason"] == "lost"

    turn = await start(client, asks("request_document", "lease"))
    assert (await call(client, "duet_gpt_close_session", session_id=turn["session_id"]))["ok"]
    assert "unknown session" in (await resume(client, turn, ""))["payload"]["error"]


async def check_other_servers(client):
    signed = asks("request_document", "lease")
    message = signed["choices"][0]["message"]
    message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "c2ln"}}
    turn = await start(client, signed)
    assert (await resume(client, turn, "text", product(90)))["status"] == "final"
    assert REQUESTS[-1]["messages"][1] == message

    refusal = {"error": {"message": "Function tools with reasoning_effort are not supported"}}
    assert (await start(client, refusal, product(90)))["status"] == "final"
    assert "tools" in REQUESTS[-2] and "tools" not in REQUESTS[-1]


async def check_cancelling(client):
    REPLIES[:] = {**product(91, draft="rain"), "delay": 2}, product(92)
    heard = asyncio.Event()

    async def on_progress(*_):
        heard.set()

    call = client.call_tool("duet_run", {"spec": "a haiku"}, progress_callback=on_progress)
    running = asyncio.create_task(call)
    await heard.wait()
    running.cancel()
    await asyncio.sleep(3)
    assert len(REPLIES) == 1, "a model was called after the cancellation"


async def check_tools(client, transport):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert len(tools) == 10 and tools["duet_gpt_start_turn"].input_schema["required"] == ["role", "spec"]
    assert tools["status"].annotations.read_only_hint and tools["duck"].annotations.destructive_hint is False
    health = await call(client, "duet_health")
    assert (health["model"], health["transport"], health["duet_run_available"]) == (
        "openai:b",
        transport,
        True,
    )

    await check_turns(client)
    await check_requests(client)
    await check_other_servers(client)
    await check_cancelling(client)
    replies = product(91, draft="rain"), product(92, "nit"), product(93)
    run = await call(client, "duet_run", *replies, spec="a haiku", threshold=90)
    assert (run["accepted"], run["final_candidate"], run["gpt_scores"]) == (True, "rain", [92])

    gate = await call(client, "before_commit", only=["diff"])
    assert (gate["verdict"], gate["findings"][0]["rule"]) == ("block", "test-deleted")
    page = await call(client, "status")
    assert page["files_uncommitted"] == 1 and "test-deleted" in page["markdown"]
    proof = await call(client, "prove", gut=True)
    assert (proof["verdict"], proof["prove"]["runs"]) == ("pass", 0)
    assert (await call(client, "review", text="test 없이 완료"))["verdict"] == "block"
    duck = await call(client, "duck", product(0, "major"), goal="tidy up")
    assert (duck["verdict"], duck["rounds"]) == ("NEEDS_CHANGES", 1)
    assert "`command:`" in (await call(client, "duck", goal="tidy up", critic="command:true"))["error"]


async def over_stdio(project, environment):
    server = StdioServerParameters(command=BINARY, args=["mcp"], env=environment, cwd=project)
    async with Client(server) as client:
        await check_tools(client, "stdio")
        turn = await start(client, asks("request_document", "lease"))
    # A waiting turn outlives the server. This client also opens with the older handshake.
    async with Client(server, mode="legacy") as client:
        assert (await resume(client, turn, "text", product(90)))["status"] == "final"
        shutil.copytree(SAVED_TURNS, Path(environment["HOME"], ".drewgent/reviews/turns"), dirs_exist_ok=True)
        saved = {"session_id": "version-1", "payload": {"tool_use_id": "call_2"}}
        assert (await resume(client, saved, "text", product(90)))["status"] == "final"


async def over_http(project, environment):
    environment = {**environment, "HARSH_CRITIC_MCP_TOKEN": TOKEN}
    command = [BINARY, "mcp", "--http", "0"]
    server = await asyncio.create_subprocess_exec(
        *command, cwd=project, env=environment, stderr=subprocess.PIPE
    )
    try:
        url = (await server.stderr.readline()).decode().split()[-1]
        assert url.startswith("http://127.0.0.1:"), url
        async with httpx2.AsyncClient(trust_env=False) as stranger:
            for headers in ({}, {"authorization": "Bearer wrong"}):
                assert (await stranger.post(url, json={}, headers=headers)).status_code == 401
        headers = {"authorization": f"Bearer {TOKEN}"}
        async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
            foreign = await http.post(url, json={}, headers={"origin": "https://example.com"})
            assert foreign.status_code == 403
            async with Client(streamable_http_client(url, http_client=http)) as client:
                await check_tools(client, "http")
            async with Client(streamable_http_client(url, http_client=http), mode="legacy") as client:
                assert (await call(client, "duet_health"))["ok"]
    finally:
        server.kill()
        await server.wait()


async def with_anthropic(project, environment):
    arguments = ["mcp", "--critic", "anthropic:c"]
    request = {"type": "tool_use", "id": "toolu_1", "name": "request_document", "input": {"name": "lease"}}
    answer = {"type": "text", "text": product(90)["choices"][0]["message"]["content"]}
    async with Client(
        StdioServerParameters(command=BINARY, args=arguments, env=environment, cwd=project)
    ) as client:
        turn = await start(client, {"stop_reason": "tool_use", "content": [request]})
        final = await resume(client, turn, "clause nine", {"stop_reason": "end_turn", "content": [answer]})
    assert final["status"] == "final" and REQUESTS[-1]["messages"][1]["content"] == [request]
    assert last_sent()[0]["tool_use_id"] == "toolu_1" and "clause nine" in last_sent()[0]["content"]


def main():
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    for scenario in (over_stdio, over_http, with_anthropic):
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as project:
            environment = {
                "HOME": home,
                "PATH": f"{Path(shutil.which('git')).parent}:{os.defpath}",
                "OPENAI_BASE_URL": f"http://127.0.0.1:{model.server_port}/v1",
                "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{model.server_port}",
                "HARSH_CRITIC_AUTHOR": "openai:a",
                "HARSH_CRITIC_CRITIC": "openai:b",
            }
            Path(project, "test_cart.py").write_text("def test_total():\n    assert total([1]) == 1\n")
            setup = """git init -q && git add .
                       git -c user.name=dev -c user.email=dev@example.com commit -qm Start
                       git rm -q test_cart.py"""
            subprocess.run(setup, shell=True, check=True, cwd=project, env=environment)
            asyncio.run(asyncio.wait_for(scenario(project, environment), 120))
        print(f"mcp: {scenario.__name__} passed")


main()
