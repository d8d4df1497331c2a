package gate

import (
	"testing"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/internal/config"
)

var now = Binding{Head: "head", Base: "main", Analysed: true, Fingerprint: "change", Plan: "plan"}

func TestJudge(t *testing.T) {
	approval, waiver := Grant{Kind: Approval, For: now}, Grant{Kind: Waiver, For: now}
	waiverOfS1 := Grant{Kind: Waiver, Scenario: "S1", For: now}
	finding := func(rule string, severity checks.Severity) []checks.Finding {
		return []checks.Finding{{Rule: rule, Severity: severity}}
	}
	all := func(r Reason) [3]Reason { return [3]Reason{r, r, r} }
	unwritten := []Test{{Scenario: "S1/api", State: Unfinished}, {Scenario: "S2", State: Written}}

	for name, test := range map[string]struct {
		Case
		// want is by level: plan, reviewed, tests.
		want [3]Reason
	}{
		"nothing":           {Case{}, all(Missing)},
		"harmless":          {Case{Harmless: true}, all(NotNeeded)},
		"lighter":           {Case{Lighter: true}, [3]Reason{Lighter, Missing, Missing}},
		"deleted":           {Case{Deleted: true, Lighter: true}, all(Deleted)},
		"plan":              {Case{HasPlan: true}, [3]Reason{Ready, Unapproved, Unapproved}},
		"warning":           {Case{HasPlan: true, Findings: finding("citation", checks.Warning), Grants: Grants{approval}}, all(Ready)},
		"stale":             {Case{HasPlan: true, Findings: finding("citation", checks.Error)}, all(Stale)},
		"approved, faulty":  {Case{HasPlan: true, Findings: finding("adequacy", checks.Error), Grants: Grants{approval}}, all(Faulty)},
		"approved, no test": {Case{HasPlan: true, Tests: unwritten, Grants: Grants{approval}}, [3]Reason{Ready, Ready, Untested}},
		"test waived":       {Case{HasPlan: true, Tests: unwritten, Grants: Grants{approval, waiverOfS1}}, all(Ready)},
		"only test waived":  {Case{Grants: Grants{waiverOfS1}}, all(Missing)},
		"error":             {Case{InternalError: true, Harmless: true, HasPlan: true, Grants: Grants{approval}}, all(InternalError)},
		"error, waived":     {Case{InternalError: true, Grants: Grants{waiver}}, all(Waived)},
		"error, labelled":   {Case{InternalError: true, Labelled: true}, all(Labelled)},
		"broken config":     {Case{BrokenConfig: true, Harmless: true}, all(BrokenConfig)},
		"breaks config":     {Case{BreaksConfig: true, Harmless: true}, all(BreaksConfig)},
	} {
		c := test.Case
		c.Binding = now
		for i, level := range []config.Level{config.Plan, config.Reviewed, config.Tests} {
			c.Level = level
			got := Judge(c)
			if got.Reason != test.want[i] || (got.Conclusion == Failure) == got.Reason.Passes() {
				t.Errorf("%s at %s: %s, %s; want %s", name, level, got.Reason, got.Conclusion, test.want[i])
			}
		}
		c.Level = config.Advisory
		if got := Judge(c); got.Reason != test.want[0] || got.Conclusion == Failure {
			t.Errorf("%s at advisory: %s, %s", name, got.Reason, got.Conclusion)
		}
	}
}

func TestCovers(t *testing.T) {
	unanalysed := Binding{Head: "head", Base: "main"}
	for name, test := range map[string]struct {
		granted, now Binding
		want         bool
	}{
		"rebased":                {now, Binding{Head: "other", Analysed: true, Fingerprint: "change", Plan: "plan"}, true},
		"code changed":           {now, Binding{Head: "head", Analysed: true, Fingerprint: "other", Plan: "plan"}, false},
		"plan changed":           {now, Binding{Head: "head", Analysed: true, Fingerprint: "change", Plan: "other"}, false},
		"analysis fails":         {Binding{Analysed: true}, unanalysed, false},
		"analysis works again":   {unanalysed, now, true},
		"unanalysed, pushed":     {unanalysed, Binding{Head: "other", Base: "main"}, false},
		"unanalysed, retargeted": {unanalysed, Binding{Head: "head", Base: "release"}, false},
	} {
		if got := test.granted.Covers(test.now); got != test.want {
			t.Errorf("%s: covers is %v", name, got)
		}
	}
}

func TestACleanPlanComesFirstAndAStaleOneLast(t *testing.T) {
	fault := checks.Finding{Rule: "adequacy", Severity: checks.Error}
	ordered := [][]checks.Finding{
		{{Rule: "adequacy", Severity: checks.Warning}}, {fault, fault}, {{Rule: "citation", Severity: checks.Error}},
	}
	for i, later := range ordered[1:] {
		if ComparePlans(ordered[i], later) >= 0 || ComparePlans(later, later) != 0 {
			t.Errorf("%v does not come before %v", ordered[i], later)
		}
	}
}
