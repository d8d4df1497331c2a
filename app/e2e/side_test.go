package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/service/names"
	hub "github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/plan"
)

func TestSideBranchTakesThePlan(t *testing.T) {
	for why, open := range map[string]func(*world, hub.PullOptions) harness.Pull{
		"cannot push to a fork": func(w *world, o hub.PullOptions) harness.Pull { o.Fork = true; return w.Begin(w.Repo, o) },
		"is a draft":            func(w *world, o hub.PullOptions) harness.Pull { o.Draft = true; return w.Begin(w.Repo, o) },
		"the bot that opened": func(w *world, o hub.PullOptions) harness.Pull {
			o.Author = "dependabot[bot]"
			return w.Begin(w.Repo, o)
		},
		"refused the commit": func(w *world, _ hub.PullOptions) harness.Pull {
			w.Repo.Push("guarded", hub.Commit{Author: hub.Author, Files: harness.Risky(1)})
			w.Repo.Protect("guarded")
			return w.Begin(w.Repo, hub.PullOptions{Branch: "guarded"})
		},
		"dismiss this pull request's approval": func(w *world, o hub.PullOptions) harness.Pull {
			pr := w.Open(harmless())
			pr.Review(hub.Maintainer, hub.Approved)
			pr.Push(hub.Commit{Files: o.Files})
			return pr
		},
		"something else is at its path": func(w *world, o hub.PullOptions) harness.Pull {
			o.Commits = []hub.Commit{{Symlinks: map[string]string{plan.Dir: "../.github/workflows"}}}
			return w.Begin(w.Repo, o)
		},
	} {
		t.Run(why, func(t *testing.T) {
			w := start(t, harness.Options{})
			pr := open(w, risky(1))
			w.Settle()

			pr.WantCommits(0)
			path, _ := w.wantPlan(pr.SidePlan())
			pr.WantCheck("success", "Plan ready", why, path, "git fetch")
			w.wantText(pr.Summary(), why)
			log := w.Repo.Log(names.SideBranch)
			if len(log) != 1 || len(log[0].Changes) != 1 || !strings.Contains(log[0].Message, "[skip ci]") {
				t.Errorf("the side branch's history is %+v", log)
			}
		})
	}
}

func TestDraftThatIsMarkedReadyGetsItsCommit(t *testing.T) {
	w := start(t, harness.Options{Model: true})
	options := risky(1)
	options.Draft = true
	pr := w.Open(options)
	pr.MarkReady()
	pr.WantCommits(1)
	w.wantDrafts(1)
	w.wantNo(pr.Summary(), names.SideBranch)
}

func TestFourthUnaskedCommitGoesToTheSideBranch(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))
	for n := 2; n <= 4; n++ {
		w.push(pr, revision(n))
	}
	pr.WantCommits(3)
	w.wantPlan(pr.SidePlan())
	pr.WantCheck("success", "Plan ready", "restart this pull request's CI")

	pr.Say(hub.Author, "/testplan")
	pr.WantCommits(4)
}

func TestSideBranchPlanIsEditedCheckedAndRemoved(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(forked(1))
	path, text := w.wantPlan(pr.SidePlan())

	w.Repo.Push(names.SideBranch, hub.Commit{Files: hub.Files{path: withVagueOracle(text)}})
	w.Settle()
	line := lineOf(withVagueOracle(text), vagueOracle)
	pr.WantCheck("failure", "self-check error", "vague-oracle", fmt.Sprintf("%s?plain=1#L%d)", path, line))

	w.Repo.Push(names.SideBranch, hub.Commit{Files: hub.Files{path: text}})
	w.push(pr, reverted())
	if left := w.Repo.Files(names.SideBranch, plan.Dir); len(left) != 0 {
		t.Error("the side branch keeps a plan that is not needed")
	}
}

func TestTheCommandInTheCheckTakesThePlanIn(t *testing.T) {
	w := start(t, harness.Options{Config: "commit: on-command"})
	pr := w.Open(risky(1))
	command := regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindStringSubmatch(pr.Check().Summary)[1]

	remote, clone := w.Repo.RemoteFor(hub.Author), gittest.New(t)
	clone.Git("remote", "add", "origin", remote)
	clone.Git("fetch", "-q")
	clone.Git("checkout", "-q", pr.Branch)
	clone.Git("config", "user.name", hub.Author)
	clone.Git("config", "user.email", "author@example.com")
	clone.Git("config", "url."+remote+".insteadOf", w.GitHub.URL+"/"+w.Repo.FullName()+".git")
	shell := exec.CommandContext(t.Context(), "sh", "-c", command)
	shell.Dir, shell.Env = clone.Dir, git.Environ()
	if out, err := shell.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	w.Settle()
	w.wantPlan(pr.Plan())
	w.wantNo(pr.WantCheck("success", "Plan ready").Summary, names.SideBranch)

	w.push(pr, reverted())
	pr.WantCommits(0)
}

func TestCommitOnCommand(t *testing.T) {
	w := start(t, harness.Options{Config: "commit: on-command"})
	pr := w.Open(risky(1))
	pr.WantCommits(0)
	w.wantPlan(pr.SidePlan())
	pr.Say(hub.Author, "/testplan")
	pr.WantCommits(1)
}

func TestCheckCarriesThePlan(t *testing.T) {
	for why, config := range map[string]string{"`commit: never`": "commit: never", "would not take it": "commit: on-command"} {
		t.Run(config, func(t *testing.T) {
			w := start(t, harness.Options{Config: config})
			if config != "commit: never" {
				w.Repo.Protect(names.SideBranch)
			}
			pr := w.Open(risky(1))
			pr.Say(hub.Maintainer, "/testplan scaffold")
			check := pr.WantCheck("success", "Plan ready")
			w.wantText(check.Summary, why)
			w.wantText(check.Text, "# Test Plan:", "Scenario S1")
			if _, made := w.Repo.Branches()[names.SideBranch]; made {
				t.Error("there is a side branch")
			}
			if writes := w.GitHub.Calls(hub.OpCommit, hub.OpCreateTree, hub.OpCreateRef); config == "commit: never" && len(writes) > 0 {
				t.Errorf("git writes: %+v", writes)
			}
		})
	}
}

func TestForksCanWaitToBeAsked(t *testing.T) {
	w := start(t, harness.Options{Model: true, Config: "draft_forks: false"})
	pr := w.Open(forked(1))
	pr.WantCheck("failure", "comment /testplan", "forks only when asked")
	w.wantDrafts(0)
	pr.Say(hub.Maintainer, "/testplan")
	pr.WantCheck("success", "Plan ready")
}

func TestCommitsAreSignedOffWhereTheRepositorysAre(t *testing.T) {
	w := start(t, harness.Options{})
	for _, text := range []string{"one", "two"} {
		commit := docs(text)
		commit.Message = "Explain\n\nSigned-off-by: maintainer <maintainer@example.com>"
		w.Repo.Push("main", commit)
	}
	w.wantText(w.Open(risky(1)).BotCommits()[0].Message, "\nSigned-off-by: "+hub.Bot)

	w.wantText(w.Open(forked(2)).Check().Summary, "git commit -s")
	w.wantText(w.Repo.Log(names.SideBranch)[0].Message, "\nSigned-off-by: "+hub.Bot)
}

func TestRemovalsCountAsUnaskedCommits(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))
	for range 3 {
		w.push(pr, reverted())
		w.push(pr, revision(1))
	}
	pr.WantCommits(4) // the last one took the third's plan out again
	pr.WantCheck("success", "Plan ready", "restart this pull request's CI")
}

func TestSignOffSettingIsObeyed(t *testing.T) {
	w := start(t, harness.Options{})
	w.Repo.RequireSignoff()
	w.wantText(w.Open(risky(1)).BotCommits()[0].Message, "\nSigned-off-by: "+hub.Bot)
}

func TestSideBranchKeepsEachPullRequestsPlan(t *testing.T) {
	w := start(t, harness.Options{})
	var pulls []harness.Pull
	for n := range 3 {
		pulls = append(pulls, w.Begin(w.Repo, forked(n))) // they race to create the branch
	}
	for _, pr := range pulls {
		pr.WantCheck("success", "Plan ready", "git fetch")
	}
	if paths := w.Repo.Paths(names.SideBranch, plan.Dir); len(paths) != len(pulls) || len(w.Repo.Log(names.SideBranch)) != len(pulls) {
		t.Errorf("the side branch has %q", paths)
	}

	w.Repo.DeleteBranch(names.SideBranch)
	w.Sweep()
	for _, pr := range pulls {
		w.wantPlan(pr.SidePlan())
	}
}

func TestPlanPastGitHubsLimitIsCutAndSaysSo(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(forked(1))
	path, text := w.wantPlan(pr.SidePlan())
	long := strings.Replace(text, "\n## 7c.", "\n"+strings.Repeat("Überlegungen zum Ausfall.\n", 3000)+"\n## 7c.", 1)
	w.Repo.Push(names.SideBranch, hub.Commit{Files: hub.Files{path: long}})
	w.Settle()
	w.Repo.Protect(names.SideBranch)
	w.push(pr, revision(2))
	w.wantText(pr.WantCheck("success", "would not take it").Text, "# Test Plan:", "longer than GitHub allows")
}

func TestSideBranchEditByAnotherBotIsChecked(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(forked(1))
	path, text := w.wantPlan(pr.SidePlan())
	w.Repo.Push(names.SideBranch, hub.Commit{Author: "merger[bot]", Files: hub.Files{path: withVagueOracle(text)}})
	pr.WantCheck("failure", "vague-oracle")

	w.push(pr, revision(2))
	own := 0
	for _, attempt := range w.GitHub.Attempts() {
		if attempt.Event == "push" && strings.Contains(string(attempt.Payload), "[skip ci]") {
			if own++; attempt.Status != http.StatusOK {
				t.Errorf("the bot's own push was answered %d, and costs a sweep", attempt.Status)
			}
		}
	}
	if own == 0 {
		t.Error("the bot's own pushes were not delivered")
	}
}

func TestEditsToBothCopiesStayWhereTheyWereMade(t *testing.T) {
	w := start(t, harness.Options{})
	pr := w.Open(risky(1))
	path, first := w.wantPlan(pr.Plan())
	pr.Review(hub.Maintainer, hub.Approved) // sends the next draft to the side branch
	w.push(pr, revision(2))
	_, second := w.wantPlan(pr.SidePlan())

	const onSide = "Ask the storage team about torn writes."
	w.Stop()
	w.Repo.Push(names.SideBranch, hub.Commit{Files: hub.Files{path: replaceFirst(second, workloadField, "**Workload:** "+onSide)}})
	pr.Push(hub.Commit{Files: hub.Files{path: withWorkloadEdit(first)}})
	w.Start()
	w.Settle()
	w.wantText(pr.Plan().Text, handEdit)
	w.wantText(pr.SidePlan().Text, onSide)
	w.wantText(pr.WantCheck("success", "carries the plan").Text, handEdit)

	w.Repo.Push(names.SideBranch, hub.Commit{Delete: []string{path}})
	w.Settle()
	w.wantText(pr.SidePlan().Text, handEdit)
}

// GitHub would add an event to the timeline of whatever a commit message refers to, or close it.
func TestNoCommitMessageRefersToAnIssue(t *testing.T) {
	w := start(t, harness.Options{})
	const title = "Sync less often, fixes #123"
	pr := w.Open(hub.PullOptions{Title: title, Files: harness.Risky(1)})
	pr.Say(hub.Maintainer, "/testplan scaffold")
	pr.WantCommits(2)
	w.wantPlan(w.Open(hub.PullOptions{Title: title, Files: harness.Risky(2), Fork: true}).SidePlan())
	for _, commit := range append(pr.BotCommits(), w.Repo.Log(names.SideBranch)...) {
		w.wantNo(commit.Message, "#")
	}
	w.wantNo(pr.WantCheck("success").Title, "#")
}
