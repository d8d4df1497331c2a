# Every key of format 1. Each later version must read this file as it is.
version: 1
gate: reviewed
overrides:
  - gate: advisory
    paths: [contrib/]
  - gate: tests
    paths: ["storage/**"]
    branches: [main, "release-*"]
commit: on-command
draft_forks: false
ignore: ["tools/**", "**/*_mock.go"]
critical_dependencies: [example.com/wal]
claims_file: docs/claims.md
rules:
  budget-order: error
  technique-count: off
pitfalls:
  - id: torn-manifest
    name: Torn manifest
    failure: The manifest names a segment that never reached the disk.
    mechanism: The rename is synced before the segment.
    promise: The store opens after any crash
    hypothesis: "{symbol} publishes a segment before syncing it"
    workload: Append through {symbol}.
    faults: Lose power after the rename.
    oracle: Every segment that the manifest names opens.
    claim_categories: [durability]
    categories: [durability]
    techniques: [crash-recovery-and-upgrade]
    nemeses: [power-loss]
    model: log
    checker: replay-equivalence
limits:
  calls_per_plan: 6
  tokens_per_plan: 90000
  tokens_per_pull_request: 300000
  tokens_per_day: 1000000
