package inventory

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/planner/internal/evidence"
)

// Function is what is kept of a function. Syntax trees are dropped, so that a large repository fits in memory.
type Function struct {
	Name, Owner, Path string
	Line, EndLine     int
	Public            bool
	Entry             source.Entry
	// Subsystem is nil for test code.
	Subsystem *Subsystem
	// Title holds the words of the name, and Body those of the identifiers within.
	Title, Body evidence.Wording

	isTestCode, isCase bool
	receiver           string
	// imports holds the last part of each import of a Go function's package.
	imports map[string]bool
	// actions holds the words of the calls that are not mere clean-up. Only test code has it.
	actions          evidence.Wording
	comparesValues   bool
	mentions         []mention
	callees, callers []*Function
	test             *Test
}

// mention is a call, or a name that may be a function handed on as a value.
type mention struct {
	qualifier, name string
	called          bool
}

// Lines is the function's length.
func (f *Function) Lines() int { return f.EndLine - f.Line + 1 }

// Place is where the function is declared.
func (f *Function) Place() evidence.Citation { return evidence.Citation{Path: f.Path, Line: f.Line} }

// FullName is Owner.Name, or Name where there is no owner.
func (f *Function) FullName() string { return strings.TrimPrefix(f.Owner+"."+f.Name, ".") }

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

type file struct {
	path              string
	isTest, generated bool
	functions         []*Function
	imports           []string
	// settings are the types that hold configuration.
	settings   []Member
	failpoints []source.FaultTool
}

var (
	generatedMark = regexp.MustCompile(`(?i)code generated .* do not edit|@generated|auto-?generated (by|file)`)
	settingsType  = regexp.MustCompile(`(Config|Configuration|Options|Settings)$`)
)

// readFile returns nil for a file that cannot be read or parsed.
func readFile(ctx context.Context, tree *source.Tree, name string, isTest bool) *file {
	text, err := tree.Read(name)
	if err != nil {
		return nil
	}
	f := &file{path: name, isTest: isTest || tree.IsTestModule(name)}
	if f.generated = !f.isTest && generatedMark.MatchString(text[:min(len(text), 1024)]); f.generated {
		return f
	}
	parsed, err := tree.Parser().Parse(ctx, name, text)
	if err != nil {
		return nil
	}
	role := source.RoleSource
	if f.isTest {
		role = source.RoleTest
	}
	f.failpoints = source.Failpoints(name, text)
	for _, imported := range parsed.Imports {
		f.imports = append(f.imports, path.Base(imported.Path))
	}
	for _, symbol := range parsed.Symbols {
		switch {
		case symbol.Callable() && !symbol.Abstract:
			f.functions = append(f.functions, summarise(name, symbol, role))
		case symbol.Kind == syntax.Type && symbol.Public && !symbol.Test && settingsType.MatchString(symbol.Name):
			f.settings = append(f.settings, Member{symbol.Name, name, symbol.Line})
		}
	}
	return f
}

func summarise(file string, symbol *syntax.Symbol, role source.Role) *Function {
	f := &Function{
		Name: symbol.Name, Owner: symbol.Owner, Path: file, Line: symbol.Line, EndLine: symbol.EndLine,
		Public: symbol.Public, Entry: source.EntryOf(symbol), Title: evidence.WordingOf(symbol.Name),
		isTestCode: role == source.RoleTest || symbol.Test, isCase: source.IsTest(symbol, role) && symbol.Name != "TestMain",
		receiver: symbol.Receiver,
	}
	var cleanUp []syntax.Lines
	for node := range syntax.Walk(symbol.Body) {
		switch {
		case node.Kind == syntax.Defer || node.Kind == syntax.Call && node.Name == "Cleanup":
			cleanUp = append(cleanUp, node.Lines)
		case node.Kind == syntax.Spawn:
			f.actions += " spawn "
		}
	}
	var body, actions strings.Builder
	seen, mentioned := map[string]bool{}, map[mention]bool{}
	for i, token := range symbol.Tokens {
		f.comparesValues = f.comparesValues || comparesAt(symbol.Tokens, i)
		if token.Kind != syntax.Ident {
			continue
		}
		if !seen[token.Text] {
			seen[token.Text] = true
			body.WriteString(string(evidence.WordingOf(token.Text)))
		}
		m := mentionAt(symbol.Tokens, i)
		inCleanUp := slices.ContainsFunc(cleanUp, func(lines syntax.Lines) bool { return lines.Contains(int(token.Line)) })
		if mentioned[m] || m.name == f.Name && m.qualifier == "" || f.isTestCode && inCleanUp || !m.called && !isCompound(m.name) {
			continue
		}
		mentioned[m], f.mentions = true, append(f.mentions, m)
		if f.isTestCode && m.called {
			actions.WriteString(string(evidence.WordingOf(m.qualifier + " " + m.name)))
		}
	}
	f.Body, f.actions = evidence.Wording(body.String())+f.actions, f.actions+evidence.Wording(actions.String())
	return f
}

func mentionAt(tokens syntax.Tokens, i int) mention {
	m := mention{name: tokens[i].Text, called: i+1 < len(tokens) && (tokens[i+1].Text == "(" || tokens[i+1].Text == "!")}
	if i >= 2 && slices.Contains([]string{".", "::", "->"}, tokens[i-1].Text) {
		m.qualifier = tokens[i-2].Text
	}
	return m
}

var comparison = regexp.MustCompile(`(?i)equal|_eq$|_ne$|^diff$|^tobe$|elementsmatch|^assertthat$|contains$|require_len|require_error|erroris|^len_?equal`)

// comparesAt finds an assertion on a value, as against a check that there was no error.
func comparesAt(tokens syntax.Tokens, i int) bool {
	text := tokens[i].Text
	if text == "!=" || text == "==" || text == "!==" || text == "===" {
		return i+1 < len(tokens) && !slices.Contains([]string{"nil", "null", "None", "NULL", "nullptr"}, tokens[i+1].Text)
	}
	return tokens[i].Kind == syntax.Ident && i+1 < len(tokens) && (tokens[i+1].Text == "(" || tokens[i+1].Text == "!") && comparison.MatchString(text)
}

// isCompound tells a name of several words, which is seldom shared by chance.
func isCompound(name string) bool {
	return strings.Contains(strings.Trim(name, "_"), "_") || len(name) > 1 && strings.ToLower(name[1:]) != name[1:]
}
