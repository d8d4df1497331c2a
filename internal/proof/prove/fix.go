package prove

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	added, deleted := 0, 0
	for _, p := range proposed {
		edit, err := locateEdit(head, p)
		if err != nil {
			return nil, err
		}
		_, old, replacement, _ := edit.parts()
		fix, added, deleted = append(fix, edit), added+len(replacement), deleted+len(old)
	}
	if size := max(added, deleted); size > maxFixLines {
		return nil, fmt.Errorf("it changes %d lines, and may change %d", size, maxFixLines)
	}
	slices.SortFunc(fix, func(a, b Edit) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	for i := 1; i < len(fix); i++ {
		if above := fix[i-1]; above.Path == fix[i].Path && above.Line+len(lines(above.Old)) > fix[i].Line {
			return nil, fmt.Errorf("two edits of %s overlap", above.Path)
		}
	}
	return fix, nil
}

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

// Diff spells the fix as a patch, which `git apply --unidiff-zero` takes.
func (f Fix) Diff() string {
	var out strings.Builder
	shift := 0
	for i, edit := range f {
		if i == 0 || f[i-1].Path != edit.Path {
			fmt.Fprintf(&out, "--- a/%s\n+++ b/%s\n", edit.Path, edit.Path)
			shift = 0
		}
		oldCount, newCount := len(lines(edit.Old)), len(lines(edit.New))
		newLine := edit.Line + shift
		if newCount == 0 {
			newLine--
		}
		fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n", edit.Line, oldCount, newLine, newCount)
		shift += newCount - oldCount
		above, old, replacement, below := edit.parts()
		writeMarked(&out, " ", above)
		writeMarked(&out, "-", old)
		writeMarked(&out, "+", replacement)
		writeMarked(&out, " ", below)
	}
	return out.String()
}

func writeMarked(out *strings.Builder, mark string, lines []string) {
	for _, line := range lines {
		out.WriteString(mark + line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// parts sets the lines that an edit changes apart from those that it only repeats above and below them.
func (e Edit) parts() (above, old, replacement, below []string) {
	old, replacement = lines(e.Old), lines(e.New)
	shortest, start, end := min(len(old), len(replacement)), 0, 0
	for start < shortest && old[start] == replacement[start] {
		start++
	}
	for start+end < shortest && old[len(old)-1-end] == replacement[len(replacement)-1-end] {
		end++
	}
	return old[:start], old[start : len(old)-end], replacement[start : len(replacement)-end], old[len(old)-end:]
}

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }
