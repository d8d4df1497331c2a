package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
)

// The comment shows the first few warnings of each kind, and the check more.
const (
	warningsInComment = 2
	warningsInCheck   = 3
)

func (f Facts) splitWarnings() (open, closed []gate.Standing) {
	for _, w := range f.Warnings {
		if gate.Blocks(w.State()) {
			open = append(open, w)
		} else {
			closed = append(closed, w)
		}
	}
	return open, closed
}

// firstWarning is the inline Markdown of the bot's first open warning, or of that of a plan which is not the bot's.
func (f Facts) firstWarning() string {
	if open, _ := f.splitWarnings(); len(open) > 0 {
		return open[0].Text
	}
	if f.Plan == nil || f.Plan.Own && len(f.Warnings) > 0 {
		return ""
	}
	if all := f.Plan.StartHere.Warnings; len(all) > 0 && !gate.Blocks(all[0].State) {
		return ""
	}
	return f.Plan.StartHere.Warning
}

// warnings opens the comment and the check: the open ones first, and in a box if there are any.
func (f Facts) warnings(most int) string {
	const room = 12 << 10
	text := f.firstWarnings(most)
	for ; len(text) > room && most > 1; most-- {
		text = f.firstWarnings(most - 1)
	}
	return text
}

func (f Facts) firstWarnings(most int) string {
	open, closed := f.splitWarnings()
	var boxed, listed []string
	for _, w := range open[:min(len(open), most)] {
		boxed = append(boxed, f.describeWarning(w, 900))
	}
	if len(open) > most {
		boxed = append(boxed, "Also open: "+strings.Join(gate.Open(open[most:]), ", ")+".")
	}
	if text := f.firstWarning(); len(open) == 0 && text != "" {
		boxed = append(boxed, markdown.Inline(clip(text, 900)))
	}
	for _, w := range closed[:min(len(closed), most)] {
		listed = append(listed, f.describeWarning(w, 200))
	}
	if len(closed) > most {
		listed = append(listed, "… and "+count(len(closed)-most, "more closed warning")+".")
	}
	const gap = "<br><br>"
	if len(boxed) == 0 {
		return strings.Join(listed, gap)
	}
	return "> [!WARNING]\n> " + strings.Join(append(boxed, listed...), gap)
}

func (f Facts) describeWarning(w gate.Standing, limit int) string {
	text := "**" + markdown.Text(w.ID) + "** "
	if w.State() == plan.Fixed {
		text += "Before the fix: "
	}
	text += markdown.Inline(clip(w.Text, limit))
	if w.Path != "" && w.State() != plan.Fixed {
		at := markdown.Code(clip(fmt.Sprintf("%s:%d", w.Path, w.Line), 200))
		text += fmt.Sprintf(" [%s](%s#L%d)", at, f.fileURL(f.Scope.Head, w.Path), w.Line)
	}
	var state string
	if w.State() != plan.NotTried {
		state = "**" + sentence(w.State().String()) + "** "
	}
	if note := strings.TrimSpace(state + markdown.Inline(clip(f.noteOn(w), 400))); note != "" {
		text += "<br>" + note
	}
	proof := f.proofOf(w.ID)
	if w.RestsOnItsTest() {
		text += f.evidence(proof)
	}
	// A dismissal is the answer to a broken test, and leaves nothing to say of it.
	isAnswered := proof.TestIsBroken && proof.Attempt == nil && w.State() == plan.Dismissed
	if progress := f.progress(proof); progress != "" && !isAnswered {
		text += "<br>" + progress
	}
	return text
}

// noteOn says why a warning is in its state, in inline Markdown.
func (f Facts) noteOn(w gate.Standing) string {
	switch state := w.State(); {
	case state == plan.Reproduced && f.proofOf(w.ID).TestIsBroken:
		return "Its test does not run on the code as it is now, and only that test or a dismissal can close it."
	case state == plan.NotConfirmed && !w.TestIsCurrent():
		// The plan keeps the first wording, since another would cost a commit.
		return "Its test ran on an earlier commit, with the same cited code. " + gate.NotRefuted
	case w.Note() != "" || f.Plan == nil || !f.Plan.Own:
		return w.Note()
	}
	// Someone has typed a state, or the record was lost.
	for _, inPlan := range f.Plan.StartHere.Warnings {
		if inPlan.ID == w.ID && inPlan.State != plan.NotTried {
			return "The plan calls it " + inPlan.State.String() + ", but testplan goes by its own record."
		}
	}
	return ""
}

// unexamined says what a result that rests on warnings cannot speak for.
func (f Facts) unexamined() string {
	const most = 10
	if len(f.Unread) == 0 || f.Level != config.Warnings && len(f.Warnings) == 0 {
		return ""
	}
	var files []string
	for _, path := range f.Unread[:min(len(f.Unread), most)] {
		files = append(files, markdown.Code(clip(path, 100)))
	}
	if len(f.Unread) > most {
		files = append(files, thousands(len(f.Unread)-most)+" more")
	}
	return "**Not examined:** no model has read the present changes to " + strings.Join(files, ", ") +
		", so they have raised no warning and closed none."
}

// warningAnnotations mark the line at fault of each warning that is not fixed.
func (f Facts) warningAnnotations() []github.Annotation {
	var all []github.Annotation
	open, closed := f.splitWarnings()
	for _, w := range slices.Concat(open, closed) {
		if w.Path == "" || w.State() == plan.Fixed {
			continue
		}
		a := github.Annotation{
			Path: w.Path, StartLine: w.Line, Level: github.LevelWarning, Title: "Warning " + w.ID,
			Message: strings.TrimSpace(markdown.Plain(clip(w.Text, 2000) + " " + f.noteOn(w))),
		}
		if w.State() != plan.NotTried {
			a.Title += ", " + w.State().String()
		}
		switch {
		case !gate.Blocks(w.State()):
			a.Level = github.LevelNotice
		case f.Verdict.Reason == gate.Warned:
			a.Level = github.LevelFailure
		}
		all = append(all, a)
	}
	return all
}
