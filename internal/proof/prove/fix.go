package prove

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/testplan/testplan/internal/code/source"
)

// maxFixLines bounds the lines that a fix adds, and those that it deletes. A larger one could make any test pass.
const maxFixLines = 30

// Edit replaces whole lines of a file of the change.
type Edit struct {
	Path string `json:"path"`
	// Line is the first line of Old. Old ends in a line break unless the file does not.
	Line int    `json:"line"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Fix is a repair of a few lines, in the order of its files and lines.
type Fix []Edit

// proposedEdit is an edit as the model spells it.
type proposedEdit struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// locateFix finds the model's edits in the change. Its errors are for the model to read.
func locateFix(head *source.Tree, proposed []proposedEdit) (Fix, error) {
	var fix Fix
	marks := map[byte]int{}
	for _, p := range proposed {
		edit, err := locateEdit(head, p)
		if err != nil {
			return nil, err
		}
		fix = append(fix, edit)
		for _, line := range edit.hunks() {
			marks[line[0]]++
		}
	}
	if size := max(marks['+'], marks['-']); size > maxFixLines {
		return nil, fmt.Errorf("it changes %d lines, and may change %d", size, maxFixLines)
	}
	slices.SortFunc(fix, func(a, b Edit) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	for i := 1; i < len(fix); i++ {
		if above := fix[i-1]; above.Path == fix[i].Path && above.nextLine() > fix[i].Line {
			return nil, fmt.Errorf("two edits of %s overlap", above.Path)
		}
	}
	return fix.withContext(head), nil
}

// withContext widens each edit by the unchanged lines that `git apply` asks for, and joins those that would meet.
func (f Fix) withContext(head *source.Tree) Fix {
	const around = 3
	meet := func(i int) bool {
		return i > 0 && i < len(f) && f[i-1].Path == f[i].Path && f[i].Line-f[i-1].nextLine() <= 2*around
	}
	var wide Fix
	for i, edit := range f {
		text, _ := head.Read(edit.Path) // The edit was found in it.
		all := lines(text)
		start, end := edit.Line-1, edit.nextLine()-1
		from, to := start, min(end+around, len(all))
		if !meet(i) {
			from = max(start-around, 0)
			wide = append(wide, Edit{Path: edit.Path, Line: from + 1})
		}
		if meet(i + 1) {
			to = f[i+1].Line - 1
		}
		above, below := strings.Join(all[from:start], ""), strings.Join(all[end:to], "")
		last := &wide[len(wide)-1]
		last.Old, last.New = last.Old+above+edit.Old+below, last.New+above+edit.New+below
	}
	return wide
}

// nextLine is the line below Old.
func (e Edit) nextLine() int { return e.Line + len(lines(e.Old)) }

func locateEdit(head *source.Tree, p proposedEdit) (Edit, error) {
	text, err := head.Read(p.Path)
	if err != nil || head.Role(p.Path) != source.RoleSource {
		return Edit{}, fmt.Errorf("%q is not a file of production code", p.Path)
	}
	if strings.Contains(text, "\r\n") {
		toCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		p.Old, p.New = toCRLF.Replace(p.Old), toCRLF.Replace(p.New)
	}
	switch count := strings.Count(text, p.Old); {
	case p.Old == p.New:
		return Edit{}, fmt.Errorf("an edit of %s changes nothing", p.Path)
	case count != 1:
		return Edit{}, fmt.Errorf("the old text of an edit occurs %d times in %s, and must occur once", count, p.Path)
	}
	above, below, _ := strings.Cut(text, p.Old)
	before, after := above[strings.LastIndex(above, "\n")+1:], ""
	if !strings.HasSuffix(p.Old, "\n") || p.New != "" && !strings.HasSuffix(p.New, "\n") {
		after = strings.SplitAfterN(below, "\n", 2)[0]
	}
	return Edit{
		Path: p.Path, Line: strings.Count(above, "\n") + 1,
		Old: before + p.Old + after, New: before + p.New + after,
	}, nil
}

// files returns each file that the fix edits, whole.
func (f Fix) files(head *source.Tree) (map[string]string, error) {
	files := map[string]string{}
	// From the bottom up, an edit moves no line that a later one needs.
	for _, edit := range slices.Backward(f) {
		text, edited := files[edit.Path]
		if !edited {
			var err error
			text, err = head.Read(edit.Path)
			if err != nil {
				return nil, err
			}
		}
		all := lines(text)
		at := min(max(edit.Line-1, 0), len(all))
		below, found := strings.CutPrefix(strings.Join(all[at:], ""), edit.Old)
		if !found {
			return nil, fmt.Errorf("the fix does not fit %s:%d", edit.Path, edit.Line)
		}
		files[edit.Path] = strings.Join(all[:at], "") + edit.New + below
	}
	return files, nil
}

// Diff spells the fix as a patch for `git apply`.
func (f Fix) Diff() string {
	var out strings.Builder
	shift := 0
	for i, edit := range f {
		if i == 0 || f[i-1].Path != edit.Path {
			fmt.Fprintf(&out, "--- a/%s\n+++ b/%s\n", edit.Path, edit.Path)
			shift = 0
		}
		for _, line := range edit.hunks() {
			// The hunks count lines from the start of the edit.
			var oldAt, oldCount, newAt, newCount int
			if _, err := fmt.Sscanf(line, hunkHeader, &oldAt, &oldCount, &newAt, &newCount); err == nil {
				line = fmt.Sprintf(hunkHeader, oldAt+edit.Line-1, oldCount, newAt+edit.Line-1+shift, newCount)
			}
			out.WriteString(line)
		}
		shift += len(lines(edit.New)) - len(lines(edit.Old))
	}
	return out.String()
}

const hunkHeader = "@@ -%d,%d +%d,%d @@\n"

// hunks returns the lines of a unified diff from Old to New, without those that name the files.
func (e Edit) hunks() []string {
	const naming = 3
	all := lines(string(diff.Diff("old", []byte(e.Old), "new", []byte(e.New))))
	return all[min(naming, len(all)):]
}

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }
