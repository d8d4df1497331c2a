package decide

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/testkit/testenv"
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
	s.Rec.Plan.SetDraftedText("docs/testing-plans/x-1.md", "plan for "+s.Fingerprint)
	s.Rec.Plan.LastDraft.Fingerprint, s.DraftedFor = s.Fingerprint, s.Fingerprint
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
func busy(s *State)      { s.Rec.DraftAfter = s.Now.Add(time.Second) }
func fork(s *State)      { s.Fork = true }
func edited(s *State)    { s.Edited, s.BranchEdited = true, true }
func never(s *State)     { s.Commit = config.CommitNever }
func onCommand(s *State) { s.Commit = config.CommitOnCommand }
func scaffold(s *State)  { s.Rec.Scaffold.Key = "comment-1" }
func carries(s *State)   { s.OtherCurrent = true }
func thrice(s *State)    { s.Rec.Plan.UnaskedCommits = []string{"a", "b", "c"} }
func lighter(s *State) {
	s.Rec.Plan.LastDraft = record.Draft{Fingerprint: s.Fingerprint, Lighter: "a unit test"}
}

func awaitsWarnings(s *State) { s.Level, s.Unexamined = config.Warnings, true }

func draftedElsewhere(s *State) { s.DraftedFor, s.Rec.Plan.LastDraft.Fingerprint = s.Fingerprint, "" }

func outage(retryIn time.Duration) fact {
	return func(s *State) {
		s.Rec.Plan.LastDraft.Fallback, s.Rec.Plan.LastDraft.RetryAt = record.Outage, s.Now.Add(retryIn)
	}
}

func keptOff(why record.OffBranchReason) fact {
	return func(s *State) { s.Rec.Plan.KeptOffBranch = why }
}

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
			[]fact{committed, pushed, func(s *State) { s.Rec.Plan.LastDraft.Fingerprint = s.Fingerprint }}, Publish,
		},

		"harmless":                    {[]fact{harmless}, Publish},
		"harmless, asked":             {[]fact{harmless, asked}, Draft},
		"became harmless":             {[]fact{committed, harmless}, RemoveFromBranch},
		"became harmless on side":     {[]fact{fork, onSide, harmless}, RemoveFromSide},
		"became harmless, edited":     {[]fact{committed, edited, harmless}, Publish},
		"became harmless, asked":      {[]fact{asked, committed, answered, harmless}, Publish},
		"became harmless, in fork":    {[]fact{fork, committed, harmless}, Publish},
		"became harmless, on command": {[]fact{onCommand, committed, harmless}, Publish},
		"became harmless, as a draft": {[]fact{committed, harmless, func(s *State) { s.DraftPull = true }}, Publish},

		"drafted elsewhere":                {[]fact{committed, pushed, draftedElsewhere}, Publish},
		"drafted elsewhere, at warnings":   {[]fact{committed, pushed, draftedElsewhere, awaitsWarnings}, Draft},
		"capped, at warnings":              {[]fact{committed, awaitsWarnings}, Publish},
		"fallback was edited, at warnings": {[]fact{committed, outage(0), edited, awaitsWarnings}, RetryModel},

		"lighter":              {[]fact{lighter}, Publish},
		"lighter, then pushed": {[]fact{lighter, pushed}, Draft},
		"lighter, stricter":    {[]fact{lighter, func(s *State) { s.Level = config.Reviewed }}, Draft},

		"carries a current plan":  {[]fact{carries}, Publish},
		"carries one and has own": {[]fact{committed, carries, pushed}, Draft},
		"author's stale plan":     {[]fact{func(s *State) { s.OtherByAuthor = true }}, Publish},
		"deleted":                 {[]fact{func(s *State) { s.Deleted = true }}, Publish},
		"waived":                  {[]fact{func(s *State) { s.Waived = true }}, Publish},
		"frozen":                  {[]fact{asked, scaffold, func(s *State) { s.CheckOnly = true }}, Publish},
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

func TestWhyOffBranch(t *testing.T) {
	for name, test := range map[string]struct {
		facts []fact
		want  record.OffBranchReason
	}{
		"none":                {nil, ""},
		"fork, even if asked": {[]fact{fork, asked}, record.Fork},
		"draft":               {[]fact{func(s *State) { s.DraftPull = true }}, record.DraftPull},
		"a bot's":             {[]fact{func(s *State) { s.ByBot = true }}, record.BotPull},
		"from main":           {[]fact{func(s *State) { s.FromDefault = true }}, record.FromDefault},
		"obstructed":          {[]fact{func(s *State) { s.Obstructed = true }}, record.Obstructed},
		"refused":             {[]fact{keptOff(record.Refused), asked}, record.Refused},
		"approved":            {[]fact{keptOff(record.Approved)}, record.Approved},
		"dropped":             {[]fact{keptOff(record.Dropped)}, record.Dropped},
		"dropped, asked":      {[]fact{keptOff(record.Dropped), asked}, ""},
		"fourth commit":       {[]fact{thrice, drafted}, record.ManyCommits},
		"fourth, asked":       {[]fact{thrice, asked, drafted}, ""},
		"third, tried again": {
			[]fact{drafted, func(s *State) { s.Rec.Plan.UnaskedCommits = []string{"a", "b"}; s.Rec.Plan.CountCommit() }}, "",
		},
		"on command":        {[]fact{onCommand}, record.OnCommand},
		"on command, asked": {[]fact{onCommand, asked, answered}, ""},
		"never":             {[]fact{never, fork}, record.Never},
	} {
		if got := given(test.facts).WhyOffBranch(); got != test.want {
			t.Errorf("%s: diversion is %q, want %q", name, got, test.want)
		}
	}
}

func TestDecidingDependsOnNeitherGitHubNorWording(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	linked := strings.Fields(string(out))
	for suffix, want := range map[string]bool{"/record": true, "/service/github": false, "/report": false} {
		if got := slices.ContainsFunc(linked, func(p string) bool { return strings.HasSuffix(p, suffix) }); got != want {
			t.Errorf("%s is linked: %t, want %t", suffix, got, want)
		}
	}
}
