package inventory

import (
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/plan"
)

// Function is a summary of a function, and its place among the others.
type Function struct {
	Name, Owner, Path string
	Line, EndLine     int
	Public            bool
	Entry             source.Entry
	// Subsystem is nil for test code.
	Subsystem *Subsystem
	// Title holds the words of the name, and Body those of the identifiers within.
	Title, Body words.Text

	id                 graph.ID
	isTestCode, isCase bool
	// actions holds the words of the calls that are not mere clean-up. Only test code has it.
	actions        words.Text
	comparesValues bool
	// links are what the code graph says that it calls. callees are those of them that are in the inventory.
	links            []graph.ID
	callees, callers []*Function
	test             *Test
}

// Lines is the function's length.
func (f *Function) Lines() int { return f.EndLine - f.Line + 1 }

// Place is where the function is declared.
func (f *Function) Place() plan.Citation { return plan.Citation{Path: f.Path, Line: f.Line} }

// FullName is Owner.Name, or Name where there is no owner.
func (f *Function) FullName() string { return syntax.FullName(f.Owner, f.Name) }

// Callers counts the production functions that call this one.
func (f *Function) Callers() int {
	count := 0
	for _, caller := range f.callers {
		if !caller.isTestCode {
			count++
		}
	}
	return count
}

func summarise(decl graph.Decl, role source.Role, links []graph.Link) *Function {
	f := &Function{
		Name: decl.Name, Owner: decl.Owner, Path: decl.Path, Line: decl.Line, EndLine: decl.EndLine,
		Public: decl.Public, Entry: source.EntryOf(decl.Symbol),
		Title: words.TextOf(decl.Name), Body: identifierWords(decl.Tokens),
		id: decl.ID(), isTestCode: role == source.RoleTest || decl.Test,
	}
	var cleanUp []syntax.Lines
	spawns := false
	for node := range syntax.Walk(decl.Body) {
		spawns = spawns || node.Kind == syntax.Spawn
		if node.Kind == syntax.Defer || node.Kind == syntax.Call && node.Name == "Cleanup" {
			cleanUp = append(cleanUp, node.Lines)
		}
	}
	if f.isTestCode {
		// What a test only cleans up with is not what it tests.
		used := f.readActions(decl.Tokens, cleanUp)
		links = slices.DeleteFunc(slices.Clone(links), func(l graph.Link) bool {
			return anyContains(cleanUp, l.Line) && !used[l.To.Name]
		})
	}
	if spawns {
		f.Body += " spawn "
		f.actions += " spawn "
	}
	for _, l := range links {
		f.links = append(f.links, l.To.ID())
	}
	return f
}

func identifierWords(code syntax.Tokens) words.Text {
	var text strings.Builder
	seen := map[string]bool{}
	for name := range code.Identifiers() {
		if !seen[name] {
			seen[name] = true
			text.WriteString(string(words.TextOf(name)))
		}
	}
	return words.Text(text.String())
}

// readActions notes what test code calls and whether it compares values, and returns the names that it uses
// outside its clean-up. It reads tokens, since calls within a macro are not parsed.
func (f *Function) readActions(code syntax.Tokens, cleanUp []syntax.Lines) (used map[string]bool) {
	var actions strings.Builder
	used, seen := map[string]bool{}, map[words.Text]bool{}
	for i, token := range code {
		f.comparesValues = f.comparesValues || comparesWithValue(code, i)
		if token.Kind != syntax.Ident || token.Text == f.Name && qualifierAt(code, i) == "" {
			continue
		}
		isCleanUp := anyContains(cleanUp, int(token.Line))
		used[token.Text] = used[token.Text] || !isCleanUp
		if !isCalled(code, i) {
			continue
		}
		call := words.TextOf(qualifierAt(code, i) + " " + token.Text)
		f.comparesValues = f.comparesValues || comparisons.Ends(string(call)) || equalities.In(token.Text)
		if !isCleanUp && !seen[call] {
			seen[call] = true
			actions.WriteString(string(call))
		}
	}
	f.actions = words.Text(actions.String())
	return used
}

// These name an assertion on a value, as against a check that there was no error.
var (
	equalities  = words.Phrases("equal*, elements match, error is")
	comparisons = words.Phrases("eq, ne, diff, to be, assert that, contains, assert len, require len")

	equalityOperators = words.Of("== != === !==")
	nullValues        = words.Of("nil null None NULL nullptr")
	memberOperators   = words.Of(". :: ->")
)

func comparesWithValue(code syntax.Tokens, i int) bool {
	return equalityOperators.Holds(code[i].Text) && i+1 < len(code) && !nullValues.Holds(code[i+1].Text)
}

func isCalled(code syntax.Tokens, i int) bool {
	return i+1 < len(code) && (code[i+1].Text == "(" || code[i+1].Text == "!")
}

// qualifierAt returns the a of a.b, where b is at i.
func qualifierAt(code syntax.Tokens, i int) string {
	if i >= 2 && memberOperators.Holds(code[i-1].Text) {
		return code[i-2].Text
	}
	return ""
}

func anyContains(spans []syntax.Lines, line int) bool {
	return slices.ContainsFunc(spans, func(lines syntax.Lines) bool { return lines.Contains(line) })
}
