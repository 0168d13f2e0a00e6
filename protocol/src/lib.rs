//! A synchronous Model Context Protocol server loop.
