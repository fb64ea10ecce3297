#!/usr/bin/env bash
# Runs the Wayland conformance suite. Exactly the tests in known-failures.txt must fail.
# It needs `cargo build --workspace` to have run. `./dev release-check` sees to that.
set -euo pipefail
cd "$(dirname "$0")/../.."
log=target/wlcs.log

"$(pkg-config --variable=test_runner wlcs)" target/debug/libaquarium_wlcs.so >$log 2>&1 || true
grep -E '^\[ +(PASSED|SKIPPED|FAILED) +\] [0-9]+ tests' $log || { tail $log; exit 1; }

known() { grep -vE '^(#|$)' tests/wlcs/known-failures.txt | sort; }
failed() { sed -nE 's/^\[  FAILED  \] ([A-Z][^ ,]+).*/\1/p' $log | sort -u; }
if ! diff <(known) <(failed); then
  echo "wlcs: those marked < pass now, and those marked > fail. See $log." >&2
  exit 1
fi
