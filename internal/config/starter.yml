# Settings for testplan, read from the default branch. Every key is optional.
# For completion in an editor: testplan config --schema > .github/testplan.schema.json
version: 1

# What the check asks of a pull request that needs a plan:
#   advisory  nothing; it reports and never blocks
#   plan      a current plan with no self-check error (the default)
#   warnings  also none of the bot's warnings left open
#   reviewed  also approval by someone with write access other than the author
#   tests     also the tests of the first three scenarios, and of any that the plan warns of
gate: advisory

# Another gate for some paths or base branches. A path takes the last entry
# that matches it, and the strictest path decides.
# overrides:
#   - gate: tests
#     paths: ["storage/**", "raft/**"]
#   - gate: reviewed
#     branches: ["release-*"]

# When the plan is committed to the pull request: auto, on-command or never.
# commit: auto

# When a warning's test is written, and run in your Actions: on-command or auto.
# prove: on-command

# Whether a pull request from a fork is drafted before anyone asks.
# draft_forks: true

# Changes to these paths never need a plan.
# ignore: ["tools/**", "**/*_mock.go"]

# Any bump of these needs a plan.
# critical_dependencies: ["go.etcd.io/bbolt"]

# The promises that plans consider first.
# claims_file: .github/testplan-claims.md

# Self-check rules to raise or lower: error, warning or off.
# rules:
#   budget-order: error

# Failures that your system has had, for every plan to consider.
# pitfalls:
#   - id: torn-manifest
#     failure: The manifest names a segment that never reached the disk.
#     oracle: After a restart, every segment that the manifest names opens.
#     claim_categories: [durability]
#     nemeses: [power-loss]
#     words: [manifest, segment list]

# What `testplan run` and `testplan prove` need in order to run your tests.
# run:
#   setup: make generate
#   env: {STORE_FSYNC: "on"}
#   services:
#     - start: redis-server --port 6379
#       ready: redis-cli ping

# Caps on model use. They can only lower the operator's.
# limits:
#   calls_per_plan: 8
#   tokens_per_plan: 120000
#   tokens_per_pull_request: 400000
#   tokens_per_day: 2000000
