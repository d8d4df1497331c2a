package config

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testplan/testplan/internal/proof"
)

func TestRunSettings(t *testing.T) {
	got := mustParse(t, `run:
  setup: make generate
  env: {LEVEL: 3, EMPTY: ""}
  network: true
  services: {start: serve, ready: ping}
  commands:
    - {paths: /test/, build: make, test: ctest, report: out/*.xml}
`).Run
	want := proof.Settings{
		Setup: []string{"make generate"}, Env: map[string]string{"LEVEL": "3", "EMPTY": ""}, Network: true,
		Services: []proof.Service{{Start: "serve", Ready: "ping"}},
		Commands: []proof.Command{{Paths: []string{"test"}, Build: "make", Test: "ctest", Report: "out/*.xml"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for content, says := range map[string]string{
		"run: {env: {A B: c}}":                          "not the name of a variable",
		"run: {env: {A: [c]}}":                          "needs a single value",
		"run: {services: {ready: ping}}":                `needs "start"`,
		"run: {commands: {build: make}}":                `needs "test"`,
		"run: {commands: {test: t, report: ../a.xml}}":  "not a path inside",
		"run: {commands: {test: t, report: $(x)a.xml}}": "not a pattern",
	} {
		if _, err := Parse([]byte(content)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}
