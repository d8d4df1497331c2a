package diffscope

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// TestRecordedEdits judges small changes that are easy to get wrong, each given as two whole trees.
func TestRecordedEdits(t *testing.T) {
	lines, err := os.ReadFile("testdata/edits.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(lines)) {
		var c struct {
			ID, Why       string
			Expect        Verdict
			Before, After map[string]string
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.ID, func(t *testing.T) {
			sampleIfShort(t)
			t.Parallel()
			edited := files{}
			for name, text := range c.After {
				edited[name] = "«" + c.Before[name] + "→" + text + "»"
			}
			var config struct {
				Critical []string `yaml:"critical_dependencies"`
			}
			settings := c.After[".github/testplan.yml"] + c.After[".github/testplan.yaml"]
			if err := yaml.Unmarshal([]byte(settings), &config); err != nil {
				t.Fatal(err)
			}
			scope := analyze(t, commitEdits(t, edited), Request{CriticalDependencies: config.Critical})
			if scope.Verdict != c.Expect {
				t.Errorf("got %s: %s\nwant %s: %s", scope.Verdict, scope.Reason, c.Expect, c.Why)
			}
		})
	}
}
