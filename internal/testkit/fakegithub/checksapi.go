package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// GitHub's limits on one request to a check run.
const (
	maxOutputBytes     = 65535
	maxAnnotations     = 50
	maxTitleRunes      = 255
	maxMessageBytes    = 64 << 10
	maxButtons         = 3
	maxButtonNameRunes = 20
	maxButtonHintRunes = 40
)

type checkRequest struct {
	Name       *string  `json:"name"`
	HeadSHA    string   `json:"head_sha"`
	ExternalID string   `json:"external_id"`
	DetailsURL string   `json:"details_url"`
	Status     string   `json:"status"`
	Conclusion string   `json:"conclusion"`
	Buttons    []Button `json:"actions"`
	Output     *struct {
		Title       string       `json:"title"`
		Summary     string       `json:"summary"`
		Text        string       `json:"text"`
		Annotations []Annotation `json:"annotations"`
	} `json:"output"`
}

// fault says what GitHub would refuse in the request, if anything.
func (c checkRequest) fault() string {
	conclusions := []string{"", "action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out"}
	switch {
	case c.Name != nil && *c.Name == "":
		return "name is blank"
	case !slices.Contains([]string{"", "queued", "in_progress", statusCompleted}, c.Status):
		return "status is not one that an App can set"
	case !slices.Contains(conclusions, c.Conclusion), c.Status == statusCompleted && c.Conclusion == "":
		return "conclusion is missing or not one that an App can set"
	case len(c.Buttons) > maxButtons || slices.ContainsFunc(c.Buttons, Button.invalid):
		return "actions are too many, or one has a field that is blank or too long"
	case c.Output == nil:
		return ""
	case c.Output.Title == "" || c.Output.Summary == "":
		return "output needs a title and a summary"
	case len(c.Output.Summary) > maxOutputBytes || utf8.RuneCountInString(c.Output.Text) > maxOutputBytes:
		return fmt.Sprintf("Only %d characters are allowed", maxOutputBytes)
	case len(c.Output.Annotations) > maxAnnotations:
		return fmt.Sprintf("No more than %d annotations are allowed in a request", maxAnnotations)
	case slices.ContainsFunc(c.Output.Annotations, Annotation.invalid):
		return "an annotation is incomplete, or has a field that is too long"
	}
	return ""
}

func (b Button) invalid() bool {
	bad := func(text string, limit int) bool { return text == "" || utf8.RuneCountInString(text) > limit }
	return bad(b.Label, maxButtonNameRunes) || bad(b.Identifier, maxButtonNameRunes) ||
		bad(b.Description, maxButtonHintRunes)
}

func (a Annotation) invalid() bool {
	return a.Path == "" || a.StartLine < 1 || a.EndLine < a.StartLine ||
		!slices.Contains([]string{"notice", "warning", "failure"}, a.Level) ||
		a.Message == "" || len(a.Message) > maxMessageBytes || utf8.RuneCountInString(a.Title) > maxTitleRunes
}

func (r *Repo) applyToRun(run *CheckRun, sent checkRequest) {
	if sent.Name != nil {
		run.Name = *sent.Name
	}
	run.ExternalID, run.DetailsURL = cmp.Or(sent.ExternalID, run.ExternalID), cmp.Or(sent.DetailsURL, run.DetailsURL)
	if sent.Buttons != nil {
		run.Buttons = sent.Buttons
	}
	// The text is replaced whole and silently cut, while annotations pile up.
	if out := sent.Output; out != nil {
		run.Title, run.Summary = out.Title, out.Summary
		run.Text = strings.ToValidUTF8(out.Text[:min(len(out.Text), maxOutputBytes)], "")
		run.Annotations = slices.Concat(run.Annotations, out.Annotations)
	}
	// A completed run never goes back, although the request succeeds.
	if sent.Conclusion != "" {
		run.Status, run.Conclusion, run.CompletedAt = statusCompleted, sent.Conclusion, r.s.now()
	} else if !run.Completed() {
		run.Status = cmp.Or(sent.Status, run.Status)
	}
}

func withCheckRequest(r *request, serve func(checkRequest) Reply) Reply {
	var sent checkRequest
	if !r.decode(&sent) {
		return badJSON()
	}
	if fault := sent.fault(); fault != "" {
		return invalid("Invalid request. " + fault)
	}
	return serve(sent)
}

func createCheckRun(r *request) Reply {
	return withCheckRequest(r, func(sent checkRequest) Reply {
		if sent.Name == nil {
			return invalid("Invalid request. name is missing")
		}
		if head, err := r.repo.git.describe(sent.HeadSHA); err != nil || head.SHA != sent.HeadSHA {
			return invalid("No commit found for SHA: " + sent.HeadSHA)
		}
		run := &CheckRun{ID: r.repo.s.newID(), HeadSHA: sent.HeadSHA, Status: "queued", StartedAt: r.repo.s.now()}
		r.repo.applyToRun(run, sent)
		r.repo.runs = append(r.repo.runs, run)
		r.repo.announceRun(Bot, run, object{"action": "created"})
		return r.repo.runWritten(http.StatusCreated, run, sent)
	})
}

func updateCheckRun(r *request, run *CheckRun) Reply {
	return withCheckRequest(r, func(sent checkRequest) Reply {
		r.repo.applyToRun(run, sent)
		return r.repo.runWritten(http.StatusOK, run, sent)
	})
}

func (r *Repo) runWritten(status int, run *CheckRun, sent checkRequest) Reply {
	if sent.Conclusion != "" {
		r.announceRun(Bot, run, object{"action": "completed"})
	}
	if sent.Conclusion != "" && r.newestRun(run.HeadSHA).Completed() {
		if err := r.announceSuite("completed", Bot, run.HeadSHA); err != nil {
			return broken(err)
		}
	}
	return reply(status, r.runJSON(run))
}

func onCheckRun(serve func(*request, *CheckRun) Reply) func(*request) Reply {
	return func(r *request) Reply {
		for _, run := range r.repo.runs {
			if run.ID == r.number("id") {
				return serve(r, run)
			}
		}
		return notFound()
	}
}

func listCheckRuns(r *request) Reply {
	head, err := r.repo.git.describe(r.repo.resolve(r.PathValue("ref")))
	if err != nil {
		return invalid("No commit found for SHA: " + r.PathValue("ref"))
	}
	name, all := r.query("check_name"), r.query("filter") == "all"
	ours := r.query("app_id") == "" || r.query("app_id") == strconv.Itoa(appID)
	var runs []*CheckRun
	seen := map[string]bool{}
	for _, run := range slices.Backward(r.repo.runs) {
		if ours && run.HeadSHA == head.SHA && (name == "" || name == run.Name) && (all || !seen[run.Name]) {
			runs, seen[run.Name] = append(runs, run), true
		}
	}
	return pagedIn(r, "check_runs", runs, r.repo.runJSON)
}

func listAnnotations(r *request, run *CheckRun) Reply {
	return paged(r, run.Annotations, func(a Annotation) object {
		return object{
			"path": a.Path, "blob_href": r.repo.htmlURL() + "/blob/" + run.HeadSHA + "/" + a.Path,
			"start_line": a.StartLine, "end_line": a.EndLine, "start_column": nil, "end_column": nil,
			"annotation_level": a.Level, "title": orNull(a.Title), "message": a.Message, "raw_details": nil,
		}
	})
}
