package doctor

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/cli/setup"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/llmtest"
	"github.com/testplan/testplan/webhook"
)

// deployment is healthy until a test breaks one thing.
type deployment struct {
	*testing.T
	hub          *fakegithub.Server
	installation *fakegithub.Installation
	model        *llmtest.Server
	env          map[string]string
}

func newDeployment(t *testing.T) *deployment {
	hub, err := fakegithub.Start(fakegithub.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(hub.Close)
	hub.SetAccess(setup.Permissions(), webhook.Events())
	d := &deployment{T: t, hub: hub, model: llmtest.New(t), env: map[string]string{
		"TESTPLAN_GITHUB_URL":     hub.URL,
		"TESTPLAN_APP_ID":         strconv.FormatInt(hub.App().ID, 10),
		"TESTPLAN_PRIVATE_KEY":    hub.App().PEM(),
		"TESTPLAN_WEBHOOK_SECRET": hub.App().WebhookSecret,
		"TESTPLAN_DATA_DIR":       t.TempDir(),
	}}
	maps.Copy(d.env, d.model.Env())
	d.answerDeliveries(http.StatusAccepted)
	d.installation = hub.Install("example")
	d.flush()
	return d
}

func (d *deployment) answerDeliveries(status int) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
	d.Cleanup(service.Close)
	d.hub.SetWebhookURL(service.URL)
}

func (d *deployment) flush() {
	if _, err := d.hub.Flush(d.Context()); err != nil {
		d.Fatal(err)
	}
}

func (d *deployment) examine() (results []Result) {
	d.flush()
	Run(d.Context(), func(name string) string { return d.env[name] }, func(r Result) { results = append(results, r) })
	return results
}

func TestAHealthyDeployment(t *testing.T) {
	d := newDeployment(t)
	var names []string
	for _, r := range d.examine() {
		names = append(names, r.Name)
		if r.Status != OK {
			t.Errorf("%+v", r)
		}
	}
	if got, want := strings.Join(names, " "), "settings app permissions events installation deliveries actions git database model"; got != want {
		t.Errorf("checked %s, want %s", got, want)
	}
	if d.model.Calls() != 1 {
		t.Errorf("%d model calls, want 1", d.model.Calls())
	}
}

func TestEachFaultIsNamedWithItsFix(t *testing.T) {
	set := func(name, value string) func(*deployment) { return func(d *deployment) { d.env[name] = value } }
	for name, c := range map[string]struct {
		fault func(*deployment)
		want  Result // its texts are parts of those reported
	}{
		"bad key":     {set("TESTPLAN_PRIVATE_KEY", "nonsense"), Result{"settings", Failed, "TESTPLAN_PRIVATE_KEY", "testplan setup"}},
		"another App": {set("TESTPLAN_APP_ID", "99"), Result{"app", Failed, "", "belong to one App"}},
		"no GitHub":   {set("TESTPLAN_GITHUB_URL", "http://127.0.0.1:1"), Result{"app", Failed, "refused", "TESTPLAN_GITHUB_URL"}},
		"not served":  {set("TESTPLAN_ALLOWED_OWNERS", "other"), Result{"installation", Warning, "example is not served", "TESTPLAN_ALLOWED_OWNERS"}},
		"no Postgres": {set("TESTPLAN_DATABASE_URL", "postgres://127.0.0.1:1/x"), Result{"database", Failed, "refused", "TESTPLAN_DATABASE_URL"}},
		"data folder is a file": {func(d *deployment) {
			d.env["TESTPLAN_DATA_DIR"] = filepath.Join(os.DevNull, "data")
		}, Result{"database", Failed, "not a directory", "TESTPLAN_DATA_DIR"}},
		"permission": {func(d *deployment) {
			d.hub.SetAccess(map[string]string{"checks": "read"}, webhook.Events())
		}, Result{"permissions", Failed, "checks: write, contents: write", "Permissions & events"}},
		"event": {func(d *deployment) {
			d.hub.SetAccess(setup.Permissions(), []string{"pull_request"})
		}, Result{"events", Failed, "merge_group", "Subscribe"}},
		"not accepted": {func(d *deployment) { d.installation.Grant("checks", "") }, Result{"installation", Failed, "checks: write", "Accept"}},
		"read only":    {func(d *deployment) { d.installation.Grant("contents", "read") }, Result{"installation", Warning, "only go in the check", "Accept"}},
		"suspended":    {func(d *deployment) { d.installation.Suspend() }, Result{"installation", Warning, "suspended", "Unsuspend"}},
		"uninstalled":  {func(d *deployment) { d.installation.Uninstall() }, Result{"installations", Failed, "not installed", "/installations/new"}},
		"wrong secret": {func(d *deployment) {
			d.answerDeliveries(http.StatusUnauthorized)
			d.hub.Install("second")
		}, Result{"deliveries", Warning, "1 failed", "TESTPLAN_WEBHOOK_SECRET"}},
		"model key": {func(d *deployment) { d.model.Fail(http.StatusUnauthorized) }, Result{"model", Failed, "401", "OPENAI_API_KEY"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDeployment(t)
			c.fault(d)
			results := d.examine()
			if !slices.ContainsFunc(results, func(r Result) bool {
				return r.Name == c.want.Name && r.Status == c.want.Status &&
					strings.Contains(r.Detail, c.want.Detail) && strings.Contains(r.Fix, c.want.Fix)
			}) {
				t.Errorf("want %+v among %+v", c.want, results)
			}
		})
	}
}

func TestGitVersions(t *testing.T) {
	for output, want := range map[string]Status{
		"git version 2.39.5":                 OK,
		"git version 2.100.0":                OK,
		"git version 3.0.0":                  OK,
		"git version 2.39.3 (Apple Git-146)": OK,
		"git version 2.9.1":                  Failed,
		"no such thing":                      Failed,
	} {
		if got := judgeGitVersion(output); got.Status != want {
			t.Errorf("%q: %+v", output, got)
		}
	}
}
