package webhook_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/testplan/testplan/webhook"
)

const (
	secret = "a secret"
	// envelope is what every event has.
	envelope = `"installation": {"id": 7, "account": {"login": "acme"}}, "sender": {"login": "kim"},
		"repository": {"id": 9, "name": "store", "owner": {"login": "acme"}, "default_branch": "main",
			"custom_properties": {"teams": ["a", "b"]}}`
	opened = `{"action": "opened", "pull_request": {"number": 3}, ` + envelope + `}`
)

func sign(key, body string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func signSHA1(body string) string {
	mac := hmac.New(sha1.New, []byte(secret))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha1=%x", mac.Sum(nil))
}

func signed(event, body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/webhook", strings.NewReader(body))
	r.Header.Set("X-GitHub-Event", event)
	r.Header.Set("X-GitHub-Delivery", "guid")
	r.Header.Set("X-Hub-Signature-256", sign(secret, body))
	return r
}

// deliver returns the answer to a request, and what was stored.
func deliver(t testing.TB, options webhook.Options, r *http.Request) (answer *httptest.ResponseRecorder, stored []webhook.Delivery) {
	t.Helper()
	options.Secret = secret
	if options.Store == nil {
		options.Store = func(_ context.Context, d webhook.Delivery) error { stored = append(stored, d); return nil }
	}
	handler, err := webhook.NewHandler(options)
	if err != nil {
		t.Fatal(err)
	}
	answer = httptest.NewRecorder()
	handler.ServeHTTP(answer, r)
	return answer, stored
}

func TestAnswers(t *testing.T) {
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	const signature, notJSON = "X-Hub-Signature-256", "{not JSON"
	form := header("Content-Type", "application/x-www-form-urlencoded")
	padded := func(size int) string { return opened + strings.Repeat(" ", size-len(opened)) }
	for name, test := range map[string]struct {
		body   string
		change func(*http.Request)
		want   int
	}{
		"signed":                        {body: opened, want: 202},
		"a form":                        {body: "payload=" + url.QueryEscape(opened), change: form, want: 202},
		"JSON called a form":            {body: opened, change: form, want: 202},
		"a form with no payload":        {body: "a=b", change: form, want: 400},
		"no delivery id":                {body: opened, change: header("X-GitHub-Delivery", ""), want: 202},
		"a large body":                  {body: padded(1 << 20), want: 202},
		"no signature":                  {body: opened, change: header(signature, ""), want: 401},
		"another secret":                {body: opened, change: header(signature, sign("other", opened)), want: 401},
		"an empty secret":               {body: opened, change: header(signature, sign("", opened)), want: 401},
		"another body's signature":      {body: opened + " ", change: header(signature, sign(secret, opened)), want: 401},
		"a short signature":             {body: opened, change: header(signature, sign(secret, opened)[:20]), want: 401},
		"signature checked before use":  {body: notJSON, change: header(signature, sign("other", notJSON)), want: 401},
		"signed but not JSON":           {body: notJSON, want: 400},
		"a list for an event":           {body: `[]`, want: 400},
		"null for an event":             {body: `null`, want: 200},
		"text for an installation":      {body: `{"installation": {"id": "7"}}`, want: 400},
		"text for a number":             {body: strings.Replace(opened, `3`, `"3"`, 1), want: 400},
		"an unused field of a new type": {body: strings.Replace(opened, `3`, `3, "locked": "soon"`, 1), want: 202},
		"a SHA-1 signature":             {body: opened, change: header(signature, signSHA1(opened)), want: 401},
		"no event":                      {body: opened, change: header("X-GitHub-Event", ""), want: 400},
		"ping":                          {body: `{}`, change: header("X-GitHub-Event", "ping"), want: 200},
		"an event from the future":      {body: opened, change: header("X-GitHub-Event", "novelty"), want: 200},
		"no installation":               {body: `{"action": "opened", "number": 3}`, want: 200},
		"a path for a name":             {body: strings.Replace(opened, `"store"`, `".."`, 1), want: 400},
		"no number":                     {body: strings.Replace(opened, `"number": 3`, ``, 1), want: 400},
		"GET":                           {change: func(r *http.Request) { r.Method = http.MethodGet }, want: 405},
		"stated to be too large":        {body: opened, change: func(r *http.Request) { r.ContentLength = 25<<20 + 1 }, want: 413},
		"too large and not stated":      {body: padded(25<<20 + 1), change: func(r *http.Request) { r.ContentLength = -1 }, want: 413},
		"too slow": {want: 408, change: func(r *http.Request) {
			r.Body = io.NopCloser(iotest.ErrReader(os.ErrDeadlineExceeded))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := signed("pull_request", test.body)
			if test.change != nil {
				test.change(r)
			}
			answer, stored := deliver(t, webhook.Options{}, r)
			if answer.Code != test.want || (len(stored) == 1) != (test.want == http.StatusAccepted) {
				t.Errorf("answered %d %q and stored %d, want %d", answer.Code, answer.Body, len(stored), test.want)
			}
		})
	}
}

func TestNothingIsAcknowledgedThatWasNotStored(t *testing.T) {
	broken := func(context.Context, webhook.Delivery) error { return errors.New("disk full at /secret/path") }
	answer, _ := deliver(t, webhook.Options{Store: broken}, signed("pull_request", opened))
	if answer.Code != http.StatusServiceUnavailable || strings.Contains(answer.Body.String(), "secret") {
		t.Errorf("answered %d %q, want 503 with no detail", answer.Code, answer.Body)
	}
}

func TestOwnersOffTheListAreOnlyEverDeleted(t *testing.T) {
	nobody := webhook.Options{Serves: func(string) bool { return false }}
	if answer, stored := deliver(t, nobody, signed("pull_request", opened)); answer.Code != http.StatusOK || stored != nil {
		t.Errorf("answered %d and stored %v, want 200 and nothing", answer.Code, stored)
	}
	if _, stored := deliver(t, nobody, signed("installation", `{"action": "deleted", `+envelope+`}`)); len(stored) != 1 {
		t.Error("the removal was not stored")
	}
}

func TestStalledClientsDelayNoOrdinaryDelivery(t *testing.T) {
	handler, err := webhook.NewHandler(webhook.Options{Secret: secret, Store: func(context.Context, webhook.Delivery) error { return nil }})
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		body, sender := io.Pipe()
		defer sender.Close()
		stalled := signed("pull_request", opened)
		stalled.Body, stalled.ContentLength = body, -1
		go handler.ServeHTTP(httptest.NewRecorder(), stalled)
		// The write returns once it has been read, so this client now holds a turn for large bodies.
		if _, err := sender.Write(make([]byte, 1<<20)); err != nil {
			t.Fatal(err)
		}
	}
	chunked, answer := signed("pull_request", opened), httptest.NewRecorder()
	chunked.ContentLength = -1
	if handler.ServeHTTP(answer, chunked); answer.Code != http.StatusAccepted {
		t.Errorf("answered %d %q", answer.Code, answer.Body)
	}
}

func TestAnEmptySecretIsRefused(t *testing.T) {
	if _, err := webhook.NewHandler(webhook.Options{Store: func(context.Context, webhook.Delivery) error { return nil }}); err == nil {
		t.Error("got a handler that anyone could sign for")
	}
}
