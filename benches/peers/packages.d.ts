// These stand in for the packages' own types, so that linting does not have to install them.
declare module "@mitre/hdf-converters";
declare module "@modelcontextprotocol/sdk/server/mcp.js";
declare module "@modelcontextprotocol/sdk/server/stdio.js";
declare module "zod";
