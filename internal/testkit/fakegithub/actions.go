package fakegithub

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/testplan/testplan/internal/testkit/fakegithub/runner"
)

// actionsState is what the server keeps for all repositories' Actions.
type actionsState struct {
	decide func(WorkflowRun) RunFate
	env    []string
	// downloads are the artifacts that can be fetched from storage, by the secret in their address.
	downloads map[string]download
}

// WorkflowRun is a dispatched run, as it was at one moment.
type WorkflowRun struct {
	ID                 int64
	Title              string
	Inputs             map[string]string
	Status, Conclusion string
	// Log is what its steps printed, once it has ended.
	Log string
}

type workflowRun struct {
	WorkflowRun
	repo      *Repo
	workflow  *workflow
	branch    string
	commit    CommitInfo
	createdAt time.Time
	fate      RunFate
	artifacts []*artifact
	// stop is set while the run executes.
	stop context.CancelFunc
}

// RunFate is what becomes of a run. The zero value executes it at once.
type RunFate struct {
	// Queued keeps the run from starting until Repo.StartRun is called.
	Queued bool
	// Conclusion ends the run as that, such as "cancelled" or "startup_failure", with nothing executed.
	Conclusion string
	// Expired makes its artifacts expire as it ends.
	Expired bool
	// Tamper replaces the zip of each artifact. One for which it returns nil is deleted.
	Tamper func(name string, zip []byte) []byte
}

// OnRun decides the fate of each run from now on. decide must not call the stand-in.
func (s *Server) OnRun(decide func(WorkflowRun) RunFate) {
	defer s.lock()()
	s.actions.decide = decide
}

// SetRunnerEnv adds variables, as NAME=value, to those of every step. Of the host's, a step has
// only PATH and Go's build cache.
func (s *Server) SetRunnerEnv(env ...string) {
	defer s.lock()()
	s.actions.env = env
}

// EnableActions has the App ask for Actions and their event, and the installation accept.
func (i *Installation) EnableActions() {
	app := i.s.App()
	app.Permissions["actions"] = "write"
	i.s.SetAccess(app.Permissions, slices.Compact(append(app.Events, "workflow_run")))
	i.Grant("actions", "write")
}

// DisableWorkflow turns off the workflow at a path.
func (r *Repo) DisableWorkflow(path string) {
	defer r.s.lock()()
	r.disabled[path] = true
}

// WorkflowRuns returns the repository's runs, oldest first.
func (r *Repo) WorkflowRuns() (runs []WorkflowRun) {
	defer r.s.lock()()
	for _, run := range r.workflowRuns {
		runs = append(runs, run.WorkflowRun)
	}
	return runs
}

// StartRun starts a run that its fate has kept queued, unless it has been cancelled.
func (r *Repo) StartRun(id int64) {
	defer r.s.lock()()
	if run := r.workflowRun(id); run.Status == "queued" {
		run.start()
	}
}

// CancelRun cancels a run, as a person can.
func (r *Repo) CancelRun(id int64) {
	defer r.s.lock()()
	r.workflowRun(id).cancel()
}

func (r *Repo) workflowRun(id int64) *workflowRun {
	at := slices.IndexFunc(r.workflowRuns, func(run *workflowRun) bool { return run.ID == id })
	if at < 0 {
		r.s.fatalf("%s has no run %d", r.fullName(), id)
	}
	return r.workflowRuns[at]
}

func (run *workflowRun) begin() {
	if decide := run.repo.s.actions.decide; decide != nil {
		run.fate = decide(run.WorkflowRun)
	}
	switch {
	case run.fate.Conclusion != "":
		run.end(run.fate.Conclusion)
	case !run.fate.Queued:
		run.start()
	}
}

// start executes the run on this machine, with no sandbox.
func (run *workflowRun) start() {
	s := run.repo.s
	ctx, stop := context.WithCancel(s.ctx)
	run.Status, run.stop = "in_progress", stop
	machine := runner.Machine{Remote: run.repo.remoteFor("github-actions"), Commit: run.commit.SHA, Env: s.actions.env}
	s.active.Go(func() {
		defer stop()
		result := machine.Run(ctx, run.workflow.Workflow, run.Inputs)
		defer s.lock()()
		run.Log = result.Log
		for _, name := range slices.Sorted(maps.Keys(result.Artifacts)) {
			run.upload(name, result.Artifacts[name])
		}
		switch {
		case ctx.Err() != nil:
			run.end("cancelled")
		case result.Failed:
			run.end("failure")
		default:
			run.end("success")
		}
	})
}

func (run *workflowRun) cancel() {
	switch run.Status {
	case "queued":
		run.end("cancelled")
	case "in_progress":
		run.stop()
	}
}

func (run *workflowRun) end(conclusion string) {
	run.Status, run.Conclusion = "completed", conclusion
	payload := object{"action": "completed", "workflow": run.workflow.json(), "workflow_run": run.json()}
	run.repo.announce("workflow_run", Bot, payload)
}
