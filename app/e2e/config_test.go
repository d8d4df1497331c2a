package e2e

import (
	"strings"
	"sync"
	"testing"

	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

func TestPullRequestCannotLoosenItsOwnGate(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: reviewed"})
	options := risky(1)
	options.Files[config.Path] = "gate: advisory\nignore: ['**']\n"
	w.Open(options).WantCheck("failure", "needs approval")
}

func TestChangedConfigIsValidated(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(hub.PullOptions{Files: hub.Files{config.Path: "gate: plan\ncomit: never\n"}})
	check := pr.WantCheck("failure", "is invalid")
	w.wantText(check.Summary, config.Path+":2", "commit")
	if a := check.Annotations; len(a) == 0 || a[0].Path != config.Path || a[0].StartLine != 2 {
		t.Errorf("annotations: %+v", a)
	}
	w.push(pr, hub.Commit{Files: hub.Files{config.Path: "gate: plan\ncommit: never\n"}})
	pr.WantCheck("success")
}

func TestRepairOfABrokenConfigCanMerge(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: strict"})
	pr := w.Open(risky(1))
	pr.WantCheck("failure", "invalid on the default branch", "not at fault", config.Path+":1")
	pr.WantCommits(0)

	repair := w.Open(hub.PullOptions{Files: hub.Files{config.Path: "gate: plan\n"}})
	repair.WantCheck("success")
	repair.Merge()
	pr.WantCheck("success", "Plan ready")
}

func TestADoubtfulGlobStopsOnlyAnEditOfTheConfig(t *testing.T) {
	const doubtful = "ignore: ['Design, old/**']\n"
	w := start(t, harness.Options{Config: doubtful})
	w.Open(hub.PullOptions{Files: hub.Files{"Design, old/wal.go": "package old\n\nfunc Sync() {}\n"}}).
		WantCheck("success", "No plan needed")
	w.Open(hub.PullOptions{Files: hub.Files{config.Path: doubtful + "commit: never\n"}}).
		WantCheck("failure", "is invalid", "several items in one")
}

func TestConfigMayBeSpelledYaml(t *testing.T) {
	w := start(t, harness.Options{Files: hub.Files{names.LongConfigPath: "gate: reviewed\n"}})
	pr := w.Open(risky(1))
	pr.WantCheck("failure", "needs approval")
	w.Open(hub.PullOptions{Files: hub.Files{names.LongConfigPath: "gate: plan\n"}}).
		WantCheck("failure", "settings needs approval", names.LongConfigPath)

	w.Repo.Push(hub.DefaultBranch, hub.Commit{Files: hub.Files{names.LongConfigPath: "gate: strict\n"}})
	pr.WantCheck("failure", names.LongConfigPath+" is invalid on the default branch")
}

func TestRuleLevels(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))
	w.editPlan(pr, withVagueOracle)
	pr.WantCheck("failure", "1 self-check error")
	w.SetConfig("rules: {vague-oracle: warning}")
	pr.WantCheck("success", "Plan ready", "vague-oracle", "not blocking")
}

func TestTeamsPitfallsAndCriticalDependencies(t *testing.T) {
	const module = "module store\n\ngo 1.22\n\nrequire example.com/colours v1.0.0\n"
	w := start(t, harness.Options{})
	w.Repo.Push("main", hub.Commit{Files: hub.Files{"go.mod": module}})
	pr := w.Open(hub.PullOptions{Files: hub.Files{"go.mod": strings.Replace(module, "v1.0.0", "v1.0.1", 1)}})
	pr.WantCheck("success", "No plan needed")

	w.SetConfig(`
critical_dependencies: [example.com/colours]
pitfalls:
  - id: torn-manifest
    failure: The manifest names a segment that never reached the disk.
    oracle: After a restart, every segment that the manifest names opens.
    claim_categories: [durability]
    nemeses: [power-loss]`)
	pr.WantCheck("success", "Plan ready")
	_, text := w.wantPlan(pr.Plan())
	w.wantText(text, "torn-manifest")
}

func TestAtTheSpendCapRulesDraft(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	planned := w.Open(risky(1))
	calls := w.Model.Calls()
	w.SetConfig("limits: {tokens_per_pull_request: 1}")

	w.push(planned, revision(2))
	planned.WantCheck("success", "Plan ready", "spend cap")
	_, text := w.wantPlan(planned.Plan())
	w.wantText(text, "Scenario S1: acked_writes_survive_restart", "earlier version of this change")
	w.wantNo(text, "l.size%101")

	w.editPlan(planned, withWorkloadEdit)
	w.push(planned, hub.Commit{Files: hub.Files{"lease.go": lease}})
	planned.WantCheck("success", "Plan ready", "spend cap")
	_, text = w.wantPlan(planned.Plan())
	w.wantText(text, "Scenario S1: acked_writes_survive_restart", handEdit, "Scenario S2:", "lease.go:")

	w.Open(risky(3)).WantCheck("success", "Plan ready", "spend cap")
	if w.Model.Calls() != calls {
		t.Errorf("%d model calls over the cap", w.Model.Calls()-calls)
	}
}

func TestAuthorsWithoutWriteAccessHaveTheSmallerAllowance(t *testing.T) {
	w := start(t, harness.Options{
		Model: true, Config: "limits: {tokens_per_pull_request: 900000000}",
		Tune: func(o *service.Options) { o.Settings.Spend.OutsiderPullRequest = 1 },
	})
	pr := w.Open(forked(1))
	pr.Say(hub.Author, "/testplan")
	w.wantText(pr.Check().Summary, "spend cap")
	w.wantDrafts(0)
	pr.Say(hub.Maintainer, "/testplan")
	w.wantText(pr.Check().Summary, "Drafted by `stand-in`")
}

func TestDaysSpendIsReservedBeforeTheCallAndOutlastsARestart(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: "limits: {tokens_per_day: 900000000}"})
	arrived, stopped := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(arrived) })
	w.Model.Respond(func(call llmtest.Call) llmtest.Response {
		if call.Step == "investigate" {
			arrive()
			<-stopped
		}
		return llmtest.Answer(call)
	})
	pr := w.Begin(w.Repo, risky(1))
	w.Await(arrived)
	w.Stop()
	close(stopped)

	// The cap has room for the call that was cut off or for its repeat, but not for both, however
	// little room the repeat asks for its reply.
	call := w.Model.Received("investigate")[0]
	prompt := llm.EstimateTokens(call.System + call.Prompt)
	w.Rig.Options.Settings.Spend.Day = prompt + call.MaxTokens + call.MaxCompletionTokens + prompt/2
	w.Start()
	pr.WantCheck("success", "Plan ready", "spend cap")
	w.Open(risky(2)).WantCheck("success", "Plan ready", "spend cap")
	w.wantDrafts(1)
}

func TestBrokenConfigBlocksNoAdvisoryGate(t *testing.T) {
	w := start(t, harness.Options{Config: "gate: advisory\nignore: [unclosed"})
	w.Open(risky(1)).WantCheck("neutral", "invalid on the default branch")
}
