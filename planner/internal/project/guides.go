package project

import (
	"strings"

	"github.com/testplan/testplan/internal/planning/catalog"
	"github.com/testplan/testplan/planner/internal/survey"
)

// guide says how code that is open to a pitfall is recognised, and a test that looks for it.
// Its strings are phrase lists for evidence.Wording.
type guide struct {
	// A function is open to the pitfall where its name has one of names and its body two of signs.
	names, signs string
	// topic is what a promise, or a test, about the pitfall speaks of.
	topic string
	// faults are those that can bring it about. One is enough.
	faults survey.Faults
	// history is set where only a checker of concurrent histories can see it.
	history bool
}

const (
	crashes = survey.Crash | survey.Restart | survey.Failpoint | survey.Corruption
	splits  = survey.Partition | survey.BadMessages | survey.LeaderChange | survey.Failpoint
)

var guides = map[string]guide{
	"lost-update": {
		names: "put, compare and swap, cas, upsert, store msg, store raw, compare and set, increment",
		signs: "revision, version, expected, compare, prev, lock, seq, conflict",
		topic: "lost update*, compare and swap, cas, concurrent put*, concurrent writ*, concurrent update*, expected last, conflict*, overwrit*, lineariz*", faults: survey.Concurrency | splits,
	},
	"stale-read": {
		names: "read index, linearizable read, read notify, direct get, read only, read state*, stale",
		signs: "leader, applied, commit*, index, quorum, cache, lease, term",
		topic: "stale read*, read index, read only, lineariz*, serializable, direct get, read after write, consistent read*", faults: splits,
	},
	"replica-divergence": {
		names: "apply entr*, apply snapshot, append entr*, catchup, catch up, install snapshot, maybe append, replicate, apply stream, apply all",
		signs: "term, index, commit*, snapshot, applied, leader, peer*, follower",
		topic: "diverge*, desync*, inconsisten*, catchup, catch up, replicat*, behind follower, follower behind, hash kv, log matching, slow follower, same state, restore snapshot, append entr*, msg app*, follower append", faults: splits | survey.Restart | survey.Crash,
	},
	"linearizability-timing": {
		names: "linearizable, raft request, step leader, become leader, switch to leader, leader change, propose",
		signs: "term, epoch, leader, commit*, index, wait, applied",
		topic: "lineariz*, linearis*, strict serializ*, old leader, stale leader, previous term, prior term, leader change*", faults: splits | survey.Crash, history: true,
	},
	"lost-ack": {
		names: "sync, flush, commit, save, persist*, fsync, ack",
		signs: "fsync, fdatasync, sync, flush, write, persist*, quorum, stable, commit*, index",
		topic: "durab*, data loss, fsync*, sync, synced, persist*, acknowledged, lost, stable storage, survive*, flush*", faults: crashes | survey.IOError | survey.LeaderChange | survey.Partition,
	},
	"membership-race": {
		names: "conf change, add member, remove member, promote member, add peer, remove peer, peer remove, add voter, enter joint, leave joint, reconfigur*, membership",
		signs: "member*, peer*, voter*, learner*, quorum, leader, conf",
		topic: "member, members, membership, conf change, peer remove, remove peer, add peer, add node, remove node, learner*, joint, reconfig*, voter*, scale down", faults: splits | survey.Crash | survey.Restart,
	},
	"crash-recovery": {
		names: "recover*, replay*, restore*, repair, rebuild*, read all, load state, bootstrap",
		signs: "wal, snapshot, file, index, crc, checksum, truncate, entries, seq, state, backend",
		topic: "recover*, replay*, restore*, restart*, crash*, repair*, reopen*, torn, corrupt*, rebuild*", faults: crashes,
	},
	"schema-migration": {
		names: "migrat*, upgrade schema, convert, update storage version",
		signs: "schema, version, legacy, old, format, table",
		topic: "migrat*, schema, convert*, storage version, legacy", faults: survey.MixedVersions | crashes,
	},
	"id-collision": {
		names: "next id, new id, generate id, next seq*, allocate id, gen id, member id, next sequence",
		signs: "id, seq, next, rand*, atomic, counter, hash, time",
		topic: "unique*, collision*, collide*, same id, duplicate id, reuse*, next id", faults: crashes | survey.Concurrency | survey.LeaderChange,
	},
	"change-feed-gap": {
		names: "sync watchers, watch, notify, deliver msg, next msg, send loop, changefeed, subscribe, broadcast",
		signs: "event*, rev, revision, seq, sseq, watcher*, cursor, offset, pending, compact*",
		topic: "watch*, changefeed, ordered consumer, redeliver*, in order, out of order, gap, gaps, subscriber*, missed", faults: splits | survey.Compaction | survey.Restart,
	},
	"cross-shard-atomicity": {
		names: "txn, transaction, atomic batch, batch commit, commit batch, write batch, two phase, apply batch",
		signs: "commit*, rollback, abort, batch, lock, write, ops, compare",
		topic: "atomic*, txn, transaction*, all or nothing, partial batch", faults: crashes | survey.IOError | survey.LeaderChange,
	},
	"clock-skew": {
		names: "expire*, expiry, ttl, age, timestamp",
		signs: "now, unix, unix nano, since, system time, current time millis, wall",
		topic: "clock*, skew, monotonic time, drift, expir*, ttl, max age", faults: survey.ClockChange,
	},
	"auth-quota-divergence": {
		names: "revoke permission, revoke role, user delete, change password, update account, reload authorization, quota, auth enable, account limits, check revocation",
		signs: "auth*, permission*, token, role, limit*, quota, revision, claims, cache",
		topic: "revoke*, revocation*, quota*, token, credential*, account limit*, auth*", faults: splits | survey.Restart | survey.Crash,
	},
	"lease-expiry": {
		names: "lease, leases, renew, keep alive, extend lock*, check quorum, quorum active",
		signs: "ttl, expir*, renew*, deadline, primary, leader, remaining, active, quorum, lease",
		topic: "lease, leases, renew*, keep alive, check quorum, lock expir*, stalled", faults: splits | survey.ClockChange | survey.Restart,
	},
	"idempotency-cold-cache": {
		names: "dedup*, dedupe, idempot*, duplicate*, msg id",
		signs: "id, cache, window, seen, seq, map, ts, key",
		topic: "idempoten*, dedup*, duplicate*, exactly once, at most once, msg id, twice", faults: crashes | splits,
	},
	"head-of-line-block": {
		names: "write loop, flush outbound, send loop, dispatch, inflight*, flow control, stalled wait, enqueue",
		signs: "queue, pending, buffer, chan, full, block*, stall*, deadline, cap",
		topic: "slow consumer*, head of line, block, blocked, blocking, stall*, flow control, backpressure, inflight*", faults: survey.BadMessages | survey.Partition | survey.Concurrency | survey.Failpoint,
	},
	"data-race": {
		names: "reload, swap, reset, update config",
		signs: "spawn, atomic, r lock, unlock",
		topic: "race, races, data race, concurrent*, thread safe, safe for concurrent", faults: survey.Concurrency,
	},
	"deadlock": {
		names: "wait, drain, transfer, defrag*",
		signs: "lock, r lock, cond, wg, done, notify",
		topic: "deadlock*, hang, hangs, stuck, lock order*, lock inversion, blocks until, block forever", faults: survey.Concurrency | survey.Cancellation | survey.Failpoint | splits,
	},
	"error-swallowed": {
		names: "write, truncate, cut, rotate, purge, compact",
		signs: "rename, remove, sync, open file, write at, write file, seek, close",
		topic: "write err*, io error, disk full, no space, enospc, permission err*, fail, fails, failure, read only file*", faults: survey.IOError | survey.Failpoint,
	},
	"mixed-version": {
		names: "decode*, downgrade, cluster version, deserialize, negotiate*",
		signs: "version, magic, legacy, proto, compat*, semver, uvarint",
		topic: "downgrad*, upgrad*, mixed version*, mix version*, compatib*, backward*, old version, legacy, encod*", faults: survey.MixedVersions,
	},
	"retry-storm": {
		names: "retry, reconnect*, backoff, redial",
		signs: "backoff, attempt*, jitter, delay, sleep, timer, retries",
		topic: "retry, retries, retried, reconnect*, backoff", faults: splits | survey.Restart | survey.Cancellation,
	},
	"resource-leak": {
		names: "accept*, dial, create client, close connection, open",
		signs: "conn, close, listener, timer, spawn, fd",
		topic: "leak*, goroutine*, descriptor*, released, cleanup, clean up", faults: survey.Cancellation | survey.IOError | splits,
	},
	"shutdown-cancellation": {
		names: "shutdown, stop, close, lame duck",
		signs: "done, cancel, wait, wg, quit, stop*, join, drain",
		topic: "shutdown, shut down, graceful*, stop, cancel*, lame duck, close", faults: survey.Cancellation | survey.Concurrency,
	},
	"tenant-leak": {
		names: "permitted, authorized, can subscribe, pub allowed, check permission*, authorize, check acl, import authorized, service import",
		signs: "perm*, account, tenant, namespace, deny, allow, role*, user",
		topic: "permission*, tenant*, isolation, across accounts, cross account, unauthoriz*, authoriz*, acl, deny, denied", faults: survey.HostileInput | survey.Restart,
	},
	"starvation": {
		names: "fair*, schedule*, rate limit*, throttle*, priority, next waiting",
		signs: "queue, priority, limit*, weight, pending, next, wait*",
		topic: "fair*, starv*, priority, rate limit*, throttl*, round robin", faults: survey.Concurrency | splits,
	},
	"config-default": {
		names: "default*, baseline options, new config, validate",
		signs: "config, cfg, opts, timeout, tick, interval, default",
		topic: "default*, config validat*, validate config, unset, invalid config", faults: ^survey.Faults(0),
	},
}

// guideTo knows a team's own pitfall by its aliases.
func guideTo(pitfall catalog.Pitfall) guide {
	if g, ok := guides[pitfall.ID]; ok {
		return g
	}
	phrases := strings.Join(append([]string{strings.ReplaceAll(pitfall.ID, "-", " ")}, pitfall.Aliases...), ", ")
	return guide{names: phrases, topic: phrases, faults: ^survey.Faults(0)}
}

// needsFault is false for a pitfall that shows with no fault at all.
func (g guide) needsFault() bool { return g.faults != ^survey.Faults(0) }
