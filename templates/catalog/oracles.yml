checkers:
  - id: linearizability
    checks: Some order of the operations fits both real time and a sequential model.
    tools: Porcupine, Knossos, Stateright, Lincheck
  - id: serializability
    checks: The dependencies between committed transactions form no cycle.
    tools: Elle
  - id: session-consistency
    checks: Each client reads its own writes, and its writes apply in the order that it made them.
  - id: monotonic-read
    checks: No client reads an older version after a newer one.
  - id: no-lost-ack
    checks: A final read holds every acknowledged write and none that was definitely refused.
  - id: replay-equivalence
    checks: The state rebuilt from disk equals the state reached by applying the same log without a crash.
  - id: exactly-once
    checks: Each key, which the client reuses across retries, has one effect if acknowledged and at most one otherwise.
  - id: reconciliation
    checks: Once faults and traffic stop, all replicas report equal state.
  - id: prefix-order
    checks: What each consumer saw is a gapless run of the one committed order.
  - id: exclusion
    checks: No two holders' intervals overlap, and fencing tokens only rise.
  - id: final-state-invariant
    checks: A stated equation, such as a conserved total, holds at the end of the run.
  - id: fairness-formula
    checks: >-
      A per-group figure stays within a stated threshold: the worst group's p99 over the overall p99,
      the lowest group throughput, the error rate by group, or the spread between repeats.
  - id: access-matrix
    checks: For each caller, object and operation, what was observed equals what a reference policy allows.
  - id: bounded-progress
    checks: Within a stated time of the last fault, a named operation completes.
  - id: property-assertion
    checks: A stated predicate holds after every step.
  - id: slo-threshold
    checks: A named metric stays within a stated number over a stated window.
  - id: baseline-comparison
    checks: Over repeated runs, a metric is no worse than the base's by a stated margin and confidence.
    tools: benchstat, Criterion, JMH
  - id: differential
    checks: The same input gives the same output as on a reference, such as the base commit.

picker:
  - {model: register, claim_category: safety, checkers: [linearizability]}
  - {model: log, claim_category: durability, checkers: [no-lost-ack, replay-equivalence]}
  - {model: map, claim_category: isolation, checkers: [serializability]}
  - {model: session, claim_category: safety, checkers: [session-consistency, monotonic-read]}
  - {model: ledger, claim_category: idempotency, checkers: [exactly-once]}
  - {model: membership-table, claim_category: membership, checkers: [reconciliation]}
  - {model: queue, claim_category: ordering, checkers: [prefix-order]}
  - {model: counter, claim_category: safety, checkers: [linearizability, final-state-invariant]}
  - {model: lock, claim_category: safety, checkers: [exclusion, final-state-invariant]}
  - {model: lease, claim_category: safety, checkers: [exclusion, final-state-invariant]}
  - {model: any, claim_category: fairness, checkers: [fairness-formula]}
  - {model: any, claim_category: boundary, checkers: [access-matrix]}
  - {model: any, claim_category: liveness, checkers: [bounded-progress]}
  - {model: any, claim_category: performance, checkers: [slo-threshold]}
