package inventory

import (
	"github.com/testplan/testplan/planner/internal/evidence"
)

// Faults is a set of things that a test does to a system besides using it.
type Faults uint

// The faults that can be told from a test's text.
const (
	Crash Faults = 1 << iota
	Restart
	Partition
	BadMessages
	LeaderChange
	MemberChange
	IOError
	Corruption
	ClockChange
	Failpoint
	MixedVersions
	Compaction
	Cancellation
	Concurrency
	HostileInput
)

// faultSigns gives, for each fault, the words of a call that injects it, and further words that
// give it away only in a test's name.
var faultSigns = []struct {
	fault              Faults
	name, calls, title string
}{
	{Crash, "crashes", "kill, sigkill, crash*, power loss, strict mem, reset to synced", "unclean, hard stop"},
	{Restart, "restarts", "restart*, reopen*, reboot*", "recover*, replay*"},
	{Partition, "partitions", "inject partition, partition network, network partition, blackhole*, isolate, cut, trans disconnect, cluster disconnect, disconnect all, fully connect, iptables", "network partition*, partitioned, split brain, isolated"},
	{BadMessages, "lost or delayed messages", "drop connections, drop message*, drop msg*, network drop, delay tx, delay rx, inject latency, pause, sigstop, reorder*, netem, toxi*, net proxy, create proxy", "slow consumer, slow follower, slow node, stale message*, old messages, old term"},
	{LeaderChange, "leader changes", "step down, stepdown, transfer leader*, move leader, failover, switchover, leadership transfer", "leader change*, new leader, leader loss"},
	{MemberChange, "membership changes", "member add, member remove, add member, remove member, add peer, remove peer, add voter, remove server, add node, remove node, conf change, member promote, add learner", "scale down, scale up, peer remove"},
	{IOError, "I/O errors", "errorfs, enospc, eio, inject error, disk full, faulty, chmod, fail write*, set write err*", "no space, io error, disk err*"},
	{Corruption, "corruption", "corrupt*, flip*, torn, os truncate, f truncate, ftruncate, set len", "truncated, partial write, bad crc, checksum"},
	{ClockChange, "clock changes", "fake clock, fakeclock, faketime, clock advance, advance time, advance clock, mock clock, fake timers, skew clock", "clock"},
	{Failpoint, "failpoints", "failpoint*, fail point*, gofail, fail cfg, fail scenario, fail guard, sync point, nemesis, inject fault, inject failure", ""},
	{MixedVersions, "mixed versions", "downgrade*, last release, last version, old version, mixed version*, mix version*", "upgrade*, legacy, backward compat*, compat*, migrat*, old format"},
	{Compaction, "compaction", "compact*, defrag*, install snapshot, purge", "snapshot"},
	{Cancellation, "stops and cancellation", "cancel, shutdown, terminate, stop, abort, sigterm", "cancel*, close, closed, closing"},
	{Concurrency, "concurrency", "spawn, wg go, g go, thread, executor, gather, promise all, pthread create", "concurrent*, race, parallel"},
	{HostileInput, "hostile input", "fuzz*, proptest, quickcheck", "invalid, malformed, denied, violation*, unauthoriz*, deny, permission*, revoke*, revocation"},
}

func faultsIn(actions, title evidence.Wording) Faults {
	var faults Faults
	for _, sign := range faultSigns {
		if actions.Has(sign.calls) || title.Has(sign.calls) && sign.fault != Partition || title.Has(sign.title) {
			faults |= sign.fault
		}
	}
	return faults
}

// Names spells the faults out.
func (f Faults) Names() []string {
	var names []string
	for _, sign := range faultSigns {
		if f&sign.fault != 0 {
			names = append(names, sign.name)
		}
	}
	return names
}

// mild are what nearly any test does. They make no fault-injection test of it.
const mild = Compaction | Cancellation | Concurrency | HostileInput
