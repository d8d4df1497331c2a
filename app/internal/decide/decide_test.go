package decide

import (
	"testing"
	"time"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/config"
)

// A fact changes the state of a new pull request that needs a plan, under the default config.
type fact func(*State)

func given(facts []fact) State {
	s := State{Now: time.Unix(1000, 0), Commit: config.CommitAuto, DraftForks: true, Level: config.Plan, NeedsPlan: true, Fingerprint: "first"}
	for _, apply := range facts {
		apply(&s)
	}
	return s
}

func drafted(s *State) {
	s.Rec.Plan.Redrafted("docs/testing-plans/x-1.md", "plan for "+s.Fingerprint)
	s.Rec.Plan.Draft.Fingerprint, s.DraftedFor = s.Fingerprint, s.Fingerprint
	if s.Rec.Request.Stage == record.Wanted {
		s.Rec.Request.Stage = record.Drafted
	}
}

func committed(s *State) { drafted(s); s.Rec.Plan.OnBranch = record.Digest(s.Rec.Plan.Text) }
func onSide(s *State)    { drafted(s); s.Rec.Plan.OnSide = record.Digest(s.Rec.Plan.Text) }
func pushed(s *State)    { s.Fingerprint += "'" }
func harmless(s *State)  { s.NeedsPlan, s.Fingerprint = false, "" }
func asked(s *State)     { s.Rec.Asked, s.Rec.Request.Stage = true, record.Wanted }
func answered(s *State)  { s.Rec.Request = record.Request{} }
func busy(s *State)      { s.Rec.Calm = s.Now.Add(time.Second) }
func fork(s *State)      { s.Fork = true }
func edited(s *State)    { s.Edited, s.BranchEdited = true, true }
func never(s *State)     { s.Commit = config.CommitNever }
func onCommand(s *State) { s.Commit = config.CommitOnCommand }
func scaffold(s *State)  { s.Rec.Scaffold.Key = "comment-1" }
func carries(s *State)   { s.OtherCurrent = true }
func thrice(s *State)    { s.Rec.Plan.Commits = []string{"a", "b", "c"} }
func lighter(s *State) {
	s.Rec.Plan.Draft = record.LastDraft{Fingerprint: s.Fingerprint, Lighter: "a unit test"}
}

func outage(retryIn time.Duration) fact {
	return func(s *State) { s.Rec.Plan.Draft.Fallback, s.Rec.Plan.Draft.Retry = report.Outage, s.Now.Add(retryIn) }
}

func diverted(why report.Diversion) fact { return func(s *State) { s.Rec.Plan.Diverted = why } }

func TestNext(t *testing.T) {
	for name, test := range map[string]struct {
		facts []fact
		want  Step
	}{
		"new":                     {nil, Draft},
		"first draft is at once":  {[]fact{busy}, Draft},
		"drafted":                 {[]fact{drafted}, CommitToBranch},
		"committed":               {[]fact{committed}, Publish},
		"changed":                 {[]fact{committed, pushed}, Draft},
		"still being pushed to":   {[]fact{committed, pushed, busy}, Wait},
		"a command does not wait": {[]fact{committed, pushed, busy, asked}, Draft},
		"a draft kept the old text": {
			[]fact{committed, pushed, func(s *State) { s.Rec.Plan.Draft.Fingerprint = s.Fingerprint }}, Publish,
		},

		"harmless":                    {[]fact{harmless}, Publish},
		"harmless, asked":             {[]fact{harmless, asked}, Draft},
		"became harmless":             {[]fact{committed, harmless}, RemoveFromBranch},
		"became harmless on side":     {[]fact{fork, onSide, harmless}, RemoveFromSide},
		"became harmless, edited":     {[]fact{committed, edited, harmless}, Publish},
		"became harmless, asked":      {[]fact{asked, committed, answered, harmless}, Publish},
		"became harmless, in fork":    {[]fact{fork, committed, harmless}, Publish},
		"became harmless, on command": {[]fact{onCommand, committed, harmless}, Publish},
		"became harmless, as a draft": {[]fact{committed, harmless, func(s *State) { s.Draft = true }}, Publish},

		"lighter":              {[]fact{lighter}, Publish},
		"lighter, then pushed": {[]fact{lighter, pushed}, Draft},
		"lighter, stricter":    {[]fact{lighter, func(s *State) { s.Level = config.Reviewed }}, Draft},

		"carries a current plan":  {[]fact{carries}, Publish},
		"carries one and has own": {[]fact{committed, carries, pushed}, Draft},
		"author's stale plan":     {[]fact{func(s *State) { s.Authored = true }}, Publish},
		"deleted":                 {[]fact{func(s *State) { s.Deleted = true }}, Publish},
		"waived":                  {[]fact{func(s *State) { s.Waived = true }}, Publish},
		"frozen":                  {[]fact{asked, scaffold, func(s *State) { s.Frozen = true }}, Publish},
		"forks wait to be asked":  {[]fact{fork, func(s *State) { s.DraftForks = false }}, Publish},

		"fork":                {[]fact{fork, drafted}, CommitToSide},
		"already on the side": {[]fact{fork, onSide}, Publish},
		"side refuses too":    {[]fact{fork, drafted, func(s *State) { s.Rec.Plan.SideRefused = true }}, Publish},
		"never":               {[]fact{never, asked, drafted}, Publish},
		"marked ready":        {[]fact{onSide}, CommitToBranch},

		"model is down":           {[]fact{committed, outage(time.Minute)}, Publish},
		"model may be back":       {[]fact{committed, outage(0)}, RetryModel},
		"fallback was edited":     {[]fact{committed, outage(0), edited}, Publish},
		"fallback was approved":   {[]fact{committed, outage(0), func(s *State) { s.Granted = true }}, Publish},
		"scaffold":                {[]fact{committed, scaffold}, Scaffold},
		"scaffold after its plan": {[]fact{scaffold}, Draft},
	} {
		if got := Next(given(test.facts)); got != test.want {
			t.Errorf("%s: next is %q, want %q", name, got, test.want)
		}
	}
}

func TestDiversion(t *testing.T) {
	for name, test := range map[string]struct {
		facts []fact
		want  report.Diversion
	}{
		"none":                {nil, ""},
		"fork, even if asked": {[]fact{fork, asked}, report.Fork},
		"draft":               {[]fact{func(s *State) { s.Draft = true }}, report.DraftPull},
		"a bot's":             {[]fact{func(s *State) { s.ByBot = true }}, report.BotPull},
		"from main":           {[]fact{func(s *State) { s.FromDefault = true }}, report.FromDefault},
		"obstructed":          {[]fact{func(s *State) { s.Obstructed = true }}, report.Obstructed},
		"refused":             {[]fact{diverted(report.Refused), asked}, report.Refused},
		"approved":            {[]fact{diverted(report.Approved)}, report.Approved},
		"dropped":             {[]fact{diverted(report.Dropped)}, report.Dropped},
		"dropped, asked":      {[]fact{diverted(report.Dropped), asked}, ""},
		"fourth commit":       {[]fact{thrice, drafted}, report.ManyCommits},
		"fourth, asked":       {[]fact{thrice, asked, drafted}, ""},
		"third, tried again": {
			[]fact{drafted, func(s *State) { s.Rec.Plan.Commits = []string{"a", "b"}; s.Rec.Plan.CountCommit() }}, "",
		},
		"on command":        {[]fact{onCommand}, report.OnCommand},
		"on command, asked": {[]fact{onCommand, asked, answered}, ""},
		"never":             {[]fact{never, fork}, report.Never},
	} {
		if got := given(test.facts).Diversion(); got != test.want {
			t.Errorf("%s: diversion is %q, want %q", name, got, test.want)
		}
	}
}
