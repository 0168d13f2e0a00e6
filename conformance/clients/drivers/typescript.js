// Carries out the plan on stdin with a TypeScript SDK client, and prints what the client returned.
// The argument is the SDK's major version.

import process from "node:process";
import { json } from "node:stream/consumers";
import { URL } from "node:url";

const clientInfo = { name: "hdf-conformance", version: "1" };

function reach(Transport, { url, headers }) {
  return new Transport(new URL(url), { requestInit: { headers } });
}

async function connectVersion1({ server, http }) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const { StreamableHTTPClientTransport } =
    await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const client = new Client(clientInfo);
  const transport = http
    ? reach(StreamableHTTPClientTransport, http)
    : new StdioClientTransport(server);
  // This version tells only its transport which revision was agreed.
  let revision;
  const tell = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (agreed) => {
    revision = agreed;
    tell?.(agreed);
  };
  await client.connect(transport);
  return { client, revision };
}

async function connectVersion2({ server, http, era }) {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const options = era === "modern" ? { versionNegotiation: { mode: "auto" } } : {};
  const client = new Client(clientInfo, options);
  await client.connect(
    http ? reach(StreamableHTTPClientTransport, http) : new StdioClientTransport(server),
  );
  return { client, revision: client.getNegotiatedProtocolVersion() };
}

const connect = { 1: connectVersion1, 2: connectVersion2 }[process.argv[2]];
const plan = await json(process.stdin);
const { client, revision } = await connect(plan);
try {
  // Listing the tools first makes the client check each result against its output schema.
  const { tools } = await client.listTools();
  const { resources } = await client.listResources();
  const { resourceTemplates } = await client.listResourceTemplates();
  const calls = [];
  for (const call of plan.calls) {
    calls.push(await client.callTool({ name: call.tool, arguments: call.arguments }));
  }
  const reads = [];
  for (const { uri } of plan.reads) {
    reads.push(await client.readResource({ uri }));
  }
  process.stdout.write(
    JSON.stringify({ revision, tools, resources, resourceTemplates, calls, reads }),
  );
} finally {
  await client.close();
}
