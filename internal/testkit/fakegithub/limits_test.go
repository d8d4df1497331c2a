package fakegithub_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

func annotations(n int, title, message string) []fakegithub.Annotation {
	return slices.Repeat([]fakegithub.Annotation{{Path: "a", StartLine: 1, EndLine: 1, Level: "notice", Title: title, Message: message}}, n)
}

func TestCheckRunLimitsAtTheirEdges(t *testing.T) {
	c := newClient(t)
	head := c.open().Head()
	text := func(n int) string { return strings.Repeat("x", n) }
	output := func(field string, value any) object {
		return object{"output": object{"title": "t", "summary": "s", field: value}}
	}
	buttons := func(n int, b fakegithub.Button) object {
		return object{"actions": slices.Repeat([]fakegithub.Button{b}, n)}
	}
	for name, tc := range map[string]struct {
		limit   int
		request func(n int) object
	}{
		"annotations":   {50, func(n int) object { return output("annotations", annotations(n, "t", "m")) }},
		"title":         {255, func(n int) object { return output("annotations", annotations(1, text(n), "m")) }},
		"message":       {64 << 10, func(n int) object { return output("annotations", annotations(1, "t", text(n))) }},
		"summary bytes": {65535, func(n int) object { return output("summary", "é"+text(n-2)) }},
		"text":          {65535, func(n int) object { return output("text", text(n)) }},
		"buttons": {3, func(n int) object {
			return buttons(n, fakegithub.Button{Label: "l", Description: "d", Identifier: "i"})
		}},
		"label": {20, func(n int) object {
			return buttons(1, fakegithub.Button{Label: text(n), Description: "d", Identifier: "i"})
		}},
		"identifier": {20, func(n int) object {
			return buttons(1, fakegithub.Button{Label: "l", Description: "d", Identifier: text(n)})
		}},
		"description": {40, func(n int) object {
			return buttons(1, fakegithub.Button{Label: "l", Description: text(n), Identifier: "i"})
		}},
	} {
		for over, want := range []int{http.StatusCreated, http.StatusUnprocessableEntity} {
			body := tc.request(tc.limit + over)
			body["name"], body["head_sha"] = "n", head
			if got := c.send("POST", repoPath+"/check-runs", body); got.status != want {
				t.Errorf("%s of %d: got %d, want %d", name, tc.limit+over, got.status, want)
			}
		}
	}
}

func TestCheckRunUpdates(t *testing.T) {
	c := newClient(t)
	pr := c.open()
	output := object{"title": "t", "summary": "s", "text": strings.Repeat("é", 40000), "annotations": annotations(2, "t", "m")}
	c.want(http.StatusCreated, "POST", repoPath+"/check-runs", object{"name": "n", "head_sha": pr.Head(), "conclusion": "failure", "output": output})
	if got := len(pr.Check().Text); got != 65534 {
		t.Errorf("the text has %d bytes, want it cut to 65534", got)
	}
	delete(output, "text")
	c.want(http.StatusOK, "PATCH", fmt.Sprint(repoPath, "/check-runs/", pr.Check().ID), object{"status": "in_progress", "output": output})
	if run := pr.Check(); !run.Completed() || len(run.Annotations) != 4 || run.Text != "" {
		t.Errorf("want a run that stays completed, with its annotations doubled and its text replaced, got %+v", run)
	}
}

func TestCommentLimitAndReactions(t *testing.T) {
	c := newClient(t)
	pr := c.open()
	c.want(http.StatusCreated, "POST", repoPath+"/issues/1/comments", object{"body": strings.Repeat("é", 65536)})
	c.want(http.StatusUnprocessableEntity, "POST", repoPath+"/issues/1/comments", object{"body": strings.Repeat("x", 65537)})
	reactions := fmt.Sprintf("%s/issues/comments/%d/reactions", repoPath, pr.Comments()[0].ID)
	c.want(http.StatusCreated, "POST", reactions, object{"content": "eyes"})
	c.want(http.StatusOK, "POST", reactions, object{"content": "eyes"})
	c.want(http.StatusUnprocessableEntity, "POST", reactions, object{"content": "wave"})
}

func TestListsStopWhereGitHubsDo(t *testing.T) {
	c := newClient(t)
	files := fakegithub.Files{}
	for i := range 3001 {
		files[fmt.Sprint("f", i)] = ""
	}
	c.repo.Open(fakegithub.PullOptions{Files: files})
	var page []object
	first := c.want(http.StatusOK, "GET", repoPath+"/pulls/1/files?per_page=500", nil)
	if first.decode(&page); len(page) != 100 || !strings.Contains(first.header.Get("Link"), `page=30&per_page=500>; rel="last"`) {
		t.Errorf("got %d files and Link %s, want the first of 30 pages of 100", len(page), first.header.Get("Link"))
	}
}

func TestRateLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("spends an hour of requests")
	}
	c := newClient(t)
	c.open()
	untilLimited := func(method, path string, body object) (served int, refusal response) {
		for ; ; served++ {
			refusal = c.send(method, path, body)
			if refusal.status == http.StatusForbidden || served > 5000 {
				return served, refusal
			}
		}
	}
	// A slow machine may straddle two minutes, and so be served more.
	served, refusal := untilLimited("POST", repoPath+"/issues/1/comments", object{"body": "Hello"})
	if served < 80 || served > 160 || refusal.header.Get("Retry-After") == "" {
		t.Errorf("%d comments were taken before a refusal with Retry-After %q, want 80", served, refusal.header.Get("Retry-After"))
	}
	for refusal.header.Get("X-RateLimit-Remaining") != "0" && served <= 5000 {
		c.gh.Advance(time.Minute)
		var more int
		more, refusal = untilLimited("GET", repoPath+"/pulls/1/reviews", nil)
		served += more
	}
	if served != 5000 {
		t.Errorf("%d requests were served in an hour, want 5000", served)
	}
	c.gh.Advance(time.Hour)
	c.want(http.StatusOK, "GET", repoPath+"/pulls/1", nil)
}

func TestPayloadOver25MBIsNotSent(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a very large payload")
	}
	c := newClient(t)
	pr := c.open()
	c.gh.OnDelivery(fakegithub.Every(fakegithub.Delay))
	pr.Edit("Large", strings.Repeat("x", 25<<20))
	if sent := c.gh.TakeDelayed(); len(sent) != 0 {
		t.Errorf("a payload of %d bytes was sent", len(sent[0].Payload))
	}
}
