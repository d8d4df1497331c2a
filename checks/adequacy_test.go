package checks

import (
	"regexp"
	"testing"

	"github.com/testplan/testplan/internal/testkit/plantest"
)

func TestAGenericArgumentIsNoFindingOfAdequacy(t *testing.T) {
	row := regexp.MustCompile(`(?m)^(\| C1, C3 \| An early.*\|)[^|]+\|$`)
	text := row.ReplaceAllString(plantest.Change, "$1 They force the trigger and see its effect |")
	findings := runRequest(t, Request{Markdown: []byte(text), Levels: map[string]string{"adequacy": "error"}})
	if len(findings) != 1 || findings[0].Rule != "generic-argument" || findings[0].Severity != Warning {
		t.Errorf("got %v", findings)
	}
}

func TestAnArgumentMustSaySomethingOfItsOwnPlan(t *testing.T) {
	for argument, want := range map[string]bool{
		"They force the trigger and see its effect":                             true,
		"These scenarios cover the relevant failure modes thoroughly.":          true,
		"If C1 were violated, at least one of S1 and S2 would catch it":         true,
		"The scenarios exercise the threat, and the oracle detects any problem": true,
		"The power is cut between the reply and the sync":                       false,
		"S1 covers every exit of `Append`":                                      false,
		"Отключение питания сразу после ответа":                                 false,
		"": false,
	} {
		if got := fitsAnyPlan(argument); got != want {
			t.Errorf("fitsAnyPlan(%q) = %v", argument, got)
		}
	}
}
