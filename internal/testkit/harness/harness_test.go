package harness_test

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
)

func TestHarmlessChange(t *testing.T) {
	t.Parallel()
	h := harness.New(t, harness.Options{Model: true})
	pr := h.Open(fakegithub.PullOptions{Files: harness.Harmless(1)})
	pr.WantCheck("success", "No plan needed")

	h.Stop()
	pr.Commit(harness.Harmless(2))
	if run := pr.Check(); run.ID != 0 {
		t.Fatalf("a stopped service posted %+v", run)
	}
	h.Start()
	pr.WantCheck("success", "No plan needed")
	pr.WantCommits(0)

	pr.Say(fakegithub.Author, "/testplan help")
	if answers := pr.Answers(); len(answers) != 1 || !strings.Contains(answers[0], "/testplan waive") || pr.Summary() != "" {
		t.Errorf("want one answer and no summary, got %+v", pr.BotComments())
	}
}
