package runner

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const defaultJobMinutes = 360

// Machine runs jobs, one after another, each in new folders. It is no sandbox.
type Machine struct {
	// Remote is the repository's address for git, and Commit what a checkout with no ref gets.
	Remote, Commit string
	Env            []string
}

// Result is how a run went.
type Result struct {
	Failed bool
	Log    string
	// Artifacts are zips, by name.
	Artifacts map[string][]byte
}

// Run executes a dispatched workflow. It stops at the first job that fails.
func (m Machine) Run(ctx context.Context, w Workflow, inputs map[string]string) Result {
	e := &execution{Machine: m, workflow: w, artifacts: map[string][]byte{}}
	err := e.runJobs(ctx, inputs)
	if err != nil {
		fmt.Fprintln(&e.log, "Error:", err)
	}
	return Result{Failed: err != nil, Log: e.log.String(), Artifacts: e.artifacts}
}

type execution struct {
	Machine
	workflow  Workflow
	log       bytes.Buffer
	artifacts map[string][]byte
	// dir holds the folders of the job that is running.
	dir string
}

func (e *execution) runJobs(ctx context.Context, inputs map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(e.workflow.Jobs)) {
		j := e.workflow.Jobs[name]
		variants, err := j.variants(inputs)
		if err != nil {
			return err
		}
		for _, v := range variants {
			if err := e.runJob(ctx, j, v); err != nil {
				return fmt.Errorf("job %s: %w", name, err)
			}
		}
	}
	return nil
}

func (e *execution) runJob(ctx context.Context, j job, v values) (err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(cmp.Or(j.Minutes, defaultJobMinutes))*time.Minute)
	defer cancel()
	e.dir, err = os.MkdirTemp("", "testplan-runner-")
	if err != nil {
		return err
	}
	defer e.cleanUp()
	for _, folder := range []string{"work", "temp", "home"} {
		if err := os.Mkdir(e.path(folder), 0o700); err != nil {
			return err
		}
	}
	v["runner.temp"] = e.path("temp")
	for i, s := range j.Steps {
		env := map[string]string{}
		for _, layer := range []map[string]string{e.workflow.Env, j.Env, s.Env} {
			maps.Copy(env, layer)
		}
		s.Env = env
		if err := e.runStep(ctx, s, v); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return nil
}

func (e *execution) path(folder string) string { return filepath.Join(e.dir, folder) }

// cleanUp first makes the folders writable, as Go's module cache is not.
func (e *execution) cleanUp() {
	_ = exec.Command("chmod", "-R", "u+w", e.dir).Run()
	_ = os.RemoveAll(e.dir)
}

func (e *execution) runStep(ctx context.Context, s step, v values) error {
	with, withErr := v.expandAll(s.With)
	env, envErr := v.expandAll(s.Env)
	script, scriptErr := v.expand(s.Run)
	if err := errors.Join(withErr, envErr, scriptErr); err != nil {
		return err
	}
	switch action, _, _ := strings.Cut(s.Uses, "@"); {
	case s.If != "":
		return errors.New("the stand-in cannot evaluate conditions")
	case action == "":
		return e.runScript(ctx, script, env)
	case action == "actions/checkout":
		const checkout = `git init -q && git fetch -q --depth 1 "$REMOTE" "$REF" && git checkout -q FETCH_HEAD`
		return e.runScript(ctx, checkout, map[string]string{"REMOTE": e.Remote, "REF": cmp.Or(with["ref"], e.Commit)})
	case action == "actions/upload-artifact":
		return e.upload(with["name"], with["path"])
	case strings.HasPrefix(action, "actions/setup-"):
		return nil
	}
	return fmt.Errorf("the stand-in does not have the action %s", s.Uses)
}

func (e *execution) runScript(ctx context.Context, script string, env map[string]string) error {
	cmd := exec.CommandContext(ctx, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = e.path("work"), &e.log, &e.log
	cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + e.path("home"), "CI=true", "GITHUB_ACTIONS=true",
		"GITHUB_WORKSPACE=" + e.path("work"), "RUNNER_TEMP=" + e.path("temp"),
	}, slices.Concat(goEnv(), e.Env)...)
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	// As on GitHub, a cancelled step is asked to stop before it is killed.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	return cmd.Run()
}

// goEnv keeps Go off the network, and spares it building its standard library for every job.
func goEnv() []string {
	env := []string{"GOPROXY=off", "GOTOOLCHAIN=local"}
	if caches, err := os.UserCacheDir(); err == nil {
		env = append(env, "GOCACHE="+cmp.Or(os.Getenv("GOCACHE"), filepath.Join(caches, "go-build")))
	}
	return env
}

func (e *execution) upload(name, folder string) error {
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(e.path("work"), folder)
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := errors.Join(archive.AddFS(os.DirFS(folder)), archive.Close()); err != nil {
		return err
	}
	e.artifacts[name] = packed.Bytes()
	return nil
}
