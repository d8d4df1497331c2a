package bump

import (
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// listGoModule leaves the go directive in the rest, since it changes what the language means.
func listGoModule(text string) (l listing, ok bool) {
	module, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil {
		return l, false
	}
	for _, required := range module.Require {
		l.entries = append(l.entries, entry{name: required.Mod.Path, version: required.Mod.Version, optional: true})
	}
	if module.Toolchain != nil {
		l.entries = append(l.entries, entry{name: toolchain, version: module.Toolchain.Name})
	}
	note := func(tokens []string) {
		if !slices.Contains([]string{"require", "toolchain", "tool", "retract"}, tokens[0]) {
			l.rest = append(l.rest, strings.Join(tokens, " "))
		}
	}
	for _, statement := range module.Syntax.Stmt {
		switch statement := statement.(type) {
		case *modfile.Line:
			note(statement.Token)
		case *modfile.LineBlock:
			for _, line := range statement.Line {
				note(slices.Concat(statement.Token, line.Token))
			}
		}
	}
	return l, true
}

// SameChecksums reports whether two go.sum files agree on every version that both list.
func SameChecksums(before, after string) bool {
	sums := map[string]string{}
	for line := range strings.Lines(before + "\n" + after) {
		module, sum, _ := strings.Cut(strings.TrimSpace(line), " h1:")
		if known, listed := sums[module]; listed && known != sum {
			return false
		}
		sums[module] = sum
	}
	return true
}
