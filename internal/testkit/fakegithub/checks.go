package fakegithub

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// CheckRun is one of the App's check runs as it stands.
type CheckRun struct {
	ID         int64
	Name       string
	HeadSHA    string
	ExternalID string
	DetailsURL string
	// Status is "queued", "in_progress" or "completed".
	Status      string
	Conclusion  string
	Title       string
	Summary     string
	Text        string
	Annotations []Annotation
	Buttons     []Button
	StartedAt   time.Time
	CompletedAt time.Time
}

// Annotation is a check run's message on some lines of a file.
type Annotation struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Level     string `json:"annotation_level"`
	Title     string `json:"title"`
	Message   string `json:"message"`
}

// Button is an action that a completed check run offers.
type Button struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Identifier  string `json:"identifier"`
}

const statusCompleted = "completed"

// Completed reports whether the run has its conclusion.
func (c CheckRun) Completed() bool { return c.Status == statusCompleted }

// Passes reports whether the run satisfies a required check.
func (c CheckRun) Passes() bool {
	return c.Completed() && slices.Contains([]string{"success", "neutral", "skipped"}, c.Conclusion)
}

// CheckRuns returns the runs on a commit, oldest first, or on all commits given none.
func (r *Repo) CheckRuns(sha string) []CheckRun {
	defer r.s.lock()()
	var runs []CheckRun
	for _, run := range r.runs {
		if sha == "" || run.HeadSHA == sha {
			runs = append(runs, *run)
		}
	}
	return runs
}

// Check returns the newest run on a commit, which is the one that counts, or the zero value.
func (r *Repo) Check(sha string) CheckRun {
	defer r.s.lock()()
	return r.newestRun(sha)
}

// Check returns the newest run on the head, or the zero value.
func (p *Pull) Check() CheckRun {
	defer p.repo.s.lock()()
	return p.repo.newestRun(p.head)
}

func (r *Repo) newestRun(sha string) CheckRun {
	for _, run := range slices.Backward(r.runs) {
		if run.HeadSHA == sha {
			return *run
		}
	}
	return CheckRun{}
}

// Rerun presses Re-run on the newest run on a commit.
func (r *Repo) Rerun(login, sha string) {
	defer r.s.lock()()
	run := r.completedRun(sha)
	r.announceRun(login, &run, object{"action": "rerequested"})
}

// RerunAll presses "Re-run all checks" on a commit, whose event names no run.
func (r *Repo) RerunAll(login, sha string) {
	defer r.s.lock()()
	r.s.check(r.announceSuite("rerequested", login, sha))
}

// Press presses a button, by its label or identifier, of the newest run on a commit.
func (r *Repo) Press(login, sha, button string) {
	defer r.s.lock()()
	run := r.completedRun(sha)
	i := slices.IndexFunc(run.Buttons, func(b Button) bool { return b.Label == button || b.Identifier == button })
	if i < 0 {
		r.s.fatalf("the check on %.7s has no button %q, only %v", sha, button, run.Buttons)
	}
	pressed := object{"identifier": run.Buttons[i].Identifier}
	r.announceRun(login, &run, object{"action": "requested_action", "requested_action": pressed})
}

func (r *Repo) completedRun(sha string) CheckRun {
	run := r.newestRun(sha)
	if !run.Completed() {
		r.s.fatalf("%.7s has no completed check, so no buttons", sha)
	}
	return run
}

func (r *Repo) announceRun(sender string, run *CheckRun, payload object) {
	payload["check_run"] = r.runJSON(run)
	r.announce("check_run", sender, payload)
}

func (r *Repo) announceSuite(action, sender, sha string) error {
	if !r.subscribed("check_suite") {
		return nil
	}
	head, err := r.git.describe(sha)
	if err != nil {
		return err
	}
	suite := r.suiteJSON(sha)
	suite["head_commit"], suite["latest_check_runs_count"] = simpleCommitJSON(head), 0
	if run := r.newestRun(sha); run.ID != 0 {
		suite["latest_check_runs_count"] = 1
	}
	// GitHub's description of this webhook knows no merge_group among an App's events.
	app := r.s.appJSON()
	delete(app, "events")
	suite["app"] = app
	r.announce("check_suite", sender, object{"action": action, "check_suite": suite})
	return nil
}

func (r *Repo) suiteJSON(sha string) object {
	if r.suites[sha] == 0 {
		r.suites[sha] = r.s.newID()
	}
	id, run := r.suites[sha], r.newestRun(sha)
	url := fmt.Sprintf("%s/check-suites/%d", r.apiURL(), id)
	return object{
		"id": id, "node_id": nodeID(id), "url": url, "check_runs_url": url + "/check-runs",
		"head_branch": nil, "head_sha": sha, "before": nil, "after": sha,
		"status": cmp.Or(run.Status, "queued"), "conclusion": orNull(run.Conclusion),
		"app": r.s.appJSON(), "pull_requests": r.pullsAt(sha),
		"created_at": stamp(r.createdAt), "updated_at": stamp(r.createdAt),
	}
}

// pullsAt leaves out pull requests from forks, as GitHub does.
func (r *Repo) pullsAt(sha string) []object {
	pulls, repo := []object{}, object{"id": r.ID, "url": r.apiURL(), "name": r.name}
	for _, p := range r.pulls {
		if p.isOpen() && p.head == sha && p.headRepo == r {
			pulls = append(pulls, object{
				"id": p.id, "number": p.Number, "url": p.apiURL(),
				"head": object{"ref": p.Branch, "sha": p.head, "repo": repo},
				"base": object{"ref": p.base, "sha": p.baseSHA, "repo": repo},
			})
		}
	}
	return pulls
}

func (r *Repo) runJSON(run *CheckRun) object {
	url := fmt.Sprintf("%s/check-runs/%d", r.apiURL(), run.ID)
	return object{
		"id": run.ID, "node_id": nodeID(run.ID), "name": run.Name, "head_sha": run.HeadSHA,
		"external_id": run.ExternalID, "details_url": cmp.Or(run.DetailsURL, r.s.URL),
		"url": url, "html_url": fmt.Sprintf("%s/runs/%d", r.htmlURL(), run.ID),
		"status": run.Status, "conclusion": orNull(run.Conclusion),
		"started_at": stamp(run.StartedAt), "completed_at": stamp(run.CompletedAt),
		"output": object{
			"title": orNull(run.Title), "summary": orNull(run.Summary), "text": orNull(run.Text),
			"annotations_count": len(run.Annotations), "annotations_url": url + "/annotations",
		},
		"app": r.s.appJSON(), "check_suite": r.suiteJSON(run.HeadSHA), "pull_requests": r.pullsAt(run.HeadSHA),
	}
}
