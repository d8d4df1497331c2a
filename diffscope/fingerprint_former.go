package diffscope

import (
	"fmt"
	"strings"

	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/diffscope/internal/harmless"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/digest"
)

// The first release's fingerprint leaves out where each edit lies. Its plans hold it, so its spelling is fixed.

func (f *changedFile) formerHashOfLines() string {
	return digest.Of(joinLines(f.patch.Removed) + "\x00" + joinLines(f.patch.Added))
}

func (f *changedFile) formerHashOfTokens(before, after *harmless.Form, imports string) string {
	var text strings.Builder
	for _, block := range f.patch.Blocks() {
		removed, added := spellRun(before, block.Removed), spellRun(after, block.Added)
		if removed == added {
			continue
		}
		side, lines := f.after, block.Added
		if added == "" {
			side, lines = f.before, block.Removed
		}
		holder := ""
		if symbol := side.SymbolAt(side.Tokens.Within(rangeOf(lines)).Lines().Line); symbol != nil {
			holder = symbol.FullName()
		}
		fmt.Fprintf(&text, "%q %q %q\n", holder, removed, added)
	}
	return digest.Of(text.String() + imports)
}

func spellRun(form *harmless.Form, run []diff.Line) string {
	if len(run) == 0 {
		return ""
	}
	return form.Spell(rangeOf(run))
}

func rangeOf(run []diff.Line) syntax.Lines {
	return syntax.Lines{Line: run[0].Number, EndLine: run[len(run)-1].Number}
}
