package signal

import (
	"slices"

	"github.com/testplan/testplan/diffscope/internal/codediff"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var protocolRules = []*Rule{
	{
		ID: "epoch-check-changed", Weight: fair,
		Pitfalls: []string{"replica-divergence", "linearizability-timing"},
		check:    decisionOn("term epoch ballot fence* fencing incarnation"),
		Why:      "Terms and epochs are all that keeps a delayed message or a deposed leader from taking effect.",
	},
	{
		ID: "quorum-check-changed", Weight: fair,
		Pitfalls: []string{"membership-race"},
		check:    decisionOn("quorum majority voter* nonvoter learner* vote votes"),
		Why:      "Nodes that count votes or members differently elect two leaders, or none.",
	},
	{
		ID: "leader-check-changed", Weight: fair, Topical: true,
		Pitfalls: []string{"stale-read", "membership-race"},
		check:    decisionOn("isleader isprimary ismaster readindex"),
		Why: "A node that wrongly takes itself for the leader serves old data, " +
			"and one that wrongly does not drops work.",
	},
	{
		ID: "access-check-changed", Weight: fair,
		Pitfalls: []string{"auth-quota-divergence", "tenant-leak"},
		check:    decisionOn("auth authoriz* authenticat* permission* permitted acl quota*"),
		Why:      "Every path and every node must give the same answer about who may do what.",
	},
	{
		ID: "dedup-check-changed", Weight: fair,
		Pitfalls: []string{"idempotency-cold-cache"},
		check:    decisionOn("dedup* duplicate* idempoten* seen"),
		Why: "A retry that is not recognised takes effect twice, " +
			"and a new request that is taken for a retry is lost.",
	},
	{
		ID: "tenant-scope-dropped", Weight: strong, check: tenantScopeDropped,
		Pitfalls: []string{"tenant-leak"},
		Why:      "A key, filter or check that leaves out the tenant matches the data of every tenant.",
	},
	{
		ID: "cursor-changed", Weight: fair, check: cursorChanged,
		Pitfalls: []string{"change-feed-gap"},
		Why:      "A resume position that is off by one skips an event or delivers it twice.",
	},
	{
		ID: "wall-clock-used", Weight: fair, check: wallClockUsed,
		Pitfalls: []string{"clock-skew", "lease-expiry"},
		Why: "A wall clock can step, and differs between machines, " +
			"so order and expiry that rest on it can be wrong.",
	},
	{
		ID: "id-allocation-changed", Weight: fair, check: idAllocationChanged,
		Pitfalls: []string{"id-collision"},
		Why:      "A counter that is reset, or advanced in another way, can hand out an id that is already in use.",
	},
	{
		ID: "encoding-changed", Weight: fair, check: encodingChanged,
		Pitfalls: []string{"mixed-version", "crash-recovery"},
		Why:      "Stored data and peers on the previous release still use the old layout.",
	},
}

// decisionOn makes a check for conditions on a subject: those that are dropped or reworded, and new early exits.
func decisionOn(subject string) func(*site) {
	vocabulary := words.Of(subject)
	return func(s *site) {
		for _, branch := range s.lostGuards() {
			if vocabulary.Among(branch.Value) {
				s.report(branch, spell(branch), "the check %s is gone", branch)
			}
		}
		for _, branch := range s.reworded(syntax.If) {
			if old := s.Twin(branch); vocabulary.Among(old.Value) || vocabulary.Among(branch.Value) {
				s.report(branch, spell(branch), "%s was %s", branch, old)
			}
		}
		for _, branch := range s.newGuards() {
			if vocabulary.Among(branch.Value) {
				s.report(branch, spell(branch), "%s now comes first when %s", exitOf(branch.Body), branch)
			}
		}
	}
}

var (
	tenants    = words.Of("tenant* namespace account org organization workspace")
	cursors    = words.Of("cursor resume* startrevision nextoffset startoffset lastseen lastdelivered")
	wallClocks = words.Of("currenttimemillis gettimeofday utcnow unixnano unixmilli")
	clockTypes = words.Of("date systemtime systemclock datetime")
	expiries   = words.Of("expir* deadline lease* elapsed timeout ttl")
	counters   = words.Of("nextid lastid maxid nextseq idcounter nextsequence")
	codecs     = words.Of("encode* decode* marshal* unmarshal* serialize* deserialize* pack unpack tobytes frombytes")
	layouts    = words.Of(`putuint putuvarint putvarint appenduint appenduvarint uvarint varint
		writeint writelong writeshort writebyte readint readlong readshort putint putlong getint getlong
		putu getu writeu readu writeuint readuint bigendian littleendian tobe tole frombe fromle
		pack unpack htonl htons ntohl ntohs`)
)

func tenantScopeDropped(s *site) {
	for _, delta := range s.Deltas {
		if !delta.Reworded() || s.renamedOnly(delta.Old, delta.New) {
			continue
		}
		before, after := codediff.Head(delta.Old), codediff.Head(delta.New)
		name := tenants.Find(before)
		isNew := func(name string) bool { return !before.Has(name) }
		if name != "" && !tenants.Among(after) && !slices.ContainsFunc(namesOf(after), isNew) {
			s.report(delta.New, name, "%s no longer includes %s", after, code(name))
		}
	}
}

// reportRewritten reports the assignments to names of a vocabulary whose value is worked out in another way.
func (s *site) reportRewritten(vocabulary words.List) {
	for _, assign := range s.reworded(syntax.Assign) {
		if old := s.Twin(assign); vocabulary.In(assign.Target.LastName()) && assign.Target.Equal(old.Target) {
			s.report(assign, assign.Target.String(), "%s was %s", assign, old)
		}
	}
}

func cursorChanged(s *site) { s.reportRewritten(cursors) }

func idAllocationChanged(s *site) {
	s.reportRewritten(counters)
	for _, assign := range s.added(syntax.Assign) {
		setsNumber := assign.Name == "=" && len(assign.Value) == 1 && assign.Value[0].Kind == syntax.Number
		if setsNumber && counters.In(assign.Target.LastName()) {
			s.report(assign, assign.Target.String(), "%s now starts again from %s", assign.Target, assign.Value)
		}
	}
}

func readsWallClock(call *syntax.Node) bool {
	asksNow := call.Name == "now" && clockTypes.Is(call.Target.LastName())
	return asksNow || wallClocks.Is(call.Name) || spell(call) == "time.time"
}

func wallClockUsed(s *site) {
	for _, call := range s.written(syntax.Call) {
		if !readsWallClock(call) || !s.gained(call) {
			continue
		}
		statement := call
		for isInner(statement) {
			statement = statement.Parent
		}
		head := codediff.Head(statement)
		if statement.Kind == syntax.If || statement.Kind == syntax.Loop || expiries.Among(head) {
			s.report(call, spell(call), "%s goes by the wall clock", head)
		}
	}
}

func encodingChanged(s *site) {
	if !s.Modified() {
		return
	}
	s.keyRenamed()
	isLayout := func(call *syntax.Node) bool { return layouts.In(call.Name) || layouts.In(call.Target.LastName()) }
	layout := func(steps []*syntax.Node) (calls []string) {
		for _, step := range steps {
			if step.Kind == syntax.Call && isLayout(step) {
				calls = append(calls, step.Target.LastName()+"."+step.Name)
			}
		}
		return calls
	}
	differs := !slices.Equal(layout(s.Old), layout(s.New))
	for _, delta := range s.Deltas {
		step := delta.Step()
		switch {
		case step.Kind != syntax.Call || !isLayout(step) || delta.Elsewhere != nil:
		case delta.Moved:
			s.report(step, spell(step), "%s has another place in the layout", step.Tokens)
		case delta.Reworded() && codecs.In(s.After.Name) && !s.renamedOnly(delta.Old, step):
			s.report(step, spell(step), "%s was %s", step.Tokens, delta.Old.Tokens)
		case differs && delta.Added():
			s.report(step, spell(step), "the layout gains %s", step.Tokens)
		case differs && delta.Removed():
			s.report(step, spell(step), "the layout loses %s", step.Tokens)
		}
	}
}
