# {symbol} stands for the code under test. Lists give the best fit first.
pitfalls:
  - id: lost-update
    name: Lost update
    core: true
    aliases: [lost update, lost write, write loss]
    failure: Two writes are both acknowledged and only one of them survives.
    mechanism: Two writers read the same version, and the later one stores its result without checking that the version still stands.
    promise: An acknowledged write is not silently overwritten by a concurrent one
    hypothesis: Two writers overlap in {symbol}, and the later one erases the earlier one's acknowledged write
    claim_categories: [safety, isolation]
    categories: [correctness]
    techniques: [jepsen-and-elle, deterministic-simulation]
    nemeses: [pause, leader-isolation]
    model: register
    checker: linearizability
    scenario: concurrent_acked_writes_both_survive
    workload: Two clients read, modify and write one key through {symbol}, each with unique values.
    faults: Hold the first writer between its read and its write until the second is acknowledged, then release it.
    oracle: The history is linearizable, and the final value reflects every acknowledged write.

  - id: stale-read
    name: Stale read
    core: true
    aliases: [stale read, stale data, read staleness]
    failure: A read misses a write that was acknowledged before the read began.
    mechanism: A cache, a lagging replica, an old file or a deposed leader answers without proving that its copy is current.
    promise: A read reflects every write and delete acknowledged before it began
    hypothesis: A read served through {symbol} returns a value that an acknowledged write or delete had already replaced
    claim_categories: [safety]
    categories: [correctness]
    techniques: [jepsen-and-elle, property-and-metamorphic]
    nemeses: [leader-isolation, slow-follower, compaction-under-load]
    model: register
    checker: linearizability
    scenario: reads_never_return_replaced_values
    workload: Write, overwrite and delete a few keys with unique values, and read each through {symbol} after every acknowledgement.
    faults: Let the copy that serves reads fall behind, by isolating it or by compacting between the write and the read.
    oracle: Each read equals the last acknowledged write in a reference map, and a deleted key stays absent.

  - id: replica-divergence
    name: Replica divergence
    core: true
    aliases: [replica divergence, replicas diverge, divergent replica, replica drift, permanent divergence, split brain]
    failure: After a fault has healed, replicas still hold different data.
    mechanism: One replica skips, truncates or reapplies an entry during catch-up, or applies it with input that the others do not have.
    promise: Replicas that have applied the same log hold the same state
    hypothesis: A lagging replica goes through {symbol} while catching up and ends with a different log or state from its peers
    claim_categories: [safety, durability]
    categories: [correctness, partial failure]
    techniques: [deterministic-simulation, jepsen-and-elle]
    nemeses: [minority-partition, reorder, compaction-under-load]
    model: log
    checker: reconciliation
    scenario: replicas_agree_after_catch_up
    workload: Three nodes take unique appends while one follower lags and catches up through {symbol}.
    faults: Cut off one follower, compact the leader's log past it, then heal with its old messages delayed and duplicated.
    oracle: At quiescence every replica has the same log and state hash, and each holds every acknowledged append.

  - id: linearizability-timing
    name: Linearizability under timing
    core: true
    aliases: [linearizab, linearisab]
    failure: Through timing or overlapping epochs, no sequential order explains what clients saw.
    mechanism: An operation that began in one term or epoch takes effect in the next, after a later operation has already completed.
    promise: Operations appear to take effect one at a time, in an order that respects real time
    hypothesis: An operation held in {symbol} across a change of term or epoch takes effect after one that completed later
    claim_categories: [safety, ordering]
    categories: [correctness]
    techniques: [jepsen-and-elle, formal-methods-tla]
    nemeses: [pause, leader-isolation, delay]
    model: register
    checker: linearizability
    scenario: history_is_linearizable_across_epochs
    workload: Five clients read, write and compare-and-set three keys through {symbol}.
    faults: Pause the leader past an election, let its successor commit a write, then resume it with its requests still in flight.
    oracle: The history of each key is linearizable, with timeouts counted as unknown.

  - id: lost-ack
    name: Lost acknowledgement
    core: true
    aliases: [lost ack, ack loss, acknowledgement loss, lost commit, ambiguous commit, aborted read, commit ambiguity]
    failure: What the client was told about a commit is not what happened to it.
    mechanism: The reply goes out before the data is durable on a quorum, or an error is returned for a write that then commits.
    promise: A write that was acknowledged is kept, and one that was refused has no effect
    hypothesis: "{symbol} lets a write be acknowledged before it is safe, so that a failure right afterwards loses it"
    claim_categories: [durability]
    categories: [durability, partial failure]
    techniques: [crash-recovery-and-upgrade, jepsen-and-elle]
    nemeses: [power-loss, leader-isolation, kill]
    model: log
    checker: no-lost-ack
    scenario: acked_writes_survive_failover
    workload: Four clients append unique values through {symbol} and record every reply.
    faults: Right after an acknowledgement, crash the node that gave it, discard its unsynced writes, and let another take over.
    oracle: Every acknowledged value is read back exactly once, and no refused value is.

  - id: membership-race
    name: Membership race
    core: true
    aliases: [membership, reconfiguration]
    failure: A change of membership overlaps traffic, an election or another change.
    mechanism: Nodes count votes against different member lists or roles, so that two quorums form, or none does.
    promise: The cluster keeps one leader and one member list through joins, removals and role changes
    hypothesis: "{symbol} judges a node by a role or member list that has since changed, and the cluster elects two leaders or none"
    claim_categories: [membership, liveness]
    categories: [correctness, partial failure]
    techniques: [deterministic-simulation, formal-methods-tla]
    nemeses: [minority-partition, leader-isolation]
    model: membership-table
    checker: reconciliation
    scenario: one_leader_through_membership_change
    workload: Three voters take writes while one node is demoted, removed and added back, which drives {symbol}.
    faults: Isolate that node during each change so that its term and member list go stale, heal it, then force an election.
    oracle: No term has two leaders, all member lists are equal at quiescence, a write commits within 10 election timeouts of healing, and the term then stays still.

  - id: crash-recovery
    name: Crash recovery
    core: true
    aliases: [crash recovery, crash consistency, recovery divergence, crash restart]
    failure: The state after a restart differs from what was durable before it.
    mechanism: Data and the marker that describes it reach the disk separately, or replay mishandles a legal state that a crash left behind.
    promise: A restart recovers exactly the acknowledged state
    hypothesis: A crash inside {symbol} leaves a state on disk from which recovery skips, repeats or refuses work
    claim_categories: [durability]
    categories: [durability]
    techniques: [crash-recovery-and-upgrade, deterministic-simulation]
    nemeses: [kill, power-loss]
    model: log
    checker: replay-equivalence
    scenario: restart_recovers_acked_state
    workload: Unique writes, some of them rejected, run through {symbol} with frequent flushes and snapshots.
    faults: Force a flush and then kill the process, at each step of {symbol} in turn, and restart it on the same data.
    oracle: The node starts, and its state equals that of a node that applied the same log without crashing.

  - id: schema-migration
    name: Schema migration
    core: true
    aliases: [schema, migration]
    failure: A change of schema or format under traffic loses or blocks writes.
    mechanism: The migration assumes rows that real installations do not have, or holds a lock while old code goes on writing the old shape.
    promise: A migration succeeds on any data that the previous release could write, and keeps all of it
    hypothesis: "{symbol} fails on, or drops, rows that the previous release wrote"
    claim_categories: [operational, durability]
    categories: [upgrade / rollback]
    techniques: [crash-recovery-and-upgrade, property-and-metamorphic]
    nemeses: [mixed-versions, kill]
    model: map
    checker: differential
    scenario: migration_keeps_existing_rows
    workload: Fill a store with the previous release, with null, empty and duplicate values wherever it allows them, then apply {symbol}.
    faults: Keep an old writer running during the migration; in a second run, kill the migration halfway and run it again.
    oracle: The migration succeeds, and row counts and checksums equal those taken before it plus the acknowledged writes.

  - id: id-collision
    name: Id collision
    core: true
    aliases: [collision, id reuse, duplicate id, sequence reuse]
    failure: An id or a sequence number is handed out twice.
    mechanism: The counter is saved after its value is used, wraps around, or has a legal value such as zero that also means "none".
    promise: Each id names one thing, across restarts and over its whole range
    hypothesis: "{symbol} reuses an id after a restart, or mistakes an id at the edge of its range for another"
    claim_categories: [safety]
    categories: [correctness]
    techniques: [property-and-metamorphic, crash-recovery-and-upgrade]
    nemeses: [kill, leader-isolation]
    model: counter
    checker: final-state-invariant
    scenario: ids_stay_unique_across_restart
    workload: Four clients create objects through {symbol}, starting from ids 0, 1 and the maximum less one.
    faults: Kill the allocator right after it hands out an id, and restart it.
    oracle: The count of distinct ids equals the count of acknowledged creations, and each object is read back under its own id.

  - id: change-feed-gap
    name: Change-feed gap
    core: true
    aliases: [change feed, changefeed, watch, cdc]
    failure: A watch or a feed skips events or repeats them.
    mechanism: The hand-over from history to live events, or a resume after a disconnect, is off by one or waits for an event that never comes.
    promise: A subscriber sees every event once, in order, and learns how far it has got
    hypothesis: A subscriber that is catching up through {symbol} misses an event, gets one twice, or stalls
    claim_categories: [ordering, liveness]
    categories: [correctness, idempotency / replay]
    techniques: [jepsen-and-elle, deterministic-simulation]
    nemeses: [slow-follower, compaction-under-load, full-partition]
    model: queue
    checker: prefix-order
    scenario: subscribers_see_each_event_once
    workload: Subscribers start from old and current positions through {symbol}, on one busy key and on one that goes quiet.
    faults: Stall a subscriber until it falls behind, then let it catch up, with and without further writes.
    oracle: Each subscriber's events equal the committed log from its start position, and each of its requests is answered within 5 s.

  - id: cross-shard-atomicity
    name: Cross-shard atomicity
    core: true
    aliases: [cross shard, cross partition, multi key, multi shard, atomicity]
    failure: Part of a commit that spans several keys is visible without the rest.
    mechanism: The parts are written one by one, and a reader or a crash falls between them.
    promise: A commit over several keys is visible whole or not at all
    hypothesis: A failure between the writes of {symbol} leaves some of them visible and the rest missing
    claim_categories: [isolation, safety]
    categories: [correctness, partial failure]
    techniques: [jepsen-and-elle, deterministic-simulation]
    nemeses: [kill, io-error]
    model: map
    checker: serializability
    scenario: multi_key_commit_is_all_or_nothing
    workload: Clients move amounts between keys through {symbol} while readers sum all keys.
    faults: Fail or kill the writer after each of its writes in turn.
    oracle: Every read sums to the starting total, and the history is serializable.

  - id: clock-skew
    name: Clock skew
    core: true
    aliases: [clock]
    failure: Safety depends on a bound between clocks that nothing enforces.
    mechanism: Wall-clock times from different machines are compared, or a duration is measured on a clock that can step.
    promise: Order and expiry stay correct when clocks disagree or step
    hypothesis: "{symbol} orders or expires by a wall clock, and decides wrongly when that clock steps"
    claim_categories: [safety, ordering]
    categories: [correctness]
    techniques: [deterministic-simulation, chaos-and-fault-injection]
    nemeses: [clock-jump, slow-clock]
    model: register
    checker: linearizability
    scenario: order_holds_when_clocks_step
    workload: Clients on two nodes write and read one key through {symbol}.
    faults: Step one node's clock forward, then back, by twice the longest timeout.
    oracle: The history is linearizable by the recorder's own clock, and nothing expires before its duration has passed.

  - id: auth-quota-divergence
    name: Auth or quota divergence
    core: true
    aliases: [auth, quota, credential]
    failure: Nodes disagree about credentials, quotas or metadata.
    mechanism: Such state travels outside the replicated log, or is cached and not refreshed after a snapshot or a restart.
    promise: Every node gives the same answer about a credential or a quota
    hypothesis: A node that missed an update goes on deciding in {symbol} from old credentials or limits
    claim_categories: [safety, operational]
    categories: [correctness, configuration]
    techniques: [chaos-and-fault-injection, jepsen-and-elle]
    nemeses: [minority-partition, config-divergence]
    model: map
    checker: reconciliation
    scenario: revocation_reaches_every_node
    workload: Grant, use and revoke access, sending the same request through {symbol} on every node after each step.
    faults: Cut one node off during the revocation, then heal it, once by log replay and once by snapshot.
    oracle: At quiescence the answers of all nodes are equal, and 0 requests succeed with the revoked grant.

  - id: lease-expiry
    name: Lease expiry
    core: true
    aliases: [lease]
    failure: A lease runs out under load or in a pause, and its holder carries on.
    mechanism: Renewal shares a thread or a timer with the work, or stops before the work does, and no fencing token rejects the late write.
    promise: A lease has one holder at a time, and is renewed for as long as that holder works
    hypothesis: "{symbol} lets a lease lapse while its holder is still working, so a second holder starts"
    claim_categories: [safety]
    categories: [correctness, liveness]
    techniques: [chaos-and-fault-injection, deterministic-simulation]
    nemeses: [pause, graceful-stop]
    model: lease
    checker: exclusion
    scenario: lease_has_one_holder_during_long_work
    workload: Two workers compete through {symbol} for a task that lasts three times the lease.
    faults: None at first; then ask the holder to stop gracefully in mid-task; then pause it past the lease.
    oracle: No two holders' writes interleave, and without a pause the lease is renewed in time and the task runs exactly once.

  - id: idempotency-cold-cache
    name: Idempotency with a cold cache
    core: true
    aliases: [idempoten, cold cache, dedup]
    failure: Deduplication forgets a request after a restart or a cache miss.
    mechanism: The record of seen requests is kept in memory or apart from their effects, or a retry mints a new token.
    promise: A retried request takes effect once
    hypothesis: A retry that reaches {symbol} after a lost reply is not recognised, and takes effect again
    claim_categories: [idempotency]
    categories: [idempotency / replay]
    techniques: [jepsen-and-elle, crash-recovery-and-upgrade]
    nemeses: [loss, kill]
    model: ledger
    checker: exactly-once
    scenario: retry_takes_effect_once_across_restart
    workload: Clients send keyed requests through {symbol} and retry each with the same key until it is answered.
    faults: Drop the reply after the effect; in a second run, also restart the server before the retry.
    oracle: Each key has exactly one effect, and every reply for it is the same.

  - id: head-of-line-block
    name: Head-of-line blocking
    core: true
    aliases: [head of line, hol blocking, outbox]
    failure: One stuck item holds up everything behind it.
    mechanism: Slow work is done while holding a lock, a queue's only consumer or an event loop that unrelated work also needs.
    promise: One slow operation does not hold up unrelated ones
    hypothesis: One slow call in {symbol} holds up unrelated operations until it ends
    claim_categories: [liveness, performance]
    categories: [liveness, performance / fairness]
    techniques: [chaos-and-fault-injection, performance-and-benchmarking]
    nemeses: [slow-disk, slow-follower]
    model: queue
    checker: slo-threshold
    scenario: slow_call_does_not_block_others
    workload: One client makes a large request through {symbol} while others make small reads and writes on the same object.
    faults: Stall the large request's I/O for 5 s.
    oracle: The other clients' p99 latency stays under 3 times its value without the stall.

  - id: data-race
    name: Data race
    aliases: [data race, race condition, use after free]
    failure: Shared state is used outside its lock, or after its owner has released it.
    mechanism: An access moves out of the critical section, or a buffer or object is freed or recycled while another task still holds it.
    promise: Shared state is only used under its lock and within its lifetime
    hypothesis: "{symbol} uses shared state while another task changes or releases it"
    claim_categories: [safety]
    categories: [correctness]
    techniques: [deterministic-simulation, property-and-metamorphic]
    nemeses: [pause]
    model: other
    checker: property-assertion
    scenario: shared_state_is_race_free
    workload: Run {symbol} in a loop beside the other users of its state, under a race detector or sanitizer.
    faults: Hold it just before the access while another task writes or releases the state.
    oracle: The detector reports 0 races, nothing crashes, and the results equal those of a serial run.

  - id: deadlock
    name: Deadlock
    aliases: [deadlock, lost wake]
    failure: A task waits for something that will never happen.
    mechanism: Locks are taken in two orders or twice, a wake-up is missed, or a flag that gates progress is left set on an error path.
    promise: Every accepted operation ends, and a failed one leaves the system able to serve
    hypothesis: A path through {symbol} leaves a lock held, a flag set or a waiter unwoken, and later operations wait for ever
    claim_categories: [liveness]
    categories: [liveness]
    techniques: [deterministic-simulation, chaos-and-fault-injection]
    nemeses: [delay, io-error]
    model: lock
    checker: bounded-progress
    scenario: serves_again_after_every_exit
    workload: Take each branch of {symbol}, then repeat the operation and make an ordinary write.
    faults: Make the operation fail, then time out, without restarting the node.
    oracle: Each call returns within 5 s and the write after it succeeds; on a timeout, dump all stacks.

  - id: error-swallowed
    name: Swallowed error
    aliases: [swallow, error handling]
    failure: A failure is ignored, or handled as if it were a different one.
    mechanism: A check is dropped or made conditional, or a function starts to return something that its unchanged callers read another way.
    promise: A failure reaches the caller as what it is, and success is never reported for it
    hypothesis: A failure or an empty result in {symbol} reaches its callers as something else
    claim_categories: [safety, operational]
    categories: [partial failure]
    techniques: [chaos-and-fault-injection, property-and-metamorphic]
    nemeses: [io-error, delay]
    model: other
    checker: differential
    scenario: failures_reach_callers_unchanged
    workload: Reach {symbol} from each of its callers.
    faults: Make each call inside it fail, time out and return nothing, one at a time.
    oracle: Each caller's result and stored state equal those on the base commit, except where the change means them to differ.

  - id: mixed-version
    name: Mixed versions
    aliases: [mixed version, version skew, rolling upgrade]
    failure: Old and new nodes, or new code and old data, misread each other.
    mechanism: A field changes its number, type or meaning, or a new one carries something that an old reader must not ignore.
    promise: Adjacent releases can share a cluster and read each other's data
    hypothesis: The previous release misreads what {symbol} now writes, or the other way round
    claim_categories: [operational, safety]
    categories: [upgrade / rollback]
    techniques: [crash-recovery-and-upgrade, fuzzing]
    nemeses: [mixed-versions, rolling-restart]
    model: log
    checker: differential
    scenario: adjacent_versions_read_each_other
    workload: Write {symbol} with every field set, from the base build and from this one, and read it with the other.
    faults: Upgrade one node of three, make each version the leader in turn, then roll back.
    oracle: Both builds decode equal values or refuse with an error, and all nodes end with the same state hash.

  - id: retry-storm
    name: Retry storm
    aliases: [retry storm, thundering herd, reconnect storm]
    failure: Retries or reconnects multiply the load that caused them.
    mechanism: Back-off or jitter is missing, layers each retry, or a new attempt starts while the last one is still running.
    promise: Retries back off, stay bounded, and succeed soon after the fault ends
    hypothesis: While a peer flaps, {symbol} piles up attempts, or does not retry when it should
    claim_categories: [liveness, performance]
    categories: [partial failure, performance / fairness]
    techniques: [chaos-and-fault-injection, performance-and-benchmarking]
    nemeses: [full-partition, metadata-outage]
    model: counter
    checker: slo-threshold
    scenario: retries_stay_bounded_while_peer_flaps
    workload: Twenty clients depend on one peer through {symbol}.
    faults: Drop and restore the connection ten times, each time before the last attempt has finished.
    oracle: Each client has at most 1 attempt in flight, and all are served within 2 back-off periods of the last restore.

  - id: resource-leak
    name: Resource leak
    aliases: [resource leak, memory leak, goroutine leak, descriptor leak]
    failure: Descriptors, tasks, timers or memory outlive the operation that took them.
    mechanism: An early return or a reassignment skips the release, so that each repeat keeps a little more.
    promise: An operation releases what it took, whether it succeeds or fails
    hypothesis: Each pass through {symbol} leaves a descriptor, task or timer behind
    claim_categories: [operational]
    categories: [partial failure, liveness]
    techniques: [chaos-and-fault-injection, performance-and-benchmarking]
    nemeses: [io-error, full-partition]
    model: counter
    checker: final-state-invariant
    scenario: repeats_leave_nothing_open
    workload: Run {symbol} to completion 200 times in one process.
    faults: None in the first half; in the second, fail it at each early return in turn.
    oracle: The counts of open descriptors, tasks and timers equal those after the first pass.

  - id: shutdown-cancellation
    name: Shutdown and cancellation
    aliases: [shutdown, cancellation]
    failure: Stopping or cancelling loses work, hangs, or races with starting.
    mechanism: A task registers after the wait has begun, or something that work in flight still needs is stopped first.
    promise: A stop waits for accepted work or fails it cleanly, and then returns
    hypothesis: A stop or cancel that overlaps {symbol} hangs, crashes, or abandons accepted work
    claim_categories: [liveness, operational]
    categories: [liveness, partial failure]
    techniques: [deterministic-simulation, chaos-and-fault-injection]
    nemeses: [graceful-stop]
    model: queue
    checker: bounded-progress
    scenario: stop_is_clean_at_any_moment
    workload: Start, submit work through {symbol} and stop, 200 times, under a race detector where there is one.
    faults: Stop or cancel right after start, before queued work begins, and in the middle of long work.
    oracle: The stop returns within 5 s with 0 crashes, each accepted operation completes or fails exactly once, and no task is left.

  - id: tenant-leak
    name: Tenant leak
    aliases: [tenant leak, cross tenant]
    failure: Data or traffic crosses an access boundary.
    mechanism: One path leaves the owner out of a key, a filter or a cache, or matches a wider pattern than was granted.
    promise: A tenant receives only what it owns or was granted
    hypothesis: A name or pattern that only partly matches a grant gets through {symbol} to another tenant's data
    claim_categories: [boundary]
    categories: [correctness]
    techniques: [property-and-metamorphic, fuzzing]
    nemeses: [rolling-restart, config-divergence]
    model: map
    checker: access-matrix
    scenario: only_granted_data_is_delivered
    workload: Tenant A marks all its data and grants B a part; B asks through {symbol} with exact, wider and partly overlapping names and wildcards.
    faults: None at first; then reconnect B and restart the node.
    oracle: The set of markers that B receives equals the intersection of what it asked for and what it was granted.

  - id: starvation
    name: Starvation
    aliases: [starv, noisy neighbo]
    failure: A node, a group or a task never gets its turn.
    mechanism: A priority, a limit or a rejection always falls on the same party, and nothing ages it back in.
    promise: Every eligible node or task makes progress
    hypothesis: "{symbol} turns the same node or task away every time, so it never makes progress"
    claim_categories: [liveness, fairness]
    categories: [liveness, performance / fairness]
    techniques: [deterministic-simulation, performance-and-benchmarking]
    nemeses: [slow-follower, leader-isolation]
    model: queue
    checker: bounded-progress
    scenario: every_party_makes_progress
    workload: One heavy party and several light ones compete through {symbol}.
    faults: Let one light party drop out and come back with stale state.
    oracle: Each party completes at least 1 operation in every 10 timeout periods after it is back.

  - id: config-default
    name: Changed default
    aliases: [default, zero value]
    failure: A new default or zero value changes behaviour for those who set nothing.
    mechanism: A value that other timeouts or limits were sized against moves, or "unset" can no longer be told from zero.
    promise: An installation that sets nothing behaves after an upgrade as it did before
    hypothesis: With nothing set, the value in {symbol} now breaks a timeout or limit that relied on the old one
    claim_categories: [operational]
    categories: [configuration, upgrade / rollback]
    techniques: [property-and-metamorphic, crash-recovery-and-upgrade]
    nemeses: [config-divergence, delay]
    model: other
    checker: differential
    scenario: unset_config_keeps_its_behaviour
    workload: Drive {symbol} on the base build and on this one, with the setting unset, zero, and at its old value.
    faults: Inject a delay or a load that lies between the old value and the new one.
    oracle: Outcomes are equal on both builds, except for the differences that the change documents.
