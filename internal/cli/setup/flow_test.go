package setup

import (
	"context"
	"errors"
	"html"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/testkit/browser"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

type outcome struct {
	app github.Credentials
	err error
}

type runningFlow struct {
	hub     *fakegithub.Server
	address string
	cancel  context.CancelFunc
	done    chan outcome
}

func startFlow(t *testing.T, organization string, save func(github.Credentials) error) runningFlow {
	t.Helper()
	hub, err := fakegithub.Start(fakegithub.Options{Dir: t.TempDir()})
	must(t, err)
	t.Cleanup(hub.Close)
	hub.SetAccess(nil, nil)
	host, err := github.ParseHost(hub.URL)
	must(t, err)
	manifest, err := NewManifest(`plans "<b>"`, "http://127.0.0.1:1", false)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	announced, done := make(chan string, 1), make(chan outcome, 1)
	flow := Flow{Host: host, Organization: organization, Manifest: manifest, Save: save, Announce: func(url string) { announced <- url }}
	go func() {
		app, err := flow.Run(ctx, listener)
		done <- outcome{app, err}
	}()
	return runningFlow{hub, <-announced, cancel, done}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRegisteringInABrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	tab := browser.Open(t)
	for organization, owner := range map[string]string{"": fakegithub.Maintainer, "example": "example"} {
		var saved github.Credentials
		flow := startFlow(t, organization, func(app github.Credentials) error { saved = app; return nil })
		expect := func(selector, want string) {
			t.Helper()
			got, err := chromedp.Run(tab, chromedp.Text(selector))
			must(t, err)
			if !strings.Contains(got, want) {
				t.Fatalf("%s reads %q, want %q in it", selector, got, want)
			}
		}

		must(t, chromedp.Do(tab, chromedp.Navigate(flow.address)))
		expect("table", "merge_queues: read")
		must(t, chromedp.Do(tab, chromedp.Click("button[autofocus]")))
		expect("button[type=submit]", "Create GitHub App for "+owner)
		must(t, chromedp.Do(tab, chromedp.Click("button[type=submit]"), chromedp.WaitVisible("a.button")))
		expect("h1", `plans "<b>" is registered`)
		must(t, chromedp.Do(tab, chromedp.Click("a.button")))
		expect("label", "Account")

		must(t, (<-flow.done).err)
		registered := flow.hub.App()
		if saved.WebhookSecret != registered.WebhookSecret || saved.PrivateKey != registered.PEM() {
			t.Error("the saved credentials are not the App's")
		}
		if !maps.Equal(registered.Permissions, Permissions()) {
			t.Errorf("the App has the permissions %v", registered.Permissions)
		}
	}
}

func read(t *testing.T, response *http.Response, err error) (int, string) {
	t.Helper()
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(body)
}

func get(t *testing.T, address string) (int, string) {
	t.Helper()
	response, err := http.Get(address)
	return read(t, response, err)
}

// confirm does what the two buttons do, and returns the last page.
func (f runningFlow) confirm(t *testing.T) (int, string) {
	t.Helper()
	_, page := get(t, f.address)
	manifest := regexp.MustCompile(`name="manifest" value="([^"]*)"`).FindStringSubmatch(page)[1]
	_, state, _ := strings.Cut(f.address, "state=")
	form := url.Values{"manifest": {html.UnescapeString(manifest)}, "state": {state}}
	response, err := http.PostForm(f.hub.URL+"/settings/apps", form)
	return read(t, response, err)
}

func TestAWrongStateOrCodeDoesNotEndTheFlow(t *testing.T) {
	flow := startFlow(t, "", func(github.Credentials) error { return nil })
	origin, query, _ := strings.Cut(flow.address, "/?")
	for address, want := range map[string]string{
		origin + "/":                              "not from the running setup",
		origin + "/created?code=x&state=other":    "not from the running setup",
		origin + "/created?code=unknown&" + query: "does not know this code",
	} {
		if status, page := get(t, address); status == http.StatusOK || !strings.Contains(page, want) {
			t.Errorf("%s: status %d, want a refusal saying %q:\n%s", address, status, want, page)
		}
	}
	if status, page := flow.confirm(t); status != http.StatusOK {
		t.Fatalf("status %d:\n%s", status, page)
	}
	must(t, (<-flow.done).err)
}

func TestCredentialsOutliveAFailedSave(t *testing.T) {
	full := errors.New("no space left")
	flow := startFlow(t, "", func(github.Credentials) error { return full })
	if _, page := flow.confirm(t); !strings.Contains(page, "could not be saved") {
		t.Errorf("the page hides the failure:\n%s", page)
	}
	if got := <-flow.done; !errors.Is(got.err, full) || got.app.WebhookSecret != flow.hub.App().WebhookSecret {
		t.Errorf("Run returned the secret %q and %v", got.app.WebhookSecret, got.err)
	}
}

func TestInterruptEndsTheFlow(t *testing.T) {
	flow := startFlow(t, "", nil)
	flow.cancel()
	if got := <-flow.done; !errors.Is(got.err, context.Canceled) {
		t.Errorf("Run returned %v", got.err)
	}
}
