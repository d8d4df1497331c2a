package record

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/internal/planning/planid"
)

// Warning returns the warning with that id, or nil.
func (r *Record) Warning(id string) *gate.Warning {
	i := slices.IndexFunc(r.Warnings, func(w gate.Warning) bool { return w.ID == id })
	if i < 0 {
		return nil
	}
	return &r.Warnings[i]
}

// NextWarningID returns an id that no warning has.
func (r *Record) NextWarningID() string {
	highest := 0
	for _, w := range r.Warnings {
		highest = max(highest, planid.Number(w.ID))
	}
	return fmt.Sprint("W", highest+1)
}

// dismiss binds a dismissal to the cited code as its writer could have read it.
func (r *Record) dismiss(id string, d gate.Dismissal, written time.Time) (refusal string) {
	seen, _ := r.shownAt(written, false)
	w := r.Warning(id)
	if w == nil || seen.Warnings[id] == "" {
		return "The last check that had finished when you wrote this shows no warning " + markdown.Code(id) + "."
	}
	d.Cited = seen.Warnings[id]
	w.Dismissal = d
	return ""
}

// Examined is the change as a model last read it.
type Examined struct {
	Fingerprint string `json:"fingerprint"`
	// Files holds, by path, a digest of the changed lines of each file that needed a plan.
	Files map[string]string `json:"files,omitempty"`
}

// ExaminedIn describes a change that a model has just read.
func ExaminedIn(scope *diffscope.Scope) Examined {
	const most = 200
	e := Examined{Fingerprint: scope.Fingerprint, Files: map[string]string{}}
	for _, file := range scope.Files {
		if file.Harmless == "" && len(e.Files) < most {
			e.Files[file.Path] = changedLines(file)
		}
	}
	return e
}

// Unread lists the files whose changes no model has read. Where lines have only moved, that is all of them.
func (e Examined) Unread(scope *diffscope.Scope) []string {
	var all, differing []string
	for _, file := range scope.Files {
		if file.Harmless != "" || e.Fingerprint == scope.Fingerprint {
			continue
		}
		all = append(all, file.Path)
		if e.Files[file.Path] != changedLines(file) {
			differing = append(differing, file.Path)
		}
	}
	if len(differing) == 0 {
		return all
	}
	return differing
}

func changedLines(file diffscope.File) string {
	var text strings.Builder
	for line := range strings.Lines(file.Patch) {
		if line[0] == '+' || line[0] == '-' {
			text.WriteString(line)
		}
	}
	return Digest(file.Status + text.String())
}
