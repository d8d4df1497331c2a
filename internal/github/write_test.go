package github

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

func (f fixture) change() Change {
	return Change{
		Branch: f.pull.Branch, Parent: f.pull.Head(), Message: "Add a plan\n\nBecause.",
		Write: map[string][]byte{"docs/plan.md": []byte("# Plan\n"), "empty": nil},
	}
}

func TestCommit(t *testing.T) {
	f := newFixture(t)
	change := f.change()
	change.Delete = []string{"log.go"}
	sha := must(f.repo.Commit(t.Context(), change))(t)
	wantEqual(t, "head", f.pull.Head(), sha)
	made := f.pull.BotCommits()[0]
	wantEqual(t, "message", made.Message, change.Message)
	wantEqual(t, "changes", fmt.Sprint(made.Changes), "map[docs/plan.md:A empty:A log.go:D]")
	name, email, err := f.repo.Identity(t.Context())
	if err != nil || name != made.Author || !strings.HasSuffix(email, "+testplan[bot]@users.noreply.127.0.0.1") {
		t.Errorf("identity: got %s <%s>, %v", name, email, err)
	}
}

func TestCommitFailures(t *testing.T) {
	for name, tc := range map[string]struct {
		meanwhile func(fixture)
		want      error
	}{
		"pushed":        {func(f fixture) { f.pull.Push(fakegithub.Commit{}) }, ErrStaleHead},
		"rewound":       {func(f fixture) { f.pull.ForcePush("main") }, ErrStaleHead},
		"deleted":       {func(f fixture) { f.remote.DeleteBranch(f.pull.Branch) }, ErrNotFound},
		"protected":     {func(f fixture) { f.remote.Protect(f.pull.Branch) }, ErrRefused},
		"queued":        {func(f fixture) { f.pull.Enqueue() }, ErrRefused},
		"archived":      {func(f fixture) { f.remote.Archive() }, ErrRefused},
		"no permission": {func(f fixture) { f.installation.Grant("contents", "read") }, ErrRefused},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			change := f.change()
			tc.meanwhile(f)
			wantErr(t, errOf(f.repo.Commit(t.Context(), change)), tc.want)
			wantEqual(t, "commits", len(f.pull.BotCommits()), 0)
		})
	}
}

func TestCreateOrphanBranch(t *testing.T) {
	f := newFixture(t)
	change := f.change()
	change.Branch = "plans"
	f.remote.Protect("plans")
	wantErr(t, errOf(f.repo.CreateOrphanBranch(t.Context(), change)), ErrRefused)
	f.remote.Unprotect("plans")
	sha := must(f.repo.CreateOrphanBranch(t.Context(), change))(t)
	wantErr(t, errOf(f.repo.CreateOrphanBranch(t.Context(), change)), ErrStaleHead)
	wantEqual(t, "tip", f.remote.Branches()["plans"], sha)
	wantEqual(t, "commits", len(f.remote.Log("plans")), 1)
	wantEqual(t, "files", len(f.remote.Files("plans", "")), 2)
}

func (f fixture) report(annotations int) CheckReport {
	report := CheckReport{Name: "testplan", HeadSHA: f.pull.Head(), Conclusion: Failure, Title: "Title", Summary: "Summary"}
	for i := range annotations {
		report.Annotations = append(report.Annotations, Annotation{Path: "log.go", StartLine: i, Level: LevelFailure, Message: fmt.Sprint(i)})
	}
	return report
}

func TestCheckRunIsCutToFit(t *testing.T) {
	f := newFixture(t)
	long, report := strings.Repeat("é\xff", 40000), f.report(120)
	report.Title, report.Summary, report.Text = long, long, long
	report.Annotations[0].Title, report.Annotations[0].Message = long, long
	for i := range 4 {
		report.Buttons = append(report.Buttons, Button{Label: long, Description: long, Identifier: fmt.Sprint(i)})
	}
	must(f.repo.CreateCheckRun(t.Context(), report))(t)
	run := f.pull.Check()
	wantEqual(t, "conclusion, annotations, buttons", fmt.Sprint(run.Conclusion, len(run.Annotations), len(run.Buttons)), "failure120 3")
	for _, text := range []string{run.Summary, run.Text, run.Annotations[0].Message} {
		wantEqual(t, "cut is valid and said", utf8.ValidString(text) && strings.HasSuffix(text, cutNotice), true)
	}
	f.remote.Press(fakegithub.Author, run.HeadSHA, "2")
	f.remote.Rerun(fakegithub.Author, run.HeadSHA)
	must(f.gh.Flush(t.Context()))(t)
}

func TestRetriedUpdateRepeatsNoAnnotation(t *testing.T) {
	f := newFixture(t)
	f.gh.Intercept(fakegithub.OpUpdateCheckRun, 1, fakegithub.FailAfterEffect(http.StatusBadGateway))
	if _, err := f.repo.CreateCheckRun(t.Context(), f.report(120)); err == nil || f.pull.Check().Completed() {
		t.Fatalf("got %v, want an error and an unfinished run", err)
	}
	listed := must(f.repo.CheckRuns(t.Context(), f.pull.Head(), "testplan"))(t)
	must(f.repo.UpdateCheckRun(t.Context(), listed[0], f.report(120)))(t)
	wantEqual(t, "runs", len(f.remote.CheckRuns("")), 1)
	wantEqual(t, "annotations", len(f.pull.Check().Annotations), 120)
	wantEqual(t, "completed", f.pull.Check().Completed(), true)
}

func TestRunIsReplacedWhereItCannotBeChanged(t *testing.T) {
	f := newFixture(t)
	run := must(f.repo.CreateCheckRun(t.Context(), f.report(0)))(t)
	reopened := f.report(2)
	reopened.Conclusion = ""
	run = must(f.repo.UpdateCheckRun(t.Context(), run, reopened))(t)
	must(f.repo.UpdateCheckRun(t.Context(), run, f.report(1)))(t)
	var got []string
	for _, run := range must(f.repo.CheckRuns(t.Context(), f.pull.Head(), "testplan"))(t) {
		got = append(got, fmt.Sprint(run.Status, " with ", run.Output.AnnotationsCount))
	}
	wantEqual(t, "runs, newest first", strings.Join(got, ", "), "completed with 1, completed with 2, completed with 0")
}

func TestUpdateRemovesButtons(t *testing.T) {
	f := newFixture(t)
	report := f.report(0)
	report.Buttons = []Button{{Label: "Again", Description: "Run it again", Identifier: "again"}}
	run := must(f.repo.CreateCheckRun(t.Context(), report))(t)
	wantEqual(t, "buttons", len(f.pull.Check().Buttons), 1)
	must(f.repo.UpdateCheckRun(t.Context(), run, f.report(0)))(t)
	wantEqual(t, "buttons after the update", len(f.pull.Check().Buttons), 0)
}

func TestComments(t *testing.T) {
	f := newFixture(t)
	theirs := f.pull.Comment("other[bot]", "Hello")
	f.gh.Advance(time.Hour)
	ours := must(f.repo.CreateComment(t.Context(), 1, strings.Repeat("x", 2*MaxCommentBytes)))(t)
	f.remote.CommentOnIssue("reader", "Elsewhere")
	wantEqual(t, "edited", must(f.repo.EditComment(t.Context(), ours.ID, "Short"))(t).Body, "Short")
	for range 2 {
		wantErr(t, f.repo.React(t.Context(), theirs, ReactionConfused), nil)
	}
	wantEqual(t, "reactions", fmt.Sprint(f.pull.Reactions(theirs)), "[confused]")

	all := must(f.repo.Comments(t.Context(), 1))(t)
	wantEqual(t, "ours", fmt.Sprint(f.repo.Wrote(all[0]), f.repo.Wrote(all[1])), "false true")
	var recent []string
	for _, c := range must(f.repo.CommentsSince(t.Context(), ours.CreatedAt))(t) {
		recent = append(recent, fmt.Sprint(c.Number(), c.OnPullRequest()))
	}
	wantEqual(t, "recent", strings.Join(recent, ", "), "1 true, 2 false")

	for range 2 {
		wantErr(t, f.repo.DeleteComment(t.Context(), ours.ID), nil)
	}
	wantEqual(t, "comments left", len(f.pull.Comments()), 1)
}

func TestLostReplyIsNotRepeated(t *testing.T) {
	f := newFixture(t)
	f.gh.Intercept(fakegithub.OpCreateComment, 1, fakegithub.LoseReply)
	if _, err := f.repo.CreateComment(t.Context(), 1, "Hello"); err == nil {
		t.Error("no error")
	}
	wantEqual(t, "comments", len(f.pull.Comments()), 1)
}
