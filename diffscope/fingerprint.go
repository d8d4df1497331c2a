package diffscope

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/diffscope/internal/harmless"
	"github.com/testplan/testplan/internal/code/syntax"
)

// fingerprint hashes the changes that need a plan. Plans store it, so its inputs must keep their form.
func (a *analysis) fingerprint() string {
	hash := sha256.New()
	for _, f := range a.files {
		if f.needsPlan() {
			fmt.Fprintf(hash, "%q %q %s %s %q\n", f.Old.Path, f.New.Path, f.Old.Mode, f.New.Mode, f.changeHash)
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// hashLines hashes the changed lines of a text, and takes the blob's id for anything else.
func (f *changedFile) hashLines() {
	switch {
	case !f.needsPlan():
	case f.readable:
		f.changeHash = digest(joinLines(f.patch.Removed) + "\x00" + joinLines(f.patch.Added))
	default:
		f.changeHash = f.New.ID
	}
}

// hashTokens hashes the changed tokens, each run with the symbol that holds it. A run that only
// differs in layout or comments adds nothing.
func (f *changedFile) hashTokens(before, after *harmless.Form) {
	var text strings.Builder
	for _, block := range f.patch.Blocks() {
		removed, added := spell(before, block.Removed), spell(after, block.Added)
		if removed == added {
			continue
		}
		side, lines := f.after, block.Added
		if added == "" {
			side, lines = f.before, block.Removed
		}
		fmt.Fprintf(&text, "%q %q %q\n", symbolAt(side, lines), removed, added)
	}
	if before != nil && after != nil {
		fmt.Fprintln(&text, harmless.ImportChanges(before, after))
	}
	f.changeHash = digest(text.String())
}

func spell(form *harmless.Form, lines []diff.Line) string {
	if len(lines) == 0 {
		return ""
	}
	return form.Spell(syntax.Lines{Line: lines[0].Number, EndLine: lines[len(lines)-1].Number})
}

// symbolAt names the symbol of the first code among lines.
func symbolAt(file *syntax.File, lines []diff.Line) string {
	code := file.Tokens.Within(syntax.Lines{Line: lines[0].Number, EndLine: lines[len(lines)-1].Number})
	if symbol := file.SymbolAt(code.Lines().Line); symbol != nil {
		return symbol.FullName()
	}
	return ""
}

func joinLines(lines []diff.Line) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
