package signal

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var durabilityRules = []*Rule{
	{
		ID: "ack-before-durable", Weight: strong, check: ackBeforeDurable,
		Pitfalls: []string{"lost-ack", "crash-recovery"},
		Why:      "A crash between the reply and the write loses something that the client was told is safe.",
	},
	{
		ID: "sync-removed", Weight: strong, check: syncRemoved,
		Pitfalls: []string{"lost-ack", "crash-recovery"},
		Why:      "Data that is written but not synced passes every test except a power cut.",
	},
	{
		ID: "marker-apart-from-data", Weight: strong, check: markerApart,
		Pitfalls: []string{"crash-recovery", "replica-divergence"},
		Why: "When a progress marker and its data are saved separately, " +
			"a crash between them skips or repeats work.",
	},
	{
		ID: "transaction-split", Weight: strong, check: transactionSplit,
		Pitfalls: []string{"cross-shard-atomicity", "crash-recovery"},
		Why:      "Writes that no longer share a transaction can be seen, or survive a crash, one without the other.",
	},
	{
		ID: "write-order-changed", Weight: fair, check: writeOrderChanged,
		Pitfalls: []string{"crash-recovery"},
		Why: "Recovery knows the states that the old order of writes could leave behind, " +
			"and the new order leaves others.",
	},
	{
		ID: "marker-changed", Weight: fair, check: markerChanged,
		Pitfalls: []string{"crash-recovery", "replica-divergence"},
		Why:      "A progress marker that runs ahead of its data skips work, and one that lags repeats it.",
	},
	{
		ID: "deletion-changed", Weight: fair, check: deletionChanged,
		Pitfalls: []string{"lost-ack", "replica-divergence"},
		Why: "Data that is truncated or collected under new conditions may still be needed by a reader, " +
			"a replica or recovery.",
	},
	{
		ID: "invalidation-removed", Weight: fair, check: invalidationRemoved,
		Pitfalls: []string{"stale-read"},
		Why:      "A cached copy that a write no longer clears goes on being served.",
	},
}

var (
	syncs       = words.Of("sync fsync fdatasync syncall syncdata syncdir flush force")
	fsyncs      = words.Of("fsync fdatasync")
	persists    = words.Of("persist save store commit append write rename put apply replicate propose")
	acks        = words.Of("ack acknowledge reply respond sendresponse sendreply sendack resolve complete")
	markerKinds = words.Of(`applied commit committed persisted flushed durable stable synced checkpoint acked match
		confirmed`)
	markerUnits   = words.Of("index idx offset seq seqno seqnum lsn position pos revision rev")
	markerNames   = words.Of("watermark hwm applied")
	setters       = words.Of("set save store update advance mark commit persist write")
	transactions  = words.Of("begin begintx begintransaction transaction atomic multi newbatch writebatch withtx")
	deletions     = words.Of("truncate* purge* compact unlink removeall rmtree gc deleterange")
	caches        = words.Of("cache cached caches")
	evictions     = words.Of("invalidate evict clear remove delete del pop purge reset")
	invalidations = words.Of("invalidate")
)

func isSync(call *syntax.Node) bool {
	return !onlyReads(call) && (syncs.Is(call.Name) || fsyncs.In(call.Name))
}

func isDurable(call *syntax.Node) bool {
	return isSync(call) || persists.Starts(call.Name) && !isAck(call)
}

func isAck(call *syntax.Node) bool {
	return acts(call) && (acks.Is(call.Name) || acks.Starts(call.Name) || acks.Ends(call.Name))
}

func ackBeforeDurable(s *site) {
	for _, ack := range s.kept(syntax.Call) {
		if !isAck(ack) {
			continue
		}
		if write, first := s.swappedWith(ack, isDurable); write != nil && first {
			s.report(ack, spell(ack), "%s now runs before %s", ack, write)
		}
	}
}

func syncRemoved(s *site) {
	s.reportWeakened(isSync)
	for _, entry := range slices.Concat(s.reworded(syntax.Init), s.reworded(syntax.Assign)) {
		name := entry.Name
		if entry.Kind == syntax.Assign {
			name = entry.Target.LastName()
		}
		if syncs.Is(name) && isFalse(entry.Value) {
			s.report(entry, name, "%s is now off", code(name))
		}
	}
}

func isMarker(name string) bool {
	return markerKinds.In(name) && markerUnits.Ends(name) || markerNames.Ends(name)
}

// markerOf names the progress marker that a step moves, or is empty.
func markerOf(step *syntax.Node) string {
	onMarker := (step.Kind == syntax.Assign || step.Kind == syntax.Call) && isMarker(step.Target.LastName())
	switch {
	case step.Kind == syntax.Assign && step.Name != ":=" && len(step.Target) > 1 && onMarker:
		return step.Target.String()
	case step.Kind == syntax.Call && setters.Starts(step.Name) && (onMarker || isMarker(step.Name)):
		return spell(step)
	}
	return ""
}

func markerApart(s *site) {
	isData := func(call *syntax.Node) bool { return isDurable(call) && markerOf(call) == "" }
	for _, step := range s.New {
		marker := markerOf(step)
		if marker == "" || !s.Modified() {
			continue
		}
		if s.Twin(step) != nil {
			if write, first := s.swappedWith(step, isData); write != nil && first {
				s.report(step, marker, "%s now moves before %s", code(marker), write)
			}
		} else if step.Kind == syntax.Call {
			write := findCall(s.After.Body, func(call *syntax.Node) bool {
				return isData(call) && precedes(step, call) && sequential(step, call)
			})
			if write != nil {
				s.report(step, marker, "%s is saved in a step of its own, before %s", code(marker), write)
			}
		}
	}
}

func markerChanged(s *site) {
	for _, delta := range s.Deltas {
		step := delta.Step()
		marker := markerOf(step)
		switch {
		case marker == "" || !s.Modified() || delta.Elsewhere != nil:
		case delta.Removed():
			s.report(step, marker, "%s is no longer moved here", code(marker))
		case delta.Added():
			s.report(step, marker, "%s is now moved here", code(marker))
		case delta.Reworded() && !s.renamedOnly(delta.Old, delta.New):
			s.report(step, marker, "%s was %s", step.Tokens, delta.Old.Tokens)
		}
	}
	for _, step := range s.New {
		if marker := markerOf(step); marker != "" && s.newCondition(step) != nil {
			s.report(step, marker, "moving %s now depends on %s", code(marker), s.newCondition(step))
		}
	}
}

func transactionSplit(s *site) {
	begins := func(call *syntax.Node) bool { return transactions.Is(call.Name) }
	for _, call := range s.lostCalls(begins) {
		s.report(call, spell(call), "the writes here no longer share %s", call)
	}
	for _, call := range s.kept(syntax.Call) {
		newlyInLoop := call.Enclosing(syntax.Loop) != nil && s.Twin(call).Enclosing(syntax.Loop) == nil
		if newlyInLoop && (begins(call) || strings.EqualFold(call.Name, "commit")) {
			s.report(call, spell(call), "%s now runs once for each pass of the loop", call)
		}
	}
}

func writeOrderChanged(s *site) {
	writes := func(call *syntax.Node) bool { return acts(call) && (isDurable(call) || deletions.In(call.Name)) }
	s.reportMoved(writes, writes)
}

func deletionChanged(s *site) {
	deletes := func(call *syntax.Node) bool { return acts(call) && deletions.Starts(call.Name) }
	for _, call := range s.added(syntax.Call) {
		if deletes(call) && s.gained(call) {
			s.report(call, spell(call), "%s is now called here", call)
		}
	}
	for _, call := range s.reworded(syntax.Call) {
		if old := s.Twin(call); deletes(call) && len(call.Args) == len(old.Args) && call.Target.Equal(old.Target) {
			s.report(call, spell(call), "%s was %s", call.Tokens, old.Tokens)
		}
	}
	for _, branch := range s.reworded(syntax.If) {
		if call := findCall(branch.Body, deletes); call != nil {
			s.report(branch, spell(call), "%s now runs when %s, where it ran when %s", call, branch, s.Twin(branch))
		}
	}
}

func invalidationRemoved(s *site) {
	s.reportWeakened(func(call *syntax.Node) bool {
		return evictions.Starts(call.Name) && (caches.Among(call.Tokens) || invalidations.Starts(call.Name))
	})
}
