# A shape is what the rule drafter makes of a family of signals. It says no more than the signal shows, since the
# rules do not know what the code is for. {symbol} and {subject} are as in pitfalls.yml, which holds each signal's
# probe. Probes are the scenario's faults where the shape has a nemesis, and part of its workload where it has none.
#
# `history` is what the test records. A shape whose claim is serious also fills §7.M: `reduction` is the smallest run
# that can still fail, `landing` what shows that the nemesis struck, and `ambiguous` an outcome that reads both ways.
#
# No oracle asks that the change behave as its base, which a bug fix must not. Only formats are held to the base.
shapes:
  - signals: [guard-removed, guard-loosened, guard-widened, condition-changed, boundary-changed, zero-value-changed]
    scenario: handles_newly_routed_inputs
    promise: "{symbol} takes each branch only in a state that the branch can handle"
    claim_category: operational
    categories: [correctness]
    hypothesis: The changed condition in {symbol} sends some state down a branch that was not written for it
    technique: property-and-metamorphic
    deterministic: true
    oracle: For each case, the result and the state that is left equal values written down beforehand from the change's intent, and the next ordinary call succeeds.
    adequacy: Only states on which the old and the new condition disagree at {subject} can behave differently, and the cases are those states.
    history: the branch that {symbol} takes in each case, its result, and the state after it
  - signals: [early-exit-added, step-made-conditional, state-write-removed]
    scenario: skipped_step_is_not_missed
    promise: Nothing relies on a step that {symbol} skips
    claim_category: operational
    categories: [correctness]
    hypothesis: "{symbol} skips a step that later code still relies on"
    technique: property-and-metamorphic
    deterministic: true
    oracle: Each later reader of what the step sets gets the value that it needs, and each waiter on it returns within 5 s.
    adequacy: The test takes the path that skips the step at {subject}, and nothing repeats the step before its readers run.
    history: whether {symbol} took the step, and what each later reader gets
  - signals: [assertion-added]
    scenario: new_check_holds_in_legal_states
    promise: No legal state fails an assertion in {symbol}
    claim_category: operational
    categories: [correctness]
    hypothesis: A legal but rare state fails the new check in {symbol}, and stops the process
    technique: property-and-metamorphic
    workload: Call {symbol} with empty, zero and largest inputs.
    deterministic: true
    oracle: The check fires 0 times.
    adequacy: A check such as {subject} is written for the steady state, so the cases are the states that are not steady.
    history: the value of {subject} each time that {symbol} reaches it
  - signals: [error-added, return-changed]
    pitfall: error-swallowed
    scenario: callers_handle_new_result
    promise: Every caller of {symbol} handles each result that it can get
    claim_category: operational
    categories: [correctness, partial failure]
    hypothesis: A caller of {symbol} mistakes its new result for another
    technique: chaos-and-fault-injection
    nemesis: io-error
    workload: Reach {symbol} from each of its callers.
    deterministic: true
    oracle: Each caller returns within 5 s, releases what it took exactly once, and reports success only if its work was done.
    adequacy: The callers were written before {symbol} could give {subject}, and each is made to meet it.
    history: what each caller of {symbol} returns, and what it still holds
  - signals: [error-dropped, error-made-conditional]
    pitfall: error-swallowed
    scenario: reports_its_failures
    promise: "{symbol} does not report success for work that failed"
    claim_category: safety
    hypothesis: A failure inside {symbol} goes unreported, and its caller goes on as if the work were done
    technique: chaos-and-fault-injection
    nemesis: io-error
    workload: Call {symbol} once, then read back what it should have done.
    deterministic: true
    oracle: Either the call returns an error, or what is read back equals what was asked for.
    adequacy: The one failure that {symbol} can now miss is injected, and the read shows whether its answer was true.
    history: the injected error, what {symbol} returns, and what is read back
    reduction: one call of {symbol}, with one failure
    landing: the failing call in {symbol} returns the injected error
    ambiguous: work that is half done counts as not done
  - signals: [ack-before-durable, sync-removed]
    pitfall: lost-ack
    scenario: acked_writes_survive_power_loss
    promise: What {symbol} reports as written survives a power loss
    claim_category: durability
    hypothesis: "{symbol} reports a write as done before it is on disk"
    technique: crash-recovery-and-upgrade
    nemesis: power-loss
    workload: Write unique values through {symbol}, on a file layer that keeps only what was synced, and record each reply.
    deterministic: true
    oracle: After reopening, every acknowledged value is read back exactly once.
    adequacy: Unsynced data is discarded right after the reply, so the value survives only if something makes up for {subject}.
    history: each value given to {symbol}, its reply, and the values found after reopening
    reduction: one write through {symbol}, the power cut and one read
    landing: the reopened files hold only what was synced
    ambiguous: a write with no reply may be there or not
  - signals: [marker-apart-from-data, write-order-changed, marker-changed, transaction-split]
    pitfall: crash-recovery
    scenario: recovers_from_a_crash_midway
    promise: A crash between the steps of {symbol} leaves a state that recovery can use
    claim_category: durability
    hypothesis: A crash between two steps of {symbol} leaves one stored without the other
    technique: crash-recovery-and-upgrade
    nemesis: kill
    workload: Make unique writes through {symbol}, one of them rejected. After each fault, restart on the same data.
    deterministic: true
    oracle: It starts, every acknowledged write is there exactly once, and an unacknowledged one is whole or absent.
    adequacy: The gap around {subject} is the one that the change moves, and the crash is placed inside it.
    history: each write through {symbol}, its reply, the point of the kill, and the state after the restart
    reduction: one write through {symbol}, and one kill at {subject}
    landing: the last step that the process completed is on one side of {subject}
    ambiguous: a write that the kill cut short may be whole or absent
  - signals: [deletion-changed]
    pitfall: lost-ack
    scenario: deletes_only_unneeded_data
    promise: "{symbol} deletes nothing that is still needed"
    claim_category: durability
    hypothesis: "{symbol} deletes data that a reader or recovery still needs"
    technique: deterministic-simulation
    deterministic: true
    oracle: Each of them reads values equal to those written, before and after a restart.
    adequacy: "{subject} runs while the data is in use, so a deletion that comes too early fails a read."
    history: what {subject} deletes, and what each reader asks for and gets
    reduction: one reader of the oldest data, and one run of {subject}
    ambiguous: a reader that is told the data is gone passes only if the documentation allows that
  - signals: [invalidation-removed]
    pitfall: stale-read
    scenario: leaves_no_stale_copy
    promise: A read after {symbol} sees what it changed
    claim_category: safety
    hypothesis: A copy that {symbol} used to invalidate is served after it has gone stale
    technique: property-and-metamorphic
    deterministic: true
    oracle: The second read equals the new value.
    adequacy: The first read fills the copy, so the second is right only if something makes up for {subject}.
    history: both reads, and the value that {symbol} wrote between them
    reduction: "one key: a read, {symbol} and a read"
  - signals: [field-outside-lock, lock-removed, lock-weakened, lock-scope-narrowed, store-after-cas, made-concurrent]
    pitfall: data-race
    scenario: is_race_free
    promise: Concurrent use of the state in {symbol} gives the results of some serial order
    claim_category: safety
    hypothesis: Another task changes the state of {symbol} while it is in use
    technique: deterministic-simulation
    nemesis: pause
    workload: Run {symbol} beside the other users of its state, under a race detector where there is one.
    oracle: There are 0 races and 0 crashes, and the final state equals that of a serial run.
    adequacy: The tasks are made to overlap at {subject}, where the change leaves them unordered.
    history: the start, end and result of each call that overlaps {symbol}, and the final state
    reduction: two tasks with one call each, one of them held at {subject}
    landing: another call starts and ends while {symbol} is held
    ambiguous: if the other call blocks until {symbol} goes on, something still orders them, and that passes
  - signals: [ownership-changed, close-moved]
    pitfall: data-race
    scenario: releases_once_after_last_use
    promise: What {symbol} releases is released once, after its last use
    claim_category: safety
    hypothesis: "{symbol} releases something that is still in use, or does not release it"
    technique: deterministic-simulation
    nemesis: pause
    workload: Run {symbol} while another holder still uses the object, and count its uses and releases.
    deterministic: true
    oracle: The object is released exactly once, with 0 uses after that.
    adequacy: A use is held until after {subject}, which is the order that an early release needs.
    history: each use and release of the object that {symbol} handles, in order
    reduction: one object, one late use and one call of {symbol}
    landing: the held use ends after {subject}
  - signals: [container-type-changed]
    scenario: readers_fit_the_new_container
    promise: Every reader of {subject} sees all of its entries
    claim_category: operational
    categories: [correctness]
    hypothesis: Unchanged code still treats {subject} as the old kind of container
    technique: property-and-metamorphic
    deterministic: true
    oracle: The entries that each reader visits equal those that were put in.
    adequacy: A reader that misuses {subject} looks right while it is empty, so it is filled first.
    history: the entries put in {subject}, and those that each reader visits
  - signals: [lock-taken-twice, lock-not-released, lock-nested, lock-scope-widened]
    pitfall: deadlock
    scenario: does_not_deadlock
    promise: "{symbol} returns, and leaves no lock held"
    claim_category: liveness
    hypothesis: "{symbol} or the next caller waits for ever on {subject}"
    technique: deterministic-simulation
    nemesis: pause
    workload: Call {symbol}, then another operation that needs {subject}.
    deterministic: true
    oracle: Both calls return within 5 s once the test holds neither back. On a timeout, dump all stacks.
    adequacy: The order that would block on {subject} is forced, so a deadlock shows on the first run.
    history: who holds {subject} and who waits for it, from a dump of the stacks
  - signals: [wait-added]
    pitfall: deadlock
    scenario: new_wait_ends
    promise: "{symbol} returns, though it waits at {subject}"
    claim_category: liveness
    hypothesis: "{symbol} waits for ever at {subject}"
    technique: deterministic-simulation
    nemesis: pause
    workload: Call {symbol} from each of its callers.
    deterministic: true
    oracle: Each call of {symbol} returns within 5 s. On a timeout, dump all stacks.
    adequacy: Whatever should end the wait at {subject} is kept from doing so, and a wait with no other way out then hangs.
    history: how long {symbol} stays at {subject}, and the stacks if it does not return
  - signals: [wakeup-removed, flag-reset-changed]
    pitfall: deadlock
    scenario: leaves_no_waiter_stuck
    promise: Whoever waits on {symbol} is let through in the end
    claim_category: liveness
    hypothesis: A path through {symbol} misses {subject}, and a waiter stays stuck
    technique: deterministic-simulation
    deterministic: true
    oracle: The waiting operation returns within 5 s.
    adequacy: With no other traffic, nothing can hide a missed {subject} by doing it later.
    history: when {symbol} ends, and when the waiter returns
  - signals: [lock-across-io]
    pitfall: head-of-line-block
    scenario: slow_io_blocks_no_others
    promise: Slow I/O in {symbol} does not hold up other operations
    claim_category: performance
    hypothesis: "{symbol} holds {subject} through slow I/O, and everyone else waits"
    technique: chaos-and-fault-injection
    nemesis: slow-disk
    workload: Call {symbol} once, and meanwhile make a small read and a small write.
    deterministic: true
    oracle: The read and the write each return within 1 s, while the I/O is still stalled.
    adequacy: The stall outlasts the limit, so any wait on {subject} fails the test.
    history: the times of the read and the write, and of the stall in {symbol}
  - signals: [close-removed, close-skipped, task-spawned]
    pitfall: resource-leak
    scenario: leaves_nothing_open
    promise: "{symbol} releases what it takes, on every path"
    claim_category: operational
    hypothesis: Each pass through {symbol} leaves a descriptor, task or timer behind
    technique: property-and-metamorphic
    deterministic: true
    oracle: After 20 passes and a stop, the counts of open descriptors, tasks and timers equal those before the first.
    adequacy: Whatever {symbol} leaves open grows with each pass, so the counts cannot match by chance.
    history: the open descriptors, tasks and timers before and after the calls of {symbol}
  - signals: [cancel-removed, waitgroup-add-in-task, wait-removed]
    pitfall: shutdown-cancellation
    scenario: stops_cleanly
    promise: A stop ends the work of {symbol}, or waits for it
    claim_category: liveness
    hypothesis: Work that {symbol} started outlives a stop, or holds it up
    technique: deterministic-simulation
    nemesis: graceful-stop
    workload: Start work through {symbol}.
    oracle: The stop returns within 5 s with 0 crashes, and 0 of its tasks run after that.
    adequacy: The stop comes while the work behind {subject} is unfinished, which is the only time that it matters.
    history: when the stop returns, and when each task of {symbol} ends
  - signals: [heartbeat-changed]
    pitfall: lease-expiry
    scenario: keeps_its_lease_during_long_work
    promise: A holder's lease is renewed for as long as it works
    claim_category: liveness
    hypothesis: "{symbol} stops renewing while the holder is still at work"
    technique: deterministic-simulation
    oracle: The lease lapses 0 times, and the work runs exactly once.
    adequacy: The work outlasts the lease, so it ends in one holder's hands only if {subject} keeps running.
    history: the time of each renewal by {symbol}, and who holds the lease
  - signals: [timer-changed]
    scenario: timer_fires_when_due
    categories: [liveness]
    promise: The timed work of {symbol} is done when it is due, and not after a stop
    claim_category: liveness
    hypothesis: The timed work of {symbol} is done too seldom, or after a stop
    technique: deterministic-simulation
    oracle: The timed work is done once in each period until the stop has ended, and 0 times after.
    adequacy: The run of {symbol} spans several periods and a stop, so a missed or a stray firing changes the count.
    history: each time that the timed work of {symbol} is done, and the time of the stop
  - signals: [epoch-check-changed, leader-check-changed]
    pitfall: linearizability-timing
    scenario: tells_stale_from_current
    promise: "{symbol} acts on what is current, and refuses what is stale"
    claim_category: safety
    hypothesis: "{symbol} accepts something from an old term or leader, or refuses something current"
    technique: deterministic-simulation
    deterministic: true
    oracle: What is stale makes 0 changes to the state, and what is current takes effect exactly once.
    adequacy: Each operand of {subject} decides the branch in some case, so whichever of them changed is tried both ways.
    history: for each case, what {symbol} was given, its answer, and its state before and after
    reduction: the one case of {subject} that fails, on one node
  - signals: [quorum-check-changed]
    pitfall: membership-race
    scenario: counts_a_true_quorum
    promise: "{symbol} goes ahead with a quorum of voters, and only then"
    claim_category: membership
    hypothesis: "{symbol} counts a member that has no vote, or leaves out one that has"
    technique: property-and-metamorphic
    deterministic: true
    oracle: Each decision equals the one worked out by hand from the list of voters.
    adequacy: One vote decides each case of {subject}, so any miscount changes a decision.
    history: for each case, the members, which of them have a vote, and what {symbol} decides
    reduction: the fewest members with which {symbol} still decides wrongly
  - signals: [access-check-changed]
    pitfall: auth-quota-divergence
    scenario: admits_exactly_the_granted
    promise: "{symbol} admits those who have the right, and nobody else"
    claim_category: safety
    hypothesis: "{symbol} admits a caller that it should refuse, or refuses one that has the right"
    technique: property-and-metamorphic
    workload: Call {symbol} as an administrator, as an ordinary user and with no credentials.
    deterministic: true
    oracle: Each answer equals that of a table of who may do what, written from the documentation.
    adequacy: Each kind of caller meets {subject}, so a check that is too strict shows as well as one that is too lax.
    history: for each request, the caller, its grants and the answer of {symbol}
    reduction: one caller and one request to {symbol}
    ambiguous: an error other than a refusal is no proof that {symbol} refused
  - signals: [token-minted-in-retry, dedup-check-changed, retry-added]
    pitfall: idempotency-cold-cache
    scenario: retry_takes_effect_once
    promise: A request that is retried through {symbol} takes effect once
    claim_category: idempotency
    hypothesis: "{symbol} takes a retry for a new request, or a new request for a retry"
    technique: chaos-and-fault-injection
    nemesis: loss
    workload: Send requests with unique values through {symbol}.
    deterministic: true
    oracle: Each distinct request has exactly one effect.
    adequacy: The first attempt takes effect before {subject} runs again, so a retry that is not recognised shows as a second effect.
    history: each attempt through {symbol} with the id of its request, and each effect
    reduction: one request through {symbol}, one lost reply and one retry
    landing: "{symbol} sees the same request twice"
    ambiguous: an attempt with no reply may have taken effect
  - signals: [backoff-removed]
    pitfall: retry-storm
    scenario: retries_stay_bounded
    promise: "{symbol} spaces out its attempts while a peer is down"
    claim_category: performance
    hypothesis: "{symbol} retries in a tight loop while a peer is down"
    technique: chaos-and-fault-injection
    oracle: It makes under 100 attempts in 1 s.
    adequacy: The peer fails at once, so only something that makes up for {subject} can keep the count low.
    history: the time of each attempt that {symbol} makes
  - signals: [work-limit-removed]
    pitfall: starvation
    scenario: lets_other_work_run
    promise: A backlog in {symbol} does not keep other work waiting
    claim_category: liveness
    hypothesis: "{symbol} works through a whole backlog while all else waits"
    technique: performance-and-benchmarking
    oracle: A small request sent meanwhile is answered within 1 s.
    adequacy: The backlog is far over {subject}, so an unbounded turn lasts long enough to be seen.
    history: the backlog of {symbol}, and how long the small request waits
  - signals: [cursor-changed]
    pitfall: change-feed-gap
    scenario: resumes_without_gap_or_repeat
    promise: A reader that resumes through {symbol} sees each item once
    claim_category: ordering
    hypothesis: "{symbol} resumes one item early or late"
    technique: property-and-metamorphic
    deterministic: true
    oracle: The items that are read equal those written after the position, in order.
    adequacy: An error of one in {subject} drops or repeats an item at one of the three positions.
    history: the items written, the position given to {symbol}, and the items read after it
    reduction: three items, and one resumption through {symbol}
  - signals: [wall-clock-used]
    pitfall: clock-skew
    scenario: survives_a_clock_step
    promise: "{symbol} decides the same when the wall clock steps"
    claim_category: operational
    hypothesis: "{symbol} orders or expires wrongly when the wall clock steps"
    technique: deterministic-simulation
    nemesis: clock-jump
    workload: Call {symbol} twice.
    deterministic: true
    oracle: The order and the expiry of the results equal those of a run with a steady clock.
    adequacy: The clock moves between two readings of {subject}, in both directions.
    history: each reading of {subject}, and what {symbol} decides from it
  - signals: [id-allocation-changed, integer-narrowed]
    pitfall: id-collision
    scenario: values_stay_distinct
    promise: "{subject} neither repeats nor wraps"
    claim_category: safety
    hypothesis: "{subject} repeats or wraps in {symbol}"
    technique: property-and-metamorphic
    deterministic: true
    oracle: Each value that is read back equals the one expected, and 0 values repeat.
    adequacy: "{subject} can go wrong only at a reset or at its limit, and the test starts there."
    history: each value of {subject} that is issued or read back
    reduction: two values of {subject}, one on each side of the reset or limit
  - signals: [format-incompatible, encoding-changed]
    pitfall: mixed-version
    scenario: both_versions_read_it
    promise: This version and the one before it read each other's {symbol}
    claim_category: operational
    hypothesis: One version misreads what the other wrote in {symbol}
    technique: crash-recovery-and-upgrade
    nemesis: mixed-versions
    workload: Encode one value with every field set, and one with none.
    deterministic: true
    oracle: Each version decodes values equal to those written, in the fields that it knows, or refuses with an error.
    adequacy: Both directions are tried for {subject}, which covers an upgrade and a rollback.
    history: the bytes that each version writes for {subject}, and what the other makes of them
  - signals: [table-changed, constraint-without-backfill, migration-blocks-writes]
    pitfall: schema-migration
    scenario: migration_keeps_existing_rows
    promise: The migration of {symbol} succeeds on any rows that the previous release could write
    claim_category: operational
    hypothesis: The migration of {symbol} fails on existing rows, or breaks a writer that is still running
    technique: crash-recovery-and-upgrade
    workload: Fill the store under the old schema, with null, empty and duplicate values wherever it allows them.
    deterministic: true
    oracle: The migration succeeds, the row count equals that before it, and a write in the old form returns within 5 s.
    adequacy: An empty store passes any migration, so {subject} is given the rows that could stop it.
    history: the rows of {subject} before and after, and any error of the migration
  - signals: [setting-changed, default-changed]
    pitfall: config-default
    scenario: works_when_left_unset
    promise: An installation that sets nothing works with the new value of {subject}
    claim_category: operational
    hypothesis: The new value of {subject} breaks something that relied on the old one
    technique: property-and-metamorphic
    deterministic: true
    oracle: Each operation succeeds, or fails in exactly the way that the change documents.
    adequacy: Only what lies between the two values of {subject} can be treated differently, and the test runs there.
    history: the value of {subject} in force, and the result of each operation
