package inventory

import (
	"slices"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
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

// everyday faults are what nearly any test does. They make no fault-injection test of it.
const everyday = Compaction | Cancellation | Concurrency | HostileInput

// faultKinds says how each fault is recognised.
var faultKinds = []struct {
	fault Faults
	// id is one of catalog.FaultKinds, and name is what a plan calls the fault.
	id, name string
	// calls has the words of a call that injects the fault. title has further words, which give it away
	// only in a test's name.
	calls, title words.List
}{
	{
		Crash, "crash", "crashes",
		words.Phrases("kill, sigkill, crash*, power loss"),
		words.Phrases("unclean, hard stop"),
	},
	{
		Restart, "restart", "restarts",
		words.Of("restart* reopen* reboot*"),
		words.Of("recover* replay*"),
	},
	{
		Partition, "partition", "partitions",
		words.Phrases(`inject partition, partition network, network partition, blackhole*, isolate, cut,
			cluster disconnect, disconnect all, iptables`),
		words.Phrases("network partition*, partitioned, split brain, isolated"),
	},
	{
		BadMessages, "bad-messages", "lost or delayed messages",
		words.Phrases(`drop connections, drop message*, drop msg*, network drop, delay message*, inject latency,
			pause, sigstop, reorder*, netem, toxi*`),
		words.Phrases("slow consumer, slow follower, slow node, stale message*, old messages, old term"),
	},
	{
		LeaderChange, "leader-change", "leader changes",
		words.Phrases("stepdown, transfer leader*, move leader, failover, switchover, leadership transfer"),
		words.Phrases("leader change*, new leader, leader loss"),
	},
	{
		MemberChange, "member-change", "membership changes",
		words.Phrases(`member add, member remove, add member, remove member, add peer, remove peer, add voter,
			remove server, add node, remove node, conf change, member promote, add learner`),
		words.Phrases("scale down, scale up, peer remove"),
	},
	{
		IOError, "io-error", "I/O errors",
		words.Phrases("enospc, eio, inject error, disk full, faulty, chmod, fail write*"),
		words.Phrases("no space, io error, disk err*, write err*"),
	},
	{
		Corruption, "corruption", "corruption",
		words.Phrases("corrupt*, flip*, torn, os truncate, f truncate, ftruncate, set len"),
		words.Phrases("truncated, partial write, bad crc, checksum"),
	},
	{
		ClockChange, "clock-change", "clock changes",
		words.Phrases(`fakeclock, faketime, clock advance, advance time, advance clock, mock clock, fake timers,
			skew clock`),
		words.Of("clock"),
	},
	{
		Failpoint, "failpoint", "failpoints",
		words.Union(source.FailpointWords, words.Phrases("nemesis, inject fault, inject failure")),
		words.List{},
	},
	{
		MixedVersions, "mixed-versions", "mixed versions",
		words.Phrases("downgrade*, old version, previous version, previous release, mixed version*"),
		words.Phrases("upgrade*, legacy, compat*, migrat*, old format"),
	},
	{
		Compaction, "compaction", "compaction",
		words.Phrases("compact*, defrag*, install snapshot, purge"),
		words.Of("snapshot"),
	},
	{
		Cancellation, "cancellation", "stops and cancellation",
		words.Of("cancel shutdown terminate stop abort sigterm"),
		words.Of("cancel* close closed closing"),
	},
	{
		Concurrency, "concurrency", "concurrency",
		words.Phrases("spawn, wg go, g go, thread, executor, gather, promise all, pthread create"),
		words.Of("concurrent* race parallel"),
	},
	{
		HostileInput, "hostile-input", "hostile input",
		words.Union(source.FuzzerWords, words.Of("proptest quickcheck")),
		words.Of("invalid malformed denied violation* unauthoriz* deny permission* revoke* revocation"),
	},
}

func faultsIn(actions, title words.Text) Faults {
	var faults Faults
	for _, kind := range faultKinds {
		// In a test's name, words such as "cut" seldom mean the network.
		named := title.Has(kind.title) || title.Has(kind.calls) && kind.fault != Partition
		if named || actions.Has(kind.calls) {
			faults |= kind.fault
		}
	}
	return faults
}

// FaultsNamed returns the faults that a pitfall's guide names by their ids.
func FaultsNamed(ids []string) Faults {
	var faults Faults
	for _, kind := range faultKinds {
		if slices.Contains(ids, kind.id) {
			faults |= kind.fault
		}
	}
	return faults
}

// Names spells the faults out.
func (f Faults) Names() []string {
	var names []string
	for _, kind := range faultKinds {
		if f&kind.fault != 0 {
			names = append(names, kind.name)
		}
	}
	return names
}
