package contract

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/testenv"
)

func needDescriptions(t *testing.T) {
	if testing.Short() {
		t.Skip("loads GitHub's descriptions of its API")
	}
	t.Helper()
	if !installed() {
		testenv.Missing(t, fmt.Sprintf("the npm packages %s, %s and %s under %s, so no test is checked against GitHub's contract",
			restPackage, webhookPackage, graphQLPackage, modulesVariable))
	}
}

func TestExchanges(t *testing.T) {
	needDescriptions(t)
	const (
		repo      = "/api/v3/repos/o/r"
		ref       = `{"ref": "refs/heads/a/b", "node_id": "N", "url": "http://h/r", "object": {"type": "commit", "sha": "0123456789012345678901234567890123456789", "url": "http://h/c"}}`
		refusal   = `{"message": "No", "documentation_url": "http://h"}`
		input     = `{"branch": {"branchName": "b"}, "expectedHeadOid": "c", "message": {"headline": "h"}}`
		mutation  = `{"query": "mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }", "variables": {"input": ` + input + `}}`
		committed = `{"data": {"createCommitOnBranch": {"commit": {"oid": "c"}}}}`
	)
	with := func(text, old, replacement string) string { return strings.Replace(text, old, replacement, 1) }
	for _, tc := range []struct {
		name          string
		op            fakegithub.Op
		request, body string
		status        int
		reply, want   string
	}{
		{"sound", fakegithub.OpGetRef, "GET " + repo + "/git/ref/heads/a/b", "", 200, ref, ""},
		{"failure that is not listed", fakegithub.OpGetRef, "GET " + repo + "/git/ref/heads/a", "", 403, refusal, ""},
		{"unknown operation", "unknown", "GET " + repo + "/nothing", "", 404, refusal, "is not GitHub's operation"},
		{"wrong path", fakegithub.OpGetRef, "GET " + repo + "/git/refs/heads/a", "", 200, ref, "is not GitHub's operation"},
		{"wrong method", fakegithub.OpGetRef, "PUT " + repo + "/git/ref/heads/a", "", 200, ref, "is not GitHub's operation"},
		{"path parameter", fakegithub.OpGetPull, "GET " + repo + "/pulls/one", "", 404, refusal, "parameter pull_number"},
		{"query value", fakegithub.OpListPulls, "GET " + repo + "/pulls?state=ajar", "", 200, "[]", "parameter state"},
		{"unknown query", fakegithub.OpListPulls, "GET " + repo + "/pulls?perpage=5", "", 200, "[]", "unknown parameters perpage"},
		{"missing field", fakegithub.OpCreateCheckRun, "POST " + repo + "/check-runs", `{"name": "n"}`, 422, refusal, "head_sha"},
		{"misspelt field", fakegithub.OpCreateComment, "POST " + repo + "/issues/1/comments", `{"body": "b", "bdy": 1}`, 404, refusal, "bdy"},
		{"null field", fakegithub.OpCreateComment, "POST " + repo + "/issues/1/comments", `{"body": null}`, 404, refusal, "got null"},
		{"body on a read", fakegithub.OpGetRef, "GET " + repo + "/git/ref/heads/a", "{}", 200, ref, "takes no body"},
		{"reply lacks a field", fakegithub.OpGetRef, "GET " + repo + "/git/ref/heads/a", "", 200, with(ref, "node_id", "x"), "node_id"},
		{"reply has a bad format", fakegithub.OpGetRef, "GET " + repo + "/git/ref/heads/a", "", 200, with(ref, "http://h/r", "r"), "uri"},
		{"status is not listed", fakegithub.OpGetRef, "GET " + repo + "/git/ref/heads/a", "", 201, ref, "no such status"},
		{"sound mutation", fakegithub.OpCommit, "POST /api/graphql", mutation, 200, committed, ""},
		{"unknown selection", fakegithub.OpCommit, "POST /api/graphql", with(mutation, "{ oid }", "{ sha }"), 200, committed, "sha"},
		{"missing input", fakegithub.OpCommit, "POST /api/graphql", with(mutation, `"expectedHeadOid": "c", `, ""), 200, committed, "expectedHeadOid"},
		{"unknown input", fakegithub.OpCommit, "POST /api/graphql", with(mutation, "branchName", "branchLabel"), 200, committed, "branchLabel"},
		{"null result", fakegithub.OpCommit, "POST /api/graphql", mutation, 200, with(committed, `"c"`, "null"), "oid is not a GitObjectID!"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			method, target, _ := strings.Cut(tc.request, " ")
			err := checkExchange(fakegithub.Exchange{
				Op: tc.op, Request: httptest.NewRequest(method, target, nil), Body: []byte(tc.body),
				Reply: fakegithub.Reply{Status: tc.status, Body: []byte(tc.reply)},
			})
			if (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}

func TestBrokenDeliveries(t *testing.T) {
	needDescriptions(t)
	for want, d := range map[string]fakegithub.Delivery{
		"no webhook pull-request-pushed": {Event: "pull_request", Action: "pushed", Payload: []byte(`{}`)},
		"missing properties 'number'":    {Event: "pull_request", Action: "opened", Payload: []byte(`{"action": "opened"}`)},
	} {
		if err := checkDelivery(d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

type failureLog struct {
	testing.TB
	failures chan string
}

func (l failureLog) Errorf(format string, args ...any) { l.failures <- fmt.Sprintf(format, args...) }

func TestStartFailsTheTest(t *testing.T) {
	needDescriptions(t)
	log := failureLog{TB: t, failures: make(chan string, 2)}
	server := Start(log)
	resp, err := http.Get(server.URL + "/api/v3/app?verbose=1")
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	server.Send(fakegithub.Delivery{Event: "push", Payload: []byte(`{}`)})
	if _, err := server.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	if len(log.failures) != 2 {
		t.Errorf("%d failures were reported, want the request's and the webhook's", len(log.failures))
	}
}
