"""Carries out the plan on stdin with the Python SDK client, and prints what the client returned."""

import asyncio
import json
import sys
from typing import Any

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client
from pydantic import BaseModel

Json = dict[str, Any]


async def connect_and_carry_out(plan: Json) -> Json:
    mode = "auto" if plan["era"] == "modern" else "legacy"
    if "http" not in plan:
        server = mcp.StdioServerParameters(**plan["server"])
        return await carry_out(plan, mcp.Client(server, mode=mode))
    # The test's own limit on hanging is the only one.
    async with httpx2.AsyncClient(headers=plan["http"]["headers"], timeout=None) as http:
        transport = streamable_http_client(plan["http"]["url"], http_client=http)
        return await carry_out(plan, mcp.Client(transport, mode=mode))


async def carry_out(plan: Json, client: mcp.Client) -> Json:
    async with client:
        return {
            "revision": client.protocol_version,
            "tools": (await client.list_tools()).tools,
            "resources": (await client.list_resources()).resources,
            "resourceTemplates": (await client.list_resource_templates()).resource_templates,
            "calls": [
                await client.call_tool(call["tool"], call["arguments"]) for call in plan["calls"]
            ],
            "reads": [await client.read_resource(read["uri"]) for read in plan["reads"]],
        }


def as_sent(model: BaseModel) -> Json:
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True)


if __name__ == "__main__":
    json.dump(asyncio.run(connect_and_carry_out(json.load(sys.stdin))), sys.stdout, default=as_sent)
