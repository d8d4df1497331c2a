package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

func TestCommentAndCheckLeadWithTheWarning(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	w.Model.Respond(llmtest.Warn)
	pr := w.Open(risky(1))
	check := pr.WantCheck("success", "Warning:")
	if _, body, _ := strings.Cut(pr.Summary(), "\n"); !strings.HasPrefix(body, "> [!WARNING]") || !strings.HasPrefix(check.Summary, "> [!WARNING]") {
		t.Errorf("the comment is:\n%s\n\nthe check is:\n%s", body, check.Summary)
	}
}

func TestOneShortCommentIsEditedInPlace(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))
	first := pr.BotComments()[0]
	w.push(pr, revision(2))
	comment := pr.BotComments()[0]
	if comment.ID != first.ID || comment.Edits != 1 {
		t.Errorf("comment %d became %d, with %d edits", first.ID, comment.ID, comment.Edits)
	}

	shown, folded, _ := strings.Cut(comment.Body, "<details>")
	if lines := strings.Count(shown, "\n"); lines >= 25 {
		t.Errorf("%d lines before the fold", lines)
	}
	w.wantText(folded, "```mermaid", "Log.Append")
	path, text := w.wantPlan(pr.Plan())
	for i := range min(len(w.scenarios(pr)), 3) {
		line := lineOf(text, fmt.Sprintf("### Scenario S%d:", i+1))
		w.wantText(shown, fmt.Sprintf("/blob/%s/%s?plain=1#L%d)", pr.Head(), path, line))
	}
}

func TestFailuresAndRisksAreAnnotated(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))
	w.editPlan(pr, withVagueOracle)
	path, text := w.wantPlan(pr.Plan())
	check := pr.WantCheck("failure", "1 self-check error")
	w.wantText(check.Summary, "The plan was edited", "**Next:**", "vague-oracle")
	for what, matches := range map[string]func(hub.Annotation) bool{
		"failure": func(a hub.Annotation) bool {
			return a.Level == "failure" && a.Path == path && a.StartLine == lineOf(text, vagueOracle)
		},
		"notice": func(a hub.Annotation) bool { return a.Level == "notice" && a.Path == harness.LogPath },
	} {
		if !slices.ContainsFunc(check.Annotations, matches) {
			t.Errorf("no %s among %+v", what, check.Annotations)
		}
	}
}

func TestMoreThanFiftyAnnotations(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))
	var unknown []string
	for i := range 60 {
		unknown = append(unknown, fmt.Sprintf("H%d. **Lost**\n- Could falsify: C%d\n", 100+i, 100+i))
	}
	w.GitHub.Intercept(hub.OpUpdateCheckRun, 1, hub.LoseReply)
	w.editPlan(pr, func(text string) string {
		return strings.Replace(text, "\nH1. ", "\n"+strings.Join(unknown, "\n")+"\nH1. ", 1)
	})
	check := pr.WantCheck("failure", "self-check errors")
	w.wantText(check.Summary, "are annotated", "more.")
	distinct := map[hub.Annotation]bool{}
	for _, a := range check.Annotations {
		distinct[a] = true
	}
	if len(distinct) < 60 || len(distinct) != len(check.Annotations) {
		t.Errorf("%d annotations, %d distinct", len(check.Annotations), len(distinct))
	}
}
