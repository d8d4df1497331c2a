package github

import (
	"cmp"
	"slices"

	gogithub "github.com/google/go-github/v60/github"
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
	Path      string
	StartLine int
	EndLine   int
	Level     Level
	Title     string
	Message   string
}

// Button sends a check_run event with its Identifier, which may have 20 characters.
type Button struct {
	Label       string
	Description string
	Identifier  string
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
		b.Label = cutRunes(b.Label, maxButtonLabelRunes)
		b.Description = cutRunes(b.Description, maxButtonHintRunes)
	}
	return c
}

// requests splits the report by annotations. Each has the whole text, as an update replaces
// it, and only the last completes the run.
func (c CheckReport) requests() []gogithub.UpdateCheckRunOptions {
	batches := slices.Collect(slices.Chunk(c.Annotations, annotationsPerRequest))
	if len(batches) == 0 {
		batches = append(batches, nil)
	}
	requests := convert(batches, func(batch []Annotation) gogithub.UpdateCheckRunOptions {
		return gogithub.UpdateCheckRunOptions{
			Name: c.Name, ExternalID: optional(c.ExternalID), DetailsURL: optional(c.DetailsURL),
			Status: new(statusInProgress), Actions: convert(c.Buttons, Button.action),
			Output: &gogithub.CheckRunOutput{
				Title: &c.Title, Summary: &c.Summary, Text: &c.Text, Annotations: convert(batch, Annotation.request),
			},
		}
	})
	if c.Conclusion != "" {
		last := &requests[len(requests)-1]
		last.Status, last.Conclusion = new(statusCompleted), new(string(c.Conclusion))
	}
	return requests
}

func (b Button) action() *gogithub.CheckRunAction { return new(gogithub.CheckRunAction(b)) }

func (a Annotation) request() *gogithub.CheckRunAnnotation {
	return &gogithub.CheckRunAnnotation{
		Path: &a.Path, StartLine: &a.StartLine, EndLine: &a.EndLine,
		AnnotationLevel: new(string(a.Level)), Title: optional(a.Title), Message: &a.Message,
	}
}

func annotationOf(a *gogithub.CheckRunAnnotation) Annotation {
	return Annotation{
		Path: a.GetPath(), StartLine: a.GetStartLine(), EndLine: a.GetEndLine(),
		Level: Level(a.GetAnnotationLevel()), Title: a.GetTitle(), Message: a.GetMessage(),
	}
}

// optional leaves an empty text out of a request.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
