package webhook_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/testplan/testplan/internal/testkit/testenv"
	"github.com/testplan/testplan/webhook"
)

func TestEvents(t *testing.T) {
	type delivery = webhook.Delivery
	var (
		sha     = strings.Repeat("a", 40)
		then    = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
		pull    = `"pull_request": {"number": 3, "created_at": "2026-01-02T03:04:05Z", "base": {"ref": "main"}, "head": {"repo": null}}`
		onPull  = delivery{Kind: webhook.PullRequest, Number: 3, OpenedAt: then, Base: "main"}
		pushed  = delivery{Kind: webhook.PullRequest, Number: 3, OpenedAt: then, Base: "main", Pushed: true}
		recheck = &webhook.Command{Key: "guid", Author: "kim", Body: "/testplan check"}
	)
	comment := func(action, issue, user, body string) string {
		return `"action": "` + action + `", "issue": {"number": 3` + issue + `}, "comment": {"id": 5, "body": "` + body +
			`", "created_at": "2026-01-02T03:04:05Z", "user": {"login": "` + user + `"}}`
	}
	const ofPull = `, "pull_request": {}`
	run := func(id string) string {
		return `"check_run": {"head_sha": "` + sha + `", "external_id": "` + id + `", "app": {"created_at": "2018-04-25 20:42:10"}}`
	}
	workflowRun := func(file, title string) string {
		return `"action": "completed", "workflow_run": {"path": ".github/workflows/` + file + `", "display_title": "` + title + `"}`
	}
	for name, test := range map[string]struct {
		event, fields string
		want          delivery
	}{
		"pushed":           {"pull_request", `"action": "synchronize", ` + pull, pushed},
		"retargeted":       {"pull_request", `"action": "edited", ` + pull, onPull},
		"stacked":          {"pull_request", `"action": "stacked", ` + pull, onPull},
		"own run ended":    {"workflow_run", workflowRun("testplan-prove.yml", "testplan 3-ABC"), delivery{Kind: webhook.PullRequest, Number: 3}},
		"another workflow": {"workflow_run", workflowRun("ci.yml", "testplan 3-ABC"), delivery{}},
		"a person's run":   {"workflow_run", workflowRun("testplan-prove.yml", "testplan test"), delivery{}},
		"assigned":         {"pull_request", `"action": "assigned", ` + pull, delivery{}},
		"reviewed":         {"pull_request_review", `"action": "submitted", ` + pull, onPull},
		"command": {"issue_comment", comment("created", ofPull, "kim", "/TestPlan"), delivery{
			Kind: webhook.PullRequest, Number: 3,
			Command: &webhook.Command{Key: "comment-5", CommentID: 5, Author: "kim", Body: "/TestPlan", Written: then},
		}},
		"chat":             {"issue_comment", comment("created", ofPull, "kim", "looks good"), delivery{}},
		"edited command":   {"issue_comment", comment("edited", ofPull, "kim", "/testplan"), delivery{}},
		"command of a bot": {"issue_comment", comment("created", ofPull, "ci[bot]", "/testplan"), delivery{}},
		"command on issue": {"issue_comment", comment("created", "", "kim", "/testplan"), delivery{}},
		"re-run": {"check_run", `"action": "rerequested", ` + run("pr-3:abc"),
			delivery{Kind: webhook.PullRequest, Number: 3, Head: sha, Command: recheck}},
		"re-run in a queue": {"check_run", `"action": "rerequested", ` + run("mq:abc"),
			delivery{Kind: webhook.Commit, Head: sha, Command: recheck}},
		"draft button": {"check_run", `"action": "requested_action", "requested_action": {"identifier": "draft"}, ` + run("pr-3:abc"),
			delivery{Kind: webhook.PullRequest, Number: 3, Head: sha, Command: &webhook.Command{Key: "guid", Author: "kim", Body: "/testplan"}}},
		"run completed": {"check_run", `"action": "completed", ` + run("pr-3:abc"), delivery{}},
		"re-run all": {"check_suite", `"action": "rerequested", "check_suite": {"head_sha": "` + sha + `"}`,
			delivery{Kind: webhook.Commit, Head: sha, Command: recheck}},
		"queued": {"merge_group", `"action": "checks_requested", "merge_group": {"head_sha": "` + sha + `", "head_ref": "refs/heads/q"}`,
			delivery{Kind: webhook.MergeGroup, Head: sha, Ref: "refs/heads/q"}},
		"config changed": {"push", `"ref": "refs/heads/main", "commits": [{"modified": [".github/testplan.yml"]}]`,
			delivery{Kind: webhook.OpenPullRequests}},
		"code merged":      {"push", `"ref": "refs/heads/main", "commits": [{"modified": ["a.go"]}]`, delivery{}},
		"base rewritten":   {"push", `"ref": "refs/heads/stack", "forced": true`, delivery{Kind: webhook.OpenPullRequests, Base: "stack"}},
		"side plan edited": {"push", `"ref": "refs/heads/testplan-plans"`, delivery{Kind: webhook.SideBranch}},
		"side rewritten":   {"push", `"ref": "refs/heads/testplan-plans", "forced": true`, delivery{Kind: webhook.OpenPullRequests}},
		"tag":              {"push", `"ref": "refs/tags/main", "forced": true`, delivery{}},
		"renamed":          {"repository", `"action": "renamed"`, delivery{Kind: webhook.Installation}},
		"suspended":        {"installation", `"action": "suspend"`, delivery{Kind: webhook.Installation}},
		"uninstalled":      {"installation", `"action": "deleted"`, delivery{Kind: webhook.Uninstalled}},
	} {
		t.Run(name, func(t *testing.T) {
			_, stored := deliver(t, webhook.Options{}, signed(test.event, "{"+test.fields+", "+envelope+"}"))
			var want []delivery
			if test.want.Kind != "" {
				test.want.ID, test.want.Event, test.want.Installation, test.want.Owner = "guid", test.event, 7, "acme"
				want = append(want, test.want)
			}
			if diff := gocmp.Diff(want, stored, cmpopts.IgnoreFields(delivery{}, "RepositoryID", "Repository")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOnlyTheAppsOwnPushToTheSideBranchIsIgnored(t *testing.T) {
	const own, edit = `{"message": "Update the test plan of pull request 3 [skip ci]"}`, `{"message": "Sharpen the oracle"}`
	for _, test := range []struct {
		sender, commits string
		want            int
	}{
		{"kim", edit, http.StatusAccepted},
		{"kim", own, http.StatusAccepted},
		{"merger[bot]", edit, http.StatusAccepted},
		{"merger[bot]", edit + "," + own, http.StatusAccepted},
		{"merger[bot]", "", http.StatusAccepted},
		{"testplan[bot]", own, http.StatusOK},
	} {
		answer, stored := deliver(t, webhook.Options{}, signed("push",
			`{`+envelope+`, "ref": "refs/heads/testplan-plans", "sender": {"login": "`+test.sender+`"}, "commits": [`+test.commits+`]}`))
		isStored := len(stored) == 1 && stored[0].Kind == webhook.SideBranch
		if answer.Code != test.want || isStored != (test.want == http.StatusAccepted) {
			t.Errorf("%+v: answered %d and stored %+v", test, answer.Code, stored)
		}
	}
}

// TestGitHubsExamples feeds the handler every published example, of GitHub.com and of Enterprise Server.
func TestGitHubsExamples(t *testing.T) {
	indexes, _ := filepath.Glob(filepath.Join(testenv.NPMPackage(t, "@octokit/webhooks-examples"), "*", "index.json"))
	handled := append(webhook.Events(), "installation", "installation_repositories")
	stored := map[string]int{}
	for _, index := range indexes {
		var events []struct {
			Name     string
			Examples []map[string]json.RawMessage
		}
		if data, err := os.ReadFile(index); err != nil || json.Unmarshal(data, &events) != nil {
			t.Fatalf("%s is not a list of events (%v)", index, err)
		}
		for _, event := range events {
			for i, example := range event.Examples {
				// Most examples are of a repository's own webhook. An App's would name the installation.
				if example["installation"] == nil {
					example["installation"] = json.RawMessage(`{"id": 1}`)
				}
				body, _ := json.Marshal(example)
				answer, deliveries := deliver(t, webhook.Options{}, signed(event.Name, string(body)))
				if answer.Code != http.StatusOK && answer.Code != http.StatusAccepted {
					t.Errorf("%s: %s %d: answered %d %s", index, event.Name, i, answer.Code, answer.Body)
				}
				if deliveries != nil && !slices.Contains(handled, event.Name) && event.Name != "installation_target" {
					t.Errorf("%s: %s is stored, but the App does not subscribe to it", index, event.Name)
				}
				stored[event.Name] += len(deliveries)
			}
		}
	}
	for _, event := range handled {
		// No example of a comment holds a command, and no example of a push concerns a pull request.
		if stored[event] == 0 && event != "issue_comment" && event != "push" {
			t.Errorf("no example of %s was stored", event)
		}
	}
}

// Every part of go-github's events is a pointer, which a payload may leave out.
func TestPartsThatAreMissingCauseNoPanic(t *testing.T) {
	actions := strings.Fields("opened submitted created rerequested requested_action checks_requested renamed deleted")
	for _, event := range append(webhook.Events(), "installation", "installation_repositories", "installation_target") {
		for _, action := range actions {
			for _, rest := range []string{`"installation": {"id": 7}`, envelope} {
				body := `{"action": "` + action + `", "ref": "refs/heads/main", "commits": [null], ` + rest + `}`
				answer, _ := deliver(t, webhook.Options{}, signed(event, body))
				if answer.Code >= http.StatusInternalServerError {
					t.Errorf("%s %s: answered %d %s", event, body, answer.Code, answer.Body)
				}
			}
		}
	}
}

func FuzzPayload(f *testing.F) {
	f.Add("pull_request", opened)
	f.Add("push", `{"ref": "refs/heads/x", "forced": true, `+envelope+`}`)
	f.Fuzz(func(t *testing.T, event, body string) {
		_, stored := deliver(t, webhook.Options{}, signed(cmp.Or(event, "push"), body))
		for _, d := range stored {
			if d.Installation <= 0 || strings.ContainsAny(d.Repository+d.Head, "/ \x00") {
				t.Errorf("stored %+v", d)
			}
		}
	})
}
