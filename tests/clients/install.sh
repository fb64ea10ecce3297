#!/usr/bin/env bash
# Installs the MCP clients that tests/e2e/real_clients.rs drives, in target/clients.
set -euo pipefail
cd "$(dirname "$0")/../.."

npm install --silent --no-audit --no-fund --prefix target/clients \
  @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0
