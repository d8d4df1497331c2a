package checks

import (
	"errors"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

func FuzzRun(f *testing.F) {
	for _, text := range plantest.Plans(f) {
		f.Add(text)
	}
	for _, flood := range floods {
		f.Add(flooded(f, flood.before, flood.piece, 200))
	}
	f.Fuzz(checkAnything)
}

func TestScrambledPlansAreChecked(t *testing.T) {
	for text := range plantest.Scrambled(plantest.Rounds(300)) {
		checkAnything(t, text)
	}
}

func checkAnything(t *testing.T, text string) {
	findings, err := Run(t.Context(), Request{Markdown: []byte(text)})
	if err != nil && !errors.Is(err, plan.ErrTooLarge) {
		t.Fatal(err)
	}
	lines := 1 + strings.Count(text, "\n") + strings.Count(text, "\r")
	for _, finding := range findings {
		if finding.Line < 1 || finding.Line > lines || strings.Contains(finding.Message, "\n") {
			t.Errorf("in a file of %d lines: %v", lines, finding)
		}
	}
}
