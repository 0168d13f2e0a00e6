// A server with one tool on the official SDK. It keeps what it has read, and never looks at the file again.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { read, status } from "./requirements.mjs";

/** @type {Map<string, {id: string, title?: string, status: string, impact: number}[]>} */
const cache = new Map();

/** @param {{source: string, status: string[]}} query */
function query({ source, status: wanted }) {
  let rows = cache.get(source);
  if (!rows) {
    rows = read(source).map((row) => ({ id: row.id, title: row.title, status: status(row), impact: row.impact }));
    cache.set(source, rows);
  }
  const requirements = rows.filter((row) => wanted.includes(row.status));
  return {
    content: [{ type: "text", text: `${requirements.length} requirements. See structuredContent.` }],
    structuredContent: { total: requirements.length, requirements },
  };
}

const server = new McpServer({ name: "peer", version: "1.0.0" });
server.registerTool("hdf_query", { inputSchema: { source: z.string(), status: z.array(z.string()) } }, query);
await server.connect(new StdioServerTransport());
