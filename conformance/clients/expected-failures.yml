server:
  # Each of these calls a tool that only the suite's example server has.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
  # This server has no prompts.
  - caching:sep-2549-prompts-list-caching-hints
