package harmless

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	releaseNumber = regexp.MustCompile(`^["']?v?\d+\.\d+\.\d+([-+.]?[\w.+-]*)?["']?$`)
	releaseWords  = words.Of("version app release package project lib library build current string str")
	// negotiated marks the versions that peers and stored data are compared with.
	negotiated = words.Of(`
		min minimum max maximum least oldest required supported protocol proto format schema api abi wire compat*
		storage cluster wal snapshot* db disk data index file codec encoding manifest checkpoint migration* rpc peer`)
)

// isOwnVersion reports whether an atom is the project's release number, as the whole value of its constant.
func isOwnVersion(f *Form, i int) bool {
	literal := f.atoms[i]
	if literal.Kind != syntax.String || !releaseNumber.MatchString(literal.Text) {
		return false
	}
	symbol := f.file.SymbolAt(int(literal.Line))
	if symbol == nil || symbol.Callable() || len(symbol.Value) != 1 {
		return false
	}
	name := words.Split(symbol.Name)
	plain := !slices.ContainsFunc(name, func(word string) bool { return !releaseWords.Is(word) })
	inVersionFile := strings.Contains(strings.ToLower(path.Base(f.path)), "version")
	return slices.Contains(name, "version") && !negotiated.In(symbol.FullName()+" "+folderAndName(f.path)) &&
		(plain || inVersionFile) && !isCompared(f.file.Tokens, symbol.Name)
}

// folderAndName is a file's name with that of its folder.
func folderAndName(file string) string { return path.Base(path.Dir(file)) + "/" + path.Base(file) }

// isCompared reports whether the code checks something other than a literal against a name.
func isCompared(tokens syntax.Tokens, name string) bool {
	for i := 1; i+1 < len(tokens); i++ {
		left, right := tokens[i-1], tokens[i+1]
		if slices.Contains([]string{"==", "!=", "===", "!==", "<=", ">="}, tokens[i].Text) &&
			(left.Text == name && right.Kind != syntax.String || right.Text == name) {
			return true
		}
	}
	return false
}

// IsVersionFile reports whether a file holds nothing but the project's release number on both sides.
func IsVersionFile(file, before, after string) bool {
	name := strings.TrimSuffix(strings.ToLower(path.Base(file)), ".txt")
	return name == "version" && !negotiated.In(folderAndName(file)) &&
		releaseNumber.MatchString(strings.TrimSpace(before)) && releaseNumber.MatchString(strings.TrimSpace(after))
}
