"""Carries out the plan on stdin with the Python SDK client, and prints what the client returned."""

import asyncio
import json
import sys

import mcp


async def carry_out(plan):
    server = mcp.StdioServerParameters(**plan["server"])
    mode = "auto" if plan["era"] == "modern" else "legacy"
    async with mcp.Client(server, mode=mode) as client:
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


def as_sent(model):
    return model.model_dump(mode="json", by_alias=True, exclude_unset=True)


if __name__ == "__main__":
    json.dump(asyncio.run(carry_out(json.load(sys.stdin))), sys.stdout, default=as_sent)
