package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/testplan/testplan/internal/cli/setup"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/service/settings"
	"github.com/testplan/testplan/webhook"
)

func checkGitHub(unbounded context.Context, s settings.Settings, report func(Result)) {
	ctx, cancel := context.WithTimeout(unbounded, stepTimeout)
	defer cancel()
	app, err := github.New(github.Options{URL: s.GitHubURL, AppID: s.AppID, PrivateKey: s.PrivateKey})
	if err != nil {
		report(unreachable("app", err))
		return
	}
	self, err := app.Self(ctx)
	if err != nil {
		report(unreachable("app", err))
		return
	}
	report(Result{Name: "app", Status: OK, Detail: fmt.Sprintf("%s accepts the key of %s", s.GitHubURL, self.Name)})
	report(judgePermissions(self.Permissions))
	report(judgeEvents(self.Events))

	installations, err := app.Installations(ctx)
	if err != nil {
		report(unreachable("installations", err))
	} else if len(installations) == 0 {
		fix := "Install it: " + setup.InstallURL(self)
		report(Result{"installations", Failed, "the App is not installed anywhere", fix})
	} else {
		for _, installation := range installations {
			report(judgeInstallation(installation, s))
		}
	}

	if failed, err := app.FailedDeliveries(ctx); err != nil {
		report(unreachable("deliveries", err))
	} else {
		report(judgeDeliveries(failed))
	}

	unserved := func(i github.Installation) bool { return i.Suspended() || !s.Serves(i.Account.Login) }
	checkActions(unbounded, app, self, slices.DeleteFunc(installations, unserved), report)
}

func unreachable(name string, err error) Result {
	fix := "Check TESTPLAN_GITHUB_URL, and that this machine can reach it."
	if errors.Is(err, github.ErrUnauthorized) || errors.Is(err, github.ErrNotFound) {
		fix = "Check that TESTPLAN_APP_ID and the key belong to one App on this server, " +
			"and that this clock is within 30 seconds of true."
	}
	return Result{name, Failed, err.Error(), fix}
}

func lackingPermissions(granted map[string]string) string {
	var lacking []string
	needed := setup.Permissions()
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		if granted[name] != needed[name] && granted[name] != "write" {
			lacking = append(lacking, name+": "+needed[name])
		}
	}
	return strings.Join(lacking, ", ")
}

func judgePermissions(granted map[string]string) Result {
	const fix = `Grant it under "Permissions & events" in the App's settings, then accept it in each installation.`
	switch lacking := lackingPermissions(granted); {
	case lacking == "":
		return Result{Name: "permissions", Status: OK, Detail: "all that are needed"}
	case lacking == "contents: write" && granted["contents"] == "read":
		return Result{"permissions", Warning, "lacks contents: write, so plans can only go in the check", fix}
	default:
		return Result{"permissions", Failed, "lacks " + lacking, fix}
	}
}

func judgeEvents(subscribed []string) Result {
	lacking := slices.DeleteFunc(webhook.Events(), func(event string) bool {
		// The checks permission subscribes an App to these two by itself.
		return slices.Contains(subscribed, event) || event == "check_run" || event == "check_suite"
	})
	if len(lacking) > 0 {
		const fix = `Subscribe under "Permissions & events" in the App's settings.`
		return Result{"events", Failed, "not subscribed to " + strings.Join(lacking, ", "), fix}
	}
	return Result{Name: "events", Status: OK, Detail: "all that are needed"}
}

func judgeInstallation(i github.Installation, s settings.Settings) Result {
	const name = "installation"
	owner := i.Account.Login
	switch permissions := judgePermissions(i.Permissions); {
	case !s.Serves(owner):
		const fix = "Add it to TESTPLAN_ALLOWED_OWNERS, or uninstall the App there."
		return Result{name, Warning, owner + " is not served", fix}
	case i.Suspended():
		return Result{name, Warning, owner + " is suspended", "Unsuspend it: " + i.HTMLURL}
	case permissions.Status != OK:
		fix := "Accept the App's new permissions: " + i.HTMLURL
		return Result{name, permissions.Status, owner + " " + permissions.Detail, fix}
	default:
		return Result{Name: name, Status: OK, Detail: owner}
	}
}

// judgeDeliveries only warns, since the sweep makes up for what was not delivered.
func judgeDeliveries(failed []github.Delivery) Result {
	if len(failed) == 0 {
		return Result{Name: "deliveries", Status: OK, Detail: "none of the recent ones failed"}
	}
	last := slices.MaxFunc(failed, func(a, b github.Delivery) int { return a.DeliveredAt.Compare(b.DeliveredAt) })
	detail := fmt.Sprintf("%d failed lately; the last was %s at %s: %s",
		len(failed), last.Event, last.DeliveredAt.UTC().Format(time.RFC3339), last.Status)
	fix := "Check that `testplan serve` runs and that GitHub can reach the App's webhook URL."
	switch last.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		fix = "Make TESTPLAN_WEBHOOK_SECRET equal to the secret in the App's settings."
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		fix = "Make the App's webhook URL end in /webhook."
	case http.StatusServiceUnavailable:
		fix = "The service could not store it: check /readyz, the database and the disk."
	}
	return Result{"deliveries", Warning, detail, fix}
}
