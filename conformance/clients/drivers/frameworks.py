"""Makes the calls of the plan on stdin through an agent framework, with its default settings, and
prints the text that the framework would give its model for each. The argument names the framework.
"""

import asyncio
import json
import sys
from typing import Any

Json = dict[str, Any]

# The test's own limit on hanging is the only one that should end a slow call.
PATIENCE_SECONDS = 300


async def openai_agents(plan: Json) -> list[str]:
    """Runs a real agent loop. A script stands in for the model, and keeps what it is sent."""
    from agents import Agent, Runner, set_tracing_disabled
    from agents.mcp import MCPServerStdio, MCPServerStreamableHttp
    from agents.testing import ScriptedModel, assistant_message, function_call

    # Traces would be uploaded.
    set_tracing_disabled(True)
    calls = [
        function_call(call["tool"], call["arguments"], call_id=str(index))
        for index, call in enumerate(plan["calls"])
    ]
    model = ScriptedModel([*([call] for call in calls), [assistant_message("Done")]])
    connect = MCPServerStreamableHttp if "http" in plan else MCPServerStdio
    place = plan.get("http") or plan["server"]
    async with connect(place, client_session_timeout_seconds=PATIENCE_SECONDS) as server:
        agent = Agent(name="check", model=model, mcp_servers=[server])
        await Runner.run(agent, "Make the calls", max_turns=len(calls) + 1)
    sent = model.last_call.input
    return [first_text(it["output"]) for it in sent if it.get("type") == "function_call_output"]


async def langchain(plan: Json) -> list[str]:
    """A model is sent the `content` of a `ToolMessage`, and never its `artifact`."""
    from langchain_mcp_adapters.client import MultiServerMCPClient
    from langchain_mcp_adapters.tools import load_mcp_tools

    transport = "streamable_http" if "http" in plan else "stdio"
    place = plan.get("http") or plan["server"]
    client = MultiServerMCPClient({"hdf": {"transport": transport, **place}})
    async with client.session("hdf") as session:
        tools = {tool.name: tool for tool in await load_mcp_tools(session)}
        messages = [
            await tools[call["tool"]].ainvoke(
                {"type": "tool_call", "id": "1", "name": call["tool"], "args": call["arguments"]}
            )
            for call in plan["calls"]
        ]
    return [first_text(message.content) for message in messages]


def first_text(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else content[0]["text"]


if __name__ == "__main__":
    framework = {"openai-agents": openai_agents, "langchain": langchain}[sys.argv[1]]
    json.dump(asyncio.run(framework(json.load(sys.stdin))), sys.stdout)
