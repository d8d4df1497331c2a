package service_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/service/settings"
	"github.com/testplan/testplan/internal/testkit/harness"
)

func TestADeliveryCanBeFollowedThroughLogAndMetrics(t *testing.T) {
	w := startEvenIfShort(t, harness.Options{Model: true})
	w.Open(risky(1))
	for _, attempt := range w.GitHub.Attempts() {
		if attempt.Action != "opened" {
			continue
		}
		for _, message := range []string{`"delivery stored"`, "pass"} {
			if line := fmt.Sprintf(`msg=%s.* delivery=%s .*repository=acme/store pull_request=1`, message, attempt.GUID); !regexp.MustCompile(line).MatchString(w.Log()) {
				t.Errorf("no line matches %s", line)
			}
		}
	}
	for series, want := range map[string]int{
		`testplan_checks_total{conclusion="success"}`: 1, "testplan_time_to_check_seconds_count": 1, "testplan_drafts_total": 1,
		"testplan_model_calls_total": w.Model.Calls(), "testplan_database_up": 1, "testplan_queue_age_seconds": 0,
	} {
		if got := w.metric(series); got != float64(want) {
			t.Errorf("%s is %v, want %d", series, got, want)
		}
	}
	for _, series := range []string{
		`testplan_deliveries_total{code="202"}`, `testplan_model_tokens_total{direction="input"}`, "testplan_git_cache_bytes",
		fmt.Sprintf(`testplan_github_rate_limit_remaining{installation="%d"}`, w.Installation.ID),
	} {
		if w.metric(series) <= 0 {
			t.Errorf("%s is not positive", series)
		}
	}
	if strings.Contains(w.metrics(), "acme") {
		t.Error("the metrics name an owner")
	}
}

func TestTheManualAndTheAlertsMatchTheService(t *testing.T) {
	w := startEvenIfShort(t, harness.Options{})
	w.Open(harmless(1))
	read := func(path string) string {
		text, err := os.ReadFile("../../" + path)
		w.check(err)
		return string(text)
	}
	manual, served := read("docs/operations.md"), w.metrics()
	wantInManual := func(name string) string {
		if !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/operations.md leaves out %s", name)
		}
		return ""
	}
	_, _ = settings.FromEnv(wantInManual) // Only the names that it asks for matter.
	for _, family := range regexp.MustCompile(`# TYPE (testplan_\w+)`).FindAllStringSubmatch(served, -1) {
		wantInManual(family[1])
	}
	for _, name := range regexp.MustCompile(`\btestplan_\w+`).FindAllString(manual+read("deploy/prometheus/alerts.yml"), -1) {
		if !regexp.MustCompile(`\b` + name + `\b`).MatchString(served) {
			t.Errorf("there is no metric %s", name)
		}
	}
}
