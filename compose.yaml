# The HTTP server, and a daily refresh of its knowledge index. See docs/container.md.
name: hdf

x-confined: &confined
  image: hdf-mcp:local
  pull_policy: never
  # Process 1 ignores a signal that it does not handle itself.
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  server:
    <<: *confined
    build: .
    command: [mcp, --http]
    environment:
      MCP_AUTH_TOKEN: ${MCP_AUTH_TOKEN:?make one with openssl rand -hex 32}
      MCP_ALLOWED_HOSTS: ${MCP_ALLOWED_HOSTS:-}
    ports: ["127.0.0.1:8789:8789"]
    volumes:
      - type: bind
        source: ${HDF_SCANS:?set it to the folder that holds the scans}
        target: /scans
        read_only: true
      - index:/data

  refresh:
    <<: *confined
    command: [kb, refresh, --every, 24h]
    volumes:
      - index:/data

volumes:
  index:
    # The same as in container/server.yaml.
    name: hdf-index
