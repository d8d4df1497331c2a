package fakegithub_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	gogithub "github.com/google/go-github/v60/github"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/fakegithub/contract"
)

// listen receives webhooks, and returns a function that names those since its last call.
func listen(t *testing.T, gh *fakegithub.Server) (received func() string) {
	app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, err := gogithub.ValidatePayload(r, []byte(gh.App().WebhookSecret)); err != nil {
			t.Errorf("%s: %v", gogithub.WebHookType(r), err)
		}
	}))
	t.Cleanup(app.Close)
	gh.SetWebhookURL(app.URL)
	seen := 0
	return func() string {
		if _, err := gh.Flush(t.Context()); err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, a := range gh.Attempts()[seen:] {
			names, seen = append(names, strings.TrimSuffix(a.Event+"."+a.Action, ".")), seen+1
		}
		return strings.Join(names, " ")
	}
}

func TestWhatPeopleDoIsAnnounced(t *testing.T) {
	if testing.Short() {
		t.Skip("plays every kind of event")
	}
	const who, pushed = fakegithub.Maintainer, "push check_suite.requested "
	gh := contract.Start(t)
	received := listen(t, gh)
	expect := func(want string) {
		t.Helper()
		if got := received(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	installation := gh.Install("acme")
	repo := installation.CreateRepo("store", fakegithub.Files{"a": "1"})
	expect("installation.created installation_repositories.added")

	pr := repo.Open(fakegithub.PullOptions{Files: fakegithub.Files{"b": "1"}, Draft: true})
	expect(pushed + "pull_request.opened")
	pr.Amend(edit("b", "2"))
	expect(pushed + "pull_request.synchronize")
	pr.MarkReady()
	pr.MarkDraft()
	pr.Edit("Title", "Body")
	expect("pull_request.ready_for_review pull_request.converted_to_draft pull_request.edited")
	repo.SetBranch("release", "main")
	pr.Retarget("release")
	expect(pushed + "pull_request.edited")
	pr.Label(who, "bug")
	pr.Unlabel(who, "bug")
	pr.Review(who, fakegithub.Approved)
	pr.DismissReviews(who)
	expect("pull_request.labeled pull_request.unlabeled pull_request_review.submitted pull_request_review.dismissed")
	id := pr.Comment(who, "Hello")
	pr.EditComment(id, "Goodbye")
	pr.DeleteComment(id)
	repo.CommentOnIssue(who, "Hello")
	repo.RerunAll(who, pr.Head())
	expect("issue_comment.created issue_comment.edited issue_comment.deleted issue_comment.created check_suite.rerequested")
	pr.Enqueue()
	pr.Dequeue()
	expect("pull_request.enqueued " + pushed + "merge_group.checks_requested pull_request.dequeued merge_group.destroyed push")
	pr.Close()
	pr.Reopen()
	pr.Merge()
	expect("pull_request.closed pull_request.reopened " + pushed + "pull_request.closed")
	repo.Open(fakegithub.PullOptions{Files: fakegithub.Files{"c": "1"}, Fork: true}).DeleteFork()
	expect("pull_request.opened pull_request.closed")

	repo.Rename("shop")
	repo.Archive()
	installation.Grant("checks", "read")
	expect("repository.renamed repository.archived installation.new_permissions_accepted")
	installation.Suspend()
	repo.Push("main", edit("a", "2"))
	installation.Unsuspend()
	installation.Remove(repo)
	installation.Uninstall()
	expect("installation.suspend installation.unsuspend installation_repositories.removed installation.deleted")
}

func TestFatesOfDeliveries(t *testing.T) {
	c := newClient(t)
	received, pr := listen(t, c.gh), c.open()
	received()
	for fate, want := range map[fakegithub.Fate]string{
		fakegithub.Drop: "", fakegithub.Delay: "", fakegithub.Duplicate: "pull_request.edited pull_request.edited",
	} {
		c.gh.OnDelivery(fakegithub.Every(fate))
		pr.Edit("Title", "Body")
		if got := received(); got != want {
			t.Errorf("fate %d: got %q, want %q", fate, got, want)
		}
	}
	c.gh.Send(c.gh.TakeDelayed()...)
	if got := received(); got != "pull_request.edited" {
		t.Errorf("got %q once the delayed were sent", got)
	}
}

func TestRewritingABranch(t *testing.T) {
	c := newClient(t)
	pr := c.open()
	commitAsApp := func() {
		c.want(http.StatusOK, "POST", "/api/graphql", object{"query": "createCommitOnBranch(input: $input)", "variables": object{"input": object{
			"branch": object{"repositoryNameWithOwner": "acme/store", "branchName": pr.Branch}, "expectedHeadOid": pr.Head(),
			"message": object{"headline": "Plan"}, "fileChanges": object{"additions": []object{{"path": "plan.md", "contents": ""}}},
		}}})
	}
	expect := func(step string, commits int, files ...string) {
		t.Helper()
		if diff := cmp.Diff(files, c.repo.Paths(pr.Head(), "")); diff != "" || len(pr.Commits()) != commits {
			t.Errorf("%s: %d commits, want %d; files (-want +got):\n%s", step, len(pr.Commits()), commits, diff)
		}
	}
	commitAsApp()
	pr.Amend(edit("a", ""))
	expect("amend", 1, "README.md", "a", "log.go")
	commitAsApp()
	pr.PushWithoutPulling(edit("b", ""))
	expect("push without pulling", 2, "README.md", "a", "b", "log.go")
	commitAsApp()
	c.repo.Push("main", edit("c", ""))
	pr.Rebase()
	expect("rebase", 3, "README.md", "a", "b", "c", "log.go", "plan.md")
}
