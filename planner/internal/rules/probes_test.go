package rules

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/diffscope"
)

func TestEverySignalHasAProbe(t *testing.T) {
	rules := diffscope.SignalRules()
	for _, rule := range rules {
		probe := leadOf(diffscope.Signal{ID: rule.ID, Symbol: "save", Subject: "mu"}).probe
		if strings.ContainsAny(probe, "{}") || !strings.Contains(probe, "`") {
			t.Errorf("%s has the probe %q", rule.ID, probe)
		}
	}
	if len(probes) != len(rules) {
		t.Errorf("%d probes for %d signals", len(probes), len(rules))
	}
}
