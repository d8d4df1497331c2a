package bump

import (
	"slices"

	"golang.org/x/mod/modfile"
)

func compareGoModules(before, after string) ([]Bump, bool) {
	old, oldRest, oldOK := readGoModule(before)
	now, newRest, newOK := readGoModule(after)
	if !oldOK || !newOK || !slices.Equal(oldRest, newRest) {
		return nil, false
	}
	return compareVersions(old, now), true
}

// readGoModule returns the required versions, and all else that the file says. The go directive
// belongs to the rest, since it changes what the language means.
func readGoModule(text string) (versions map[string][]string, rest []string, ok bool) {
	module, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil {
		return nil, nil, false
	}
	versions = map[string][]string{}
	for _, required := range module.Require {
		versions[required.Mod.Path] = append(versions[required.Mod.Path], required.Mod.Version)
	}
	if module.Toolchain != nil {
		versions["the Go toolchain"] = []string{module.Toolchain.Name}
	}
	note := func(verb []string, line *modfile.Line) {
		tokens := slices.Concat(verb, line.Token)
		if !slices.Contains([]string{"require", "toolchain", "tool", "retract"}, tokens[0]) {
			rest = append(rest, tokens...)
		}
	}
	for _, statement := range module.Syntax.Stmt {
		switch statement := statement.(type) {
		case *modfile.Line:
			note(nil, statement)
		case *modfile.LineBlock:
			for _, line := range statement.Line {
				note(statement.Token, line)
			}
		}
	}
	return versions, rest, true
}
