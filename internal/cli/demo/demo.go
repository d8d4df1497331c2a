// Package demo opens one pull request on a GitHub stand-in, lets the real service deal with it,
// and tells what happened.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/testplan/testplan/deploy"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/sandbox"
	"github.com/testplan/testplan/internal/service"
	"github.com/testplan/testplan/internal/service/gitcache"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/harness/rig"
)

// Options choose the pull request. With no Repo, Base or Head, it is the built-in example.
type Options struct {
	Repo, Base, Head string
	// Fix is a later commit of Repo, which is pushed to the pull request at the end.
	Fix  string
	Fork bool
	// Prove lets the tests that Model writes run on this machine.
	Prove bool
	// Model is nil where the recording plays the example, and rules draft for any other change.
	Model *llm.Model
	// Progress takes a line before the wait, and the service's warnings.
	Progress io.Writer
}

func (o Options) replays() bool { return o.Repo+o.Base+o.Head+o.Fix != "" }

// Result is the pull request's last state. Its JSON form is a promise to scripts.
type Result struct {
	Check    Check  `json:"check"`
	HeadSHA  string `json:"head_sha"`
	PlanPath string `json:"plan_path"`
	// Plan is the whole Markdown, from either branch, or empty.
	Plan string `json:"plan"`
	// Commits counts the bot's on the pull request's own branch.
	Commits int    `json:"commits"`
	Comment string `json:"comment"`
	// Results lists what came of each test that was sent to the workflow, oldest first.
	Results []proof.Report `json:"results"`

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
	if opts.replays() {
		replayed, err = readReplay(ctx, opts)
		if err != nil {
			return Result{}, err
		}
	}
	s := &stage{bot: rig.New(gh, dataDir)}
	defer func() { err = errors.Join(err, s.bot.Close()) }()
	s.isExample, s.isRecorded = replayed == nil, replayed == nil && opts.Model == nil
	if s.isRecorded {
		opts.Model, opts.Prove = recordedModel(), true
	} else if opts.Prove {
		gh.SetRunnerEnv(ownToolchains()...)
	}
	options := &s.bot.Options
	options.Model, options.OnTest = opts.Model, s.noteResult
	options.Settings.LogFormat, options.Settings.LogLevel = "text", slog.LevelWarn
	options.Log = service.NewLog(opts.Progress, options.Settings)

	var script script
	s.repo, script, err = install(ctx, s.bot, replayed, opts.Prove)
	if err != nil {
		return Result{}, err
	}
	script.change.Fork = opts.Fork
	if opts.Model != nil && !s.isRecorded {
		fmt.Fprintf(opts.Progress, "Waiting for testplan and %s, which may take some minutes…\n", opts.Model.Name)
	} else {
		fmt.Fprintln(opts.Progress, "Waiting for testplan…")
	}
	if err := s.play(ctx, script, opts.Prove); err != nil {
		return Result{}, err
	}
	return s.lastState(), nil
}

// ownToolchains lets the workflow find this machine's toolchains and registries, and passes it no other variable.
func ownToolchains() []string {
	return append([]string{"GOPROXY=", "HOME=" + os.Getenv("HOME")}, sandbox.Inherited(os.Environ(), true)...)
}

// install gives the App a repository and starts the service.
func install(ctx context.Context, bot *rig.Rig, replayed *replay, proves bool) (*fakegithub.Repo, script, error) {
	installation := bot.GitHub.Install("demo")
	installation.EnableActions()
	if replayed == nil {
		repo := installation.CreateRepo("tally", exampleFiles("store"))
		example := script{
			change: fakegithub.PullOptions{
				Title: exampleTitle, Body: exampleBody, Branch: "sync-outside-lock", Files: exampleFiles("pull"),
			},
		}
		if proves {
			turnOnProofs(repo)
			example.fix = &fakegithub.Commit{Message: exampleFix, Files: exampleFiles("fix")}
		}
		return repo, example, bot.Start(ctx)
	}
	repo := installation.ImportRepo(replayed.name, replayed.Base, replayed.lendTo)
	if proves {
		turnOnProofs(repo)
	}
	// The service deletes copies of repositories that it does not know, so it meets this one first.
	if err := errors.Join(bot.Start(ctx), bot.Settle(ctx), bot.Stop()); err != nil {
		return nil, script{}, err
	}
	key := gitcache.Key{Installation: installation.ID, Repository: repo.ID}
	if err := warmCache(ctx, bot, key, replayed); err != nil {
		return nil, script{}, err
	}
	change := fakegithub.PullOptions{Title: replayed.title, Body: replayed.body, Branch: "replay", From: replayed.Head}
	return repo, script{change: change, fix: replayed.fix}, bot.Start(ctx)
}

// turnOnProofs commits the workflow and, where the repository has no config, one that blocks on warnings.
func turnOnProofs(repo *fakegithub.Repo) {
	files := fakegithub.Files{names.ProveWorkflow: deploy.ProveWorkflow}
	if !slices.ContainsFunc(repo.Paths(fakegithub.DefaultBranch, ".github"), config.IsPath) {
		files[config.Path] = "gate: warnings\n"
	}
	repo.Push(fakegithub.DefaultBranch, fakegithub.Commit{Message: "Turn on testplan's proofs", Files: files})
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
