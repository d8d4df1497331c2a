// Package demo opens one pull request on a GitHub stand-in, lets the real service deal with it,
// and tells what happened.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/gitcache"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
	"github.com/testplan/testplan/plan"
)

// Options choose the pull request. With no Repo, Base or Head, it is the built-in example.
type Options struct {
	Repo, Base, Head string
	Fork             bool
	// Model is nil where rules draft.
	Model *llm.Model
	// Progress takes a line before the wait, and the service's warnings.
	Progress io.Writer
}

// Result is the pull request's last state. Its JSON form is a promise to scripts.
type Result struct {
	Check    Check  `json:"check"`
	HeadSHA  string `json:"head_sha"`
	PlanPath string `json:"plan_path"`
	// Plan is the whole Markdown, from either branch, or empty.
	Plan string `json:"plan"`
	// Commits counts the bot's on the pull request's own branch.
	Commits int `json:"commits"`

	story story
}

// Check is the check run that counts.
type Check struct {
	Name       string `json:"name"`
	Conclusion string `json:"conclusion"`
	HeadSHA    string `json:"head_sha"`
	Title      string `json:"title"`
}

// Run plays the pull request on a stand-in. The service keeps its data in dataDir.
func Run(ctx context.Context, gh *fakegithub.Server, dataDir string, opts Options) (result Result, err error) {
	var replayed *replay
	if opts.Repo+opts.Base+opts.Head != "" {
		replayed, err = readReplay(ctx, opts)
		if err != nil {
			return Result{}, err
		}
	}
	bot := rig.New(gh, dataDir)
	defer func() { err = errors.Join(err, bot.Close()) }()
	bot.Options.Model = opts.Model
	bot.Options.Settings.LogFormat, bot.Options.Settings.LogLevel = "text", slog.LevelWarn
	bot.Options.Log = service.NewLog(opts.Progress, bot.Options.Settings)

	repo, change, err := install(ctx, bot, replayed)
	if err != nil {
		return Result{}, err
	}
	change.Fork = opts.Fork
	if opts.Model != nil {
		fmt.Fprintf(opts.Progress, "Waiting for testplan and %s, which may take some minutes…\n", opts.Model.Name)
	} else {
		fmt.Fprintln(opts.Progress, "Waiting for testplan…")
	}
	pull := repo.Open(change)
	if err := bot.Settle(ctx); err != nil {
		return Result{}, err
	}
	if !pull.Check().Completed() {
		return Result{}, errors.New("the bot could not complete its check; its warnings are above")
	}
	result = lastState(repo, pull)
	result.story.change, result.story.isExample = change, replayed == nil
	return result, nil
}

// install gives the App a repository and starts the service. It returns the pull request to open.
func install(ctx context.Context, bot *rig.Rig, replayed *replay) (*fakegithub.Repo, fakegithub.PullOptions, error) {
	installation := bot.GitHub.Install("demo")
	if replayed == nil {
		base, changed := exampleFiles()
		change := fakegithub.PullOptions{
			Title: exampleTitle, Body: exampleBody, Branch: "sync-outside-lock", Files: changed,
		}
		return installation.CreateRepo("tally", base), change, bot.Start(ctx)
	}
	repo := installation.ImportRepo(replayed.name, replayed.Base, replayed.lendTo)
	change := fakegithub.PullOptions{Title: replayed.title, Body: replayed.body, Branch: "replay", From: replayed.Head}
	// The service deletes copies of repositories that it does not know, so it meets this one first.
	if err := errors.Join(bot.Start(ctx), bot.Settle(ctx), bot.Stop()); err != nil {
		return nil, change, err
	}
	key := gitcache.Key{Installation: installation.ID, Repository: repo.ID}
	if err := warmCache(ctx, bot, key, replayed); err != nil {
		return nil, change, err
	}
	return repo, change, bot.Start(ctx)
}

// warmCache lends the clone's objects to the service's copy, so that no history is transferred.
// That takes a minute for a large repository, and cannot be done for one that lacks a blob.
func warmCache(ctx context.Context, bot *rig.Rig, key gitcache.Key, replayed *replay) error {
	s := bot.Options.Settings
	cache, err := gitcache.Open(gitcache.Options{
		Dir: filepath.Join(s.DataDir, "git"), Timeout: s.GitTimeout,
		RepositoryBytes: s.RepositoryBytes, TotalBytes: s.CacheBytes, Log: bot.Options.Log,
	})
	if err != nil {
		return err
	}
	defer cache.Close()
	empty, _, release, err := cache.Fetch(ctx, gitcache.Remote{Key: key}, nil, "")
	if err != nil {
		return err
	}
	defer release()
	if err := replayed.lendTo(empty.Dir()); err != nil {
		return err
	}
	_, err = empty.Run(ctx, "update-ref", "refs/lent", replayed.Head)
	return err
}

func lastState(repo *fakegithub.Repo, pull *fakegithub.Pull) Result {
	run, commits := pull.Check(), pull.BotCommits()
	result := Result{
		Check:   Check{Name: run.Name, Conclusion: run.Conclusion, HeadSHA: run.HeadSHA, Title: run.Title},
		HeadSHA: pull.Head(), Commits: len(commits),
		story: story{repo: repo.FullName(), run: run, branch: pull.Branch, commits: commits},
	}
	if summaries := rig.Summaries(pull); len(summaries) > 0 {
		result.story.comment = summaries[0].Body
	}
	if len(commits) == 0 && repo.Branches()[names.SideBranch] != "" {
		result.story.branch, result.story.commits = names.SideBranch, repo.Log(names.SideBranch)
		found := rig.PlanAt(repo, names.SideBranch, pull.Number)
		result.PlanPath, result.Plan = found.Path, found.Text
		return result
	}
	result.PlanPath, result.Plan = planInPull(pull)
	return result
}

// planInPull returns the plan that the pull request wrote last: the bot's, or else its author's.
func planInPull(pull *fakegithub.Pull) (planPath, text string) {
	for _, commit := range slices.Backward(pull.Commits()) {
		for _, changed := range slices.Sorted(maps.Keys(commit.Changes)) {
			if path.Dir(changed) != plan.Dir {
				continue
			}
			text, _ := pull.File(changed)
			if _, err := plan.Parse([]byte(text)); err == nil {
				return changed, text
			}
		}
	}
	return "", ""
}
