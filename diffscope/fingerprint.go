package diffscope

import (
	"fmt"
	"iter"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/diffscope/internal/harmless"
	"github.com/testplan/testplan/internal/digest"
)

// fingerprints hashes the changes that need a plan: each with its place, and as the first release did.
func (a *analysis) fingerprints() (present, former string) {
	var placed, unplaced strings.Builder
	for _, f := range a.files {
		if f.needsPlan() {
			file := fmt.Sprintf("%q %q %s %s", f.Old.Path, f.New.Path, f.Old.Mode, f.New.Mode)
			fmt.Fprintf(&placed, "%s %q\n", file, f.changeHash)
			fmt.Fprintf(&unplaced, "%s %q\n", file, f.formerHash)
		}
	}
	const digits = 16
	return digest.Of(placed.String())[:digits], digest.Of(unplaced.String())[:digits]
}

// hashLines hashes the changed lines of a text, and takes the blob's id for anything else.
func (f *changedFile) hashLines() {
	switch {
	case !f.needsPlan():
	case f.readable:
		var edits []placedEdit
		for at, block := range blocksAt(f.patch) {
			edits = append(edits, placedEdit{at: at, removed: joinLines(block.Removed), added: joinLines(block.Added)})
		}
		f.changeHash, f.formerHash = digest.Of(spellEdits(edits, newPlainText(f.oldText))), f.formerHashOfLines()
	default:
		f.changeHash, f.formerHash = f.New.ID, f.New.ID
	}
}

// hashTokens hashes the changed tokens. A run that only differs in layout or comments adds nothing.
func (f *changedFile) hashTokens(before, after *harmless.Form) {
	old, now := newCodeText(f.before, before), newCodeText(f.after, after)
	var edits []placedEdit
	for at, block := range blocksAt(f.patch) {
		e := placedEdit{removed: old.spell(block.Removed), added: now.spell(block.Added)}
		if e.removed != e.added {
			e.at = old.startOfEdit(at, block, now)
			edits = append(edits, e)
		}
	}
	imports := ""
	if before != nil && after != nil {
		imports = fmt.Sprintln(harmless.ImportChanges(before, after))
	}
	f.changeHash = digest.Of(spellEdits(edits, old) + imports)
	f.formerHash = f.formerHashOfTokens(before, after, imports)
}

// placedEdit is one run of changed lines.
type placedEdit struct {
	// at is the base's line where it starts, or the one that it is put in before.
	at             int
	removed, added string
}

// blocksAt yields each run of changed lines with the base's line where it starts.
func blocksAt(patch diff.Patch) iter.Seq2[int, diff.Block] {
	return func(yield func(int, diff.Block) bool) {
		shift := 0
		for _, block := range patch.Blocks() {
			var at int
			if len(block.Removed) > 0 {
				at = block.Removed[0].Number
			} else {
				at = block.Added[0].Number - shift
			}
			if !yield(at, block) {
				return
			}
			shift += len(block.Added) - len(block.Removed)
		}
	}
}

// spellEdits writes each edit with its place, and with how many places before it look the same. So on
// one base no two places are spelled alike, and line numbers, which a rebase changes, are left out.
func spellEdits(edits []placedEdit, base placer) string {
	var text strings.Builder
	seen, line := map[place]int{}, 1
	for _, e := range edits {
		for ; line < e.at; line++ {
			seen[base.placeBefore(line)]++
		}
		at := base.placeBefore(e.at)
		fmt.Fprintf(&text, "%q %d %q %q\n", at, seen[at], e.removed, e.added)
	}
	return text.String()
}

func joinLines(lines []diff.Line) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}
