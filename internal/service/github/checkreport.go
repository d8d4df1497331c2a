package github

import (
	"cmp"
	"slices"
)

// GitHub's limits on a check run. Whatever is over one is cut.
const (
	// MaxCheckTextBytes bounds each of the summary, the text and an annotation's message.
	MaxCheckTextBytes = 65535

	annotationsPerRequest = 50
	maxTitleRunes         = 255
	maxButtons            = 3
	maxButtonLabelRunes   = 20
	maxButtonHintRunes    = 40
)

const (
	statusInProgress = "in_progress"
	statusCompleted  = "completed"
)

// CheckReport is all that a check run should show.
type CheckReport struct {
	Name       string
	HeadSHA    string
	ExternalID string
	DetailsURL string
	// Conclusion is empty while the run is in progress.
	Conclusion  Conclusion
	Title       string
	Summary     string
	Text        string
	Annotations []Annotation
	// Buttons show only once the run is completed.
	Buttons []Button
}

// Level is how serious an annotation is.
type Level string

// The levels of an Annotation.
const (
	LevelNotice  Level = "notice"
	LevelWarning Level = "warning"
	LevelFailure Level = "failure"
)

// Annotation is a message on some lines of a file. EndLine defaults to StartLine.
type Annotation struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Level     Level  `json:"annotation_level"`
	Title     string `json:"title,omitempty"`
	Message   string `json:"message"`
}

// Button sends a check_run event with its Identifier, which may have 20 characters.
type Button struct {
	Label       string `json:"label"`
	Description string `json:"description"`
	Identifier  string `json:"identifier"`
}

// fitted returns the report as GitHub will take it.
func (c CheckReport) fitted() CheckReport {
	c.Title = cutRunes(cmp.Or(c.Title, c.Name), maxTitleRunes)
	c.Summary = cutBytes(cmp.Or(c.Summary, c.Title), MaxCheckTextBytes)
	c.Text = cutBytes(c.Text, MaxCheckTextBytes)
	c.Annotations = slices.Clone(c.Annotations)
	for i := range c.Annotations {
		a := &c.Annotations[i]
		a.StartLine = max(a.StartLine, 1)
		a.EndLine = max(a.EndLine, a.StartLine)
		a.Title = cutRunes(a.Title, maxTitleRunes)
		a.Message = cutBytes(a.Message, MaxCheckTextBytes)
	}
	c.Buttons = slices.Clone(c.Buttons[:min(len(c.Buttons), maxButtons)])
	for i := range c.Buttons {
		b := &c.Buttons[i]
		b.Label, b.Description = cutRunes(b.Label, maxButtonLabelRunes), cutRunes(b.Description, maxButtonHintRunes)
	}
	return c
}

type checkRequest struct {
	Name       string     `json:"name"`
	HeadSHA    string     `json:"head_sha,omitempty"`
	ExternalID string     `json:"external_id,omitempty"`
	DetailsURL string     `json:"details_url,omitempty"`
	Status     string     `json:"status"`
	Conclusion Conclusion `json:"conclusion,omitempty"`
	Output     struct {
		Title       string       `json:"title"`
		Summary     string       `json:"summary"`
		Text        string       `json:"text"`
		Annotations []Annotation `json:"annotations,omitempty"`
	} `json:"output"`
	// Buttons is sent even when empty, or the old ones would stay.
	Buttons []Button `json:"actions"`
}

// requests splits the report by annotations. Each has the whole text, as an update replaces
// it, and only the last completes the run.
func (c CheckReport) requests() []checkRequest {
	batches := slices.Collect(slices.Chunk(c.Annotations, annotationsPerRequest))
	requests := make([]checkRequest, max(len(batches), 1))
	for i := range requests {
		req := &requests[i]
		req.Name, req.ExternalID, req.DetailsURL = c.Name, c.ExternalID, c.DetailsURL
		req.Status, req.Buttons = statusInProgress, append([]Button{}, c.Buttons...)
		req.Output.Title, req.Output.Summary, req.Output.Text = c.Title, c.Summary, c.Text
		if i < len(batches) {
			req.Output.Annotations = batches[i]
		}
	}
	if last := &requests[len(requests)-1]; c.Conclusion != "" {
		last.Status, last.Conclusion = statusCompleted, c.Conclusion
	}
	return requests
}
