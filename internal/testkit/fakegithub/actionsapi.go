package fakegithub

import (
	"fmt"
	"hash/crc32"
	"net/http"
	"path"
	"slices"

	"github.com/testplan/testplan/internal/testkit/fakegithub/runner"
)

// workflow is a file under .github/workflows on the default branch.
type workflow struct {
	runner.Workflow
	repo *Repo
	path string
}

func onWorkflow(serve func(*request, *workflow) Reply) func(*request) Reply {
	return func(r *request) Reply {
		w := &workflow{repo: r.repo, path: ".github/workflows/" + r.PathValue("file")}
		found, err := r.repo.git.read(r.repo.branches[DefaultBranch], w.path)
		if err != nil {
			return broken(err)
		}
		if found.kind != "blob" {
			return notFound()
		}
		// A file that cannot be parsed is a workflow with no trigger.
		w.Workflow, _ = runner.Parse(found.content)
		return serve(r, w)
	}
}

func getWorkflow(_ *request, w *workflow) Reply { return ok(w.json()) }

func dispatch(r *request, w *workflow) Reply {
	var sent struct {
		Ref     string            `json:"ref"`
		Inputs  map[string]string `json:"inputs"`
		Details bool              `json:"return_run_details"`
	}
	if !r.decode(&sent) {
		return badJSON()
	}
	title, err := w.Dispatch(sent.Inputs)
	switch {
	case sent.Ref != DefaultBranch:
		return invalid("The stand-in dispatches only on the default branch, and not on " + sent.Ref)
	case r.repo.disabled[w.path]:
		return invalid("Cannot trigger a 'workflow_dispatch' on a disabled workflow")
	case err != nil:
		return invalid(err.Error())
	}
	commit, err := r.repo.git.describe(r.repo.branches[sent.Ref])
	if err != nil {
		return broken(err)
	}
	s := r.repo.s
	run := &workflowRun{
		WorkflowRun: WorkflowRun{ID: s.newID(), Title: title, Inputs: sent.Inputs, Status: "queued"},
		repo:        r.repo, workflow: w, branch: sent.Ref, commit: commit, createdAt: s.now(),
	}
	r.repo.workflowRuns = append(r.repo.workflowRuns, run)
	run.begin()
	if !sent.Details {
		return Reply{Status: http.StatusNoContent, Header: http.Header{}}
	}
	return ok(object{"workflow_run_id": run.ID, "run_url": run.apiURL(), "html_url": run.htmlURL()})
}

func listRuns(r *request, w *workflow) Reply {
	isOthers := func(run *workflowRun) bool { return run.workflow.path != w.path }
	runs := slices.DeleteFunc(slices.Clone(r.repo.workflowRuns), isOthers)
	slices.Reverse(runs)
	return pagedIn(r, "workflow_runs", runs, (*workflowRun).json)
}

func onRun(serve func(*request, *workflowRun) Reply) func(*request) Reply {
	return func(r *request) Reply {
		for _, run := range r.repo.workflowRuns {
			if run.ID == r.number("id") {
				return serve(r, run)
			}
		}
		return notFound()
	}
}

func getRun(_ *request, run *workflowRun) Reply { return ok(run.json()) }

func cancelRun(_ *request, run *workflowRun) Reply {
	if run.Status == "completed" {
		return failure(http.StatusConflict, "Cannot cancel a workflow run that is completed.")
	}
	run.cancel()
	return reply(http.StatusAccepted, object{})
}

func (w *workflow) id() int64 { return int64(crc32.ChecksumIEEE([]byte(w.path)) >> 1) }

func (w *workflow) json() object {
	fields := object{"id": w.id(), "node_id": nodeID(w.id()), "name": w.Name, "path": w.path, "state": "active"}
	if w.repo.disabled[w.path] {
		fields["state"] = "disabled_manually"
	}
	set(fields, stamp(w.repo.createdAt), "created_at updated_at")
	set(fields, w.repo.apiURL()+"/actions/workflows/"+path.Base(w.path), "url html_url badge_url")
	return fields
}

func (run *workflowRun) apiURL() string {
	return fmt.Sprint(run.repo.apiURL(), "/actions/runs/", run.ID)
}

func (run *workflowRun) htmlURL() string {
	return fmt.Sprint(run.repo.htmlURL(), "/actions/runs/", run.ID)
}

// json has no inputs, and its head is the dispatched branch's and not the commit that is tested.
func (run *workflowRun) json() object {
	fields := object{
		"name": run.workflow.Name, "path": run.workflow.path, "workflow_id": run.workflow.id(),
		"display_title": run.Title, "event": "workflow_dispatch", "run_attempt": 1, "previous_attempt_url": nil,
		"status": run.Status, "conclusion": orNull(run.Conclusion), "url": run.apiURL(), "html_url": run.htmlURL(),
		"head_branch": run.branch, "head_sha": run.commit.SHA, "head_commit": simpleCommitJSON(run.commit),
		"pull_requests": []object{},
	}
	set(fields, run.ID, "id run_number check_suite_id")
	set(fields, nodeID(run.ID), "node_id check_suite_node_id")
	set(fields, stamp(run.createdAt), "created_at updated_at run_started_at")
	set(fields, run.repo.s.userJSON(Bot), "actor triggering_actor")
	set(fields, run.repo.json(), "repository head_repository")
	addURLs(fields, run.apiURL(), "jobs logs check_suite cancel rerun artifacts workflow")
	return fields
}
