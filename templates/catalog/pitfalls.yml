# {symbol} stands for the code under test. Lists in brackets give the best fit first.
#
# words and the lists of a guide are lower-case words and phrases between commas, and a final * stands for any ending.
# They hold the terms of the field, never a name that only one project uses. Words that any code has, such as err,
# lock and config, are left to the signals.
#
# A signal's probe stands under the first pitfall that the signal points at. {subject} is the lock, field, call or
# condition concerned.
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
    words: cas, compare and, upsert, overwrite, conflict*, merge*, tombstone*, mvcc, optimistic, etag
    guide:
      names: put, compare and swap, cas, upsert, compare and set, increment
      signs: revision, version, expected, compare, prev, lock, seq, conflict
      topic: lost update*, compare and swap, cas, concurrent put*, concurrent writ*, concurrent update*, conflict*,
        overwrit*, lineariz*
      faults: [partition, bad-messages, leader-change, failpoint, concurrency]
      breaks_linearizability: true
    probes:
      store-after-cas: Let another task change {subject} between the swap and the store in {symbol}.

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
    words: stale, cache, cached, readindex, readonly, visible, visibility, iter, iterator, tombstone*, invalidate*,
      seek
    guide:
      names: read index, linearizable read, read only, stale
      signs: leader, applied, commit*, index, quorum, cache, lease, term
      topic: stale read*, read index, read only, lineariz*, serializable, read after write, consistent read*
      faults: [partition, bad-messages, leader-change, failpoint]
      breaks_linearizability: true
    probes:
      invalidation-removed: Read a key, change it through {symbol}, which used to call {subject}, and read it again.
      leader-check-changed: Move leadership just before and just after {symbol} tests {subject}, in states where each of its operands in turn decides the branch.
      state-write-removed: Run {symbol} twice with different inputs, then every other reader of {subject}.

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
    words: replica*, follower*, append entry, append entries, catchup, truncate*, propagat*, resync, term, matchindex,
      inflight*, raft, apply, applied, slave*, standby, diverg*, checksum
    guide:
      names: apply entr*, apply snapshot, append entr*, catchup, catch up, install snapshot, replicate
      signs: term, index, commit*, snapshot, applied, leader, peer*, follower
      topic: diverge*, desync*, inconsisten*, catchup, catch up, replicat*, behind follower, follower behind,
        log matching, slow follower, same state, restore snapshot, append entr*
      faults: [crash, restart, partition, bad-messages, leader-change, failpoint]
      breaks_linearizability: true
    probes:
      step-made-conditional: Take {symbol} both ways at {subject}, then run what relied on the step that is now skipped.
      epoch-check-changed: Give {symbol} a lower, an equal and a higher term or epoch than the current one, from each kind of sender, in states where each operand of {subject} in turn decides the branch.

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
    words: lineariz*, readindex, epoch, fence*, fencing, barrier
    guide:
      names: linearizable, become leader, leader change, propose
      signs: term, epoch, leader, commit*, index, wait, applied
      topic: lineariz*, linearis*, strict serializ*, old leader, stale leader, previous term, prior term,
        leader change*
      faults: [crash, partition, bad-messages, leader-change, failpoint]
      breaks_linearizability: true
      needs_history: true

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
    words: ack, acks, acked, acknowledg*, confirm*, reply, deliver*, redeliver*, durable, fsync, gc, garbage
    guide:
      names: sync, flush, commit, save, persist*, fsync, ack
      signs: fsync, fdatasync, sync, flush, write, persist*, quorum, stable, commit*, index
      topic: durab*, data loss, fsync*, sync, synced, persist*, acknowledged, lost, stable storage, survive*, flush*
      faults: [crash, restart, partition, leader-change, io-error, corruption, failpoint]
      breaks_linearizability: true
    probes:
      ack-before-durable: Cut the power just after {subject} in {symbol}.
      sync-removed: Cut the power just after {symbol} returns, discarding what {subject} would have synced.
      deletion-changed: Trigger {subject} while a lagging replica, an open reader and recovery each still need the oldest data.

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
    words: member*, voter*, nonvoter, learner*, vote, votes, prevote, elect*, candidate*, campaign, quorum, reconfig*,
      failover, switchover, rebalanc*, stepdown, promot*, demot*, leadership, joint, peers
    guide:
      names: configuration change, add member, remove member, promote member, add peer, remove peer, add voter, joint,
        reconfigur*, membership
      signs: member*, peer*, voter*, learner*, quorum, leader, conf
      topic: member, members, membership, configuration change, remove peer, add peer, add node, remove node,
        learner*, joint, reconfig*, voter*, scale down
      faults: [crash, restart, partition, bad-messages, leader-change, failpoint]
    probes:
      quorum-check-changed: Decide {subject} with a bare quorum, with one short of it, and with a member that is joining or has no vote.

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
    words: recover*, restart*, restor*, replay*, wal, journal, checkpoint*, snapshot*, snap, persist*, bootstrap*,
      manifest, fsync, crash*, reopen, startup, rewind, stable, memtable, compact*, load
    guide:
      names: recover*, replay*, restore*, repair, rebuild*, load state, bootstrap
      signs: wal, snapshot, file, index, crc, checksum, truncate, entries, seq, state
      topic: recover*, replay*, restore*, restart*, crash*, repair*, reopen*, torn, corrupt*, rebuild*
      faults: [crash, restart, corruption, failpoint]
    probes:
      marker-apart-from-data: Force a flush and kill the process between {subject} and the write of its data.
      write-order-changed: Kill the process just before and just after {subject} in {symbol}.
      marker-changed: Force a flush and kill the process just after {subject} moves, and after an operation that fails.
      assertion-added: Reach the new check on {subject} just after a start, and after each kind of recovery that the system has.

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
    words: migrat*, schema*, backfill, column*, ddl
    guide:
      names: migrat*, upgrade schema, convert
      signs: schema, version, legacy, old, format, table
      topic: migrat*, schema, convert*, legacy
      faults: [crash, restart, corruption, failpoint, mixed-versions]
    probes:
      table-changed: Migrate a store that holds rows with {subject}, while the previous release still reads and writes it.
      constraint-without-backfill: Migrate a store that holds rows which break the new constraint on {subject}.
      migration-blocks-writes: Migrate {subject} with a million rows while writers run.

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
    words: uuid, ulid, nextid, newid, idgen, nonce, allocate, allocator, generator, seqnum
    guide:
      names: next id, new id, generate id, next seq*, allocate id, gen id, next sequence
      signs: id, seq, next, rand*, atomic, counter, hash, time
      topic: unique*, collision*, collide*, same id, duplicate id, reuse*, next id
      faults: [crash, restart, leader-change, corruption, failpoint, concurrency]
    probes:
      id-allocation-changed: Allocate on both sides of a restart, and of each reset of {subject}.
      zero-value-changed: Run {symbol} with {subject} at zero, at one and unset.
      integer-narrowed: Start {subject} just below its new limit, and cross it.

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
    words: watch*, feed, changefeed, cdc, cursor, revision, rev, resume, subscriber*, consumer*, offsets
    guide:
      names: watch, notify, send loop, changefeed, subscribe, broadcast
      signs: event*, rev, revision, seq, watcher*, cursor, offset, pending, compact*
      topic: watch*, changefeed, redeliver*, in order, out of order, gap, gaps, subscriber*, missed
      faults: [restart, partition, bad-messages, leader-change, failpoint, compaction]
    probes:
      boundary-changed: Put {subject} exactly on its boundary, and one to each side, zero included.
      cursor-changed: Resume with {subject} at the last event seen, one before it and one after it.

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
    words: txn, transaction*, rollback, prepare, shard*, twophase, abort
    guide:
      names: txn, transaction, atomic batch, batch commit, commit batch, write batch, two phase, apply batch
      signs: commit*, rollback, abort, batch, lock, write, ops, compare
      topic: atomic*, txn, transaction*, all or nothing, partial batch
      faults: [crash, restart, leader-change, io-error, corruption, failpoint]
    probes:
      transaction-split: Kill the process between each pair of writes that used to share {subject}.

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
    words: clock*, skew, drift, wall, monotonic, timestamp*, hlc
    guide:
      names: expire*, expiry, ttl, age, timestamp
      signs: now, unix, unix nano, since, system time, current time millis, wall
      topic: clock*, skew, monotonic time, drift, expir*, ttl, max age
      faults: [clock-change]
    probes:
      wall-clock-used: Step the clock back and forward across {subject} in {symbol}.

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
    words: auth, authn, authenticat*, credential*, quota*, jwt, password, acl, permission*, role, roles
    guide:
      names: revoke permission, revoke role, change password, quota
      signs: auth*, permission*, token, role, limit*, quota, revision, claims, cache
      topic: revoke*, revocation*, quota*, token, credential*, auth*
      faults: [crash, restart, partition, bad-messages, leader-change, failpoint]
    probes:
      access-check-changed: Send requests on both sides of {subject}, with a revoked grant and with another party's.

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
    words: lease*, ttl, expir*, renew*, keepalive, heartbeat*, session*
    guide:
      names: lease, leases, renew, keep alive, check quorum
      signs: ttl, expir*, renew*, deadline, primary, leader, remaining, active, quorum, lease
      topic: lease, leases, renew*, keep alive, check quorum, lock expir*
      faults: [restart, partition, bad-messages, leader-change, clock-change, failpoint]
    probes:
      heartbeat-changed: Run work that outlasts the lease, and start a graceful stop in the middle, so that only {subject} can keep it.
      timer-changed: Run work through {symbol} that outlasts several periods of its timer, once undisturbed and once across a graceful stop.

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
    words: idempoten*, dedup*, duplicate*, unique*, seen
    guide:
      names: dedup*, dedupe, idempot*, duplicate*, message id
      signs: id, cache, window, seen, seq, map, ts, key
      topic: idempoten*, dedup*, duplicate*, exactly once, at most once, message id, twice
      faults: [crash, restart, partition, bad-messages, leader-change, corruption, failpoint]
    probes:
      token-minted-in-retry: Drop the reply to the first attempt, so that {subject} runs again.
      dedup-check-changed: Send a true repeat and a new request that looks like one to {subject}, before and after a restart.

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
    words: backpressure, throttl*, blocking, flowcontrol, semaphore, backlog
    guide:
      names: write loop, send loop, dispatch, inflight*, flow control, enqueue
      signs: queue, pending, buffer, chan, full, block*, stall*, deadline, cap
      topic: slow consumer*, head of line, block, blocked, blocking, stall*, flow control, backpressure, inflight*
      faults: [partition, bad-messages, failpoint, concurrency]
    probes:
      lock-across-io: Stall the I/O that {symbol} does under {subject}, while writers and other readers need that lock.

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
    workload: Run {symbol} in a loop beside the other users of its state, under a race detector where there is one.
    faults: Hold it just before the access while another task writes or releases the state.
    oracle: The detector reports 0 races, nothing crashes, and the results equal those of a serial run.
    words: atomic*, volatile, concurrent*, recycl*, refcount, unref, retain, free, async
    guide:
      names: reload, swap, reset, update config
      signs: spawn, atomic, r lock, unlock
      topic: race, races, data race, concurrent*, thread safe, safe for concurrent
      faults: [concurrency]
    probes:
      ownership-changed: Delay one holder's late reply or use until after {subject} in {symbol}, and reuse the object at once.
      field-outside-lock: Hold {symbol} just before it uses {subject} while another task writes that field under its lock.
      lock-removed: Run {symbol} at the same moment as each other user of {subject}, and as itself.
      lock-weakened: Run two calls of {symbol} at once, both inside {subject}.
      lock-scope-narrowed: Hold {symbol} at the step that now runs outside {subject}, while a retry and a writer reach the same state.
      made-concurrent: Delay {subject} until the steps after it in {symbol} have run; in a second run, until shutdown.
      container-type-changed: Put several entries in {subject}, and run every unchanged reader of it while it changes.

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
    words: cond, condvar, latch, wait, waiter*, blocked, unblock*, inprogress
    guide:
      names: wait, drain, transfer
      signs: lock, r lock, cond, wg, done, notify
      topic: deadlock*, hang, hangs, stuck, lock order*, lock inversion, blocks until, block forever
      faults: [partition, bad-messages, leader-change, failpoint, cancellation, concurrency]
    probes:
      early-exit-added: Make {subject} hold in {symbol}, then send nothing more that could repeat the skipped step.
      lock-taken-twice: Take the branch of {symbol} that asks for {subject} while it holds it, with a writer queued.
      lock-not-released: Leave {symbol} by the new early exit, then call anything that needs {subject}.
      lock-nested: Hold {symbol} before it takes {subject}, while another task holds that lock and wants the outer one.
      lock-scope-widened: Make the call that {symbol} now makes under {subject} block, or need that lock itself.
      wakeup-removed: Park a waiter, take the path of {symbol} that no longer reaches {subject}, and send no more traffic.
      flag-reset-changed: Make {symbol} fail, time out and be cancelled in turn, then repeat what {subject} gates.
      wait-added: Reach {subject} while what it waits for has stopped, and again while that needs the caller's own thread.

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
    project_oracle: Each injected failure comes back to its caller as an error, 0 as success, and the stored state equals that before the call.
    words: exception, ignore*, errno, suppress*
    guide:
      names: write, truncate, rotate, purge, compact
      signs: rename, remove, sync, open file, write at, write file, seek, close
      topic: write err*, io error, disk full, no space, enospc, permission err*, fail, fails, failure, read only file*
      faults: [io-error, failpoint]
    probes:
      error-dropped: Make {subject} fail in {symbol}.
      error-made-conditional: Make the call in {symbol} fail while {subject} is false.
      error-added: Make {symbol} return {subject} to each of its callers.
      guard-removed: Reach {symbol} in the state that the dropped check on {subject} was there for.
      guard-loosened: Reach {symbol} in a state where {subject} alone decides the branch.
      condition-changed: Reach {symbol} with inputs on which {subject} and the old condition disagree.
      return-changed: Make {symbol} return {subject} to each unchanged caller, and check what each does next.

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
    words: version*, compat*, legacy, upgrade*, downgrade*, protocol, encod*, decod*, marshal*, unmarshal*, serializ*,
      deserializ*
    guide:
      names: decode*, downgrade, cluster version, deserialize, negotiate*
      signs: version, magic, legacy, proto, compat*, semver, uvarint
      topic: downgrad*, upgrad*, mixed version*, compatib*, backward*, old version, legacy, encod*
      faults: [mixed-versions]
    probes:
      format-incompatible: Write {subject} with each version and read it with the other.
      encoding-changed: Feed what the base build wrote to {symbol}, and the reverse, around {subject}.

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
    words: retry, retries, retri*, backoff, reconnect*, jitter, attempt*, redial
    guide:
      names: retry, reconnect*, backoff, redial
      signs: backoff, attempt*, jitter, delay, sleep, timer, retries
      topic: retry, retries, retried, reconnect*, backoff
      faults: [restart, partition, bad-messages, leader-change, failpoint, cancellation]
    probes:
      backoff-removed: Keep the peer failing, and count the attempts that {subject} used to space out.
      retry-added: Let {subject} take effect and then report a failure, many times in a row.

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
    words: fd, fds, leak*, descriptor, dispose, cleanup, unlink, pool
    guide:
      names: accept*, dial, create client, close connection, open
      signs: conn, close, listener, timer, spawn, fd
      topic: leak*, goroutine*, descriptor*, released, cleanup, clean up
      faults: [partition, bad-messages, leader-change, io-error, failpoint, cancellation]
    probes:
      close-removed: Repeat the path of {symbol} that used to reach {subject}, both when it succeeds and when it fails.
      close-skipped: Repeat the new early exit of {symbol}, which passes by {subject}.
      task-spawned: Trigger {symbol} again while its last task, {subject}, still runs; then stop.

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
    words: shutdown*, close, closed, closing, stop, stopped, stopping, cancel*, quit, drain*, graceful*, terminat*,
      interrupt*
    guide:
      names: shutdown, stop, close
      signs: done, cancel, wait, wg, quit, stop*, join, drain
      topic: shutdown, shut down, graceful*, stop, cancel*, close
      faults: [cancellation, concurrency]
    probes:
      cancel-removed: Cancel or stop while {symbol} is in the work that {subject} used to end.
      close-moved: Stop while work is in flight, and hold {symbol} on each side of {subject}.
      waitgroup-add-in-task: Stop and wait on {subject} straight after start, before the task of {symbol} has been scheduled.
      wait-removed: Keep the work behind {subject} running past the end of {symbol}.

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
    words: tenant*, account*, namespace*, authoriz*, authz, isolation
    guide:
      names: permitted, authorized, check permission*, authorize, check acl
      signs: perm*, account, tenant, namespace, deny, allow, role*, user
      topic: permission*, tenant*, isolation, cross account, unauthoriz*, authoriz*, acl, deny, denied
      faults: [restart, hostile-input]
    probes:
      tenant-scope-dropped: Use the same key under two values of {subject}.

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
    words: priority, priorities, fair*, starv*, schedul*, yield, preempt*, elect*, campaign, prevote
    guide:
      names: fair*, schedule*, rate limit*, throttle*, priority
      signs: queue, priority, limit*, weight, pending, next, wait*
      topic: fair*, starv*, priority, rate limit*, throttl*, round robin
      faults: [partition, bad-messages, leader-change, failpoint, concurrency]
    probes:
      guard-widened: Reach {symbol} in a state where {subject} alone turns the work away, and keep it so.
      work-limit-removed: Give {symbol} far more work than {subject} used to allow in one turn.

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
    words: default, defaults, getenv
    guide:
      names: default*, new config, validate
      signs: config, cfg, opts, timeout, tick, interval, default
      topic: default*, config validat*, validate config, unset, invalid config
    probes:
      setting-changed: Run with the shipped value of {subject}, under a load or delay between the old and the new.
      default-changed: Leave {subject} unset, under a load or delay that lies between its old and its new value.
