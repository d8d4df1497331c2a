package prove

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/take"
)

// helpers returns the test code that the subject names or the tests use, and the first lines of
// the other helpers that the new test is likely to want.
func (e *evidence) helpers(ctx context.Context, tests []graph.Decl) (shown, listed []dossier.Piece) {
	const helperLines = 45
	wanted := slices.Clone(e.names)
	for _, test := range tests {
		wanted = slices.AppendSeq(wanted, test.Tokens.Identifiers())
	}
	var all []graph.Decl
	for _, file := range e.helperFiles(ctx, tests) {
		if parsed, err := e.head.Parse(ctx, file); err == nil {
			for _, helper := range source.Helpers(parsed, source.RoleTest) {
				all = append(all, graph.Decl{Symbol: helper, Path: file, File: parsed})
			}
		}
	}
	classes := classesOf(tests, all)
	// A method is of use only where its type is, since every stub has a Close or a Write.
	types := typesInUse(all, wanted, tests, classes)
	var used, unused []graph.Decl
	for _, helper := range all {
		inReach := helper.Owner == "" || slices.Contains(types, helper.Owner)
		switch {
		case inReach && slices.Contains(wanted, helper.Name) || setsUp(helper, tests):
			used = append(used, helper)
		case inReach && helper.Callable():
			unused = append(unused, helper)
		}
	}
	// Set-up that runs unasked is not in wanted, and so comes first.
	slices.SortStableFunc(used, func(a, b graph.Decl) int {
		return cmp.Compare(slices.Index(wanted, a.Name), slices.Index(wanted, b.Name))
	})
	for _, class := range classes {
		shown = append(shown, e.Code(dossier.SectionTestCode, "class", class.Path, fieldLines(class), helperLines))
	}
	for _, helper := range used {
		shown = append(shown, e.Code(dossier.SectionTestCode, "helper", helper.Path, helper.Lines, helperLines))
	}
	return shown, e.listHelpers(unused, used)
}

// classesOf returns the tests' own classes, and those that they extend.
func classesOf(tests, helpers []graph.Decl) []graph.Decl {
	var names []string
	for _, test := range tests {
		names = append(names, test.Owner)
	}
	var classes []graph.Decl
	for i := 0; i < len(names); i++ {
		at := slices.IndexFunc(helpers, func(h graph.Decl) bool { return h.Kind == syntax.Type && h.Name == names[i] })
		if at >= 0 && slices.Index(names, names[i]) == i {
			classes, names = append(classes, helpers[at]), append(names, helpers[at].Supers...)
		}
	}
	return classes
}

// fieldLines is a class up to its first method.
func fieldLines(class graph.Decl) syntax.Lines {
	span := class.Lines
	for _, member := range class.File.Symbols {
		if member.Callable() && member.Line > span.Line && span.Contains(member.Line) {
			span.EndLine = member.Line - 1
		}
	}
	return span
}

// typesInUse returns the names that are wanted, those of the tests' classes, and whatever a wanted function mentions.
func typesInUse(helpers []graph.Decl, wanted []string, tests, classes []graph.Decl) []string {
	types := slices.Clone(wanted)
	for _, test := range tests {
		types = append(types, test.Owner)
	}
	for _, class := range classes {
		types = append(types, class.Supers...)
	}
	for _, helper := range helpers {
		if helper.Owner == "" && helper.Callable() && slices.Contains(wanted, helper.Name) {
			types = slices.AppendSeq(types, helper.Tokens.Identifiers())
		}
	}
	return types
}

// listHelpers lists helpers by their files. A function that lies among test cases was written for those,
// so it is listed only if it is named like the subject or like a helper in use.
func (e *evidence) listHelpers(helpers, used []graph.Decl) []dossier.Piece {
	familiar := slices.Clone(e.words)
	for _, helper := range used {
		familiar = append(familiar, words.Split(helper.Name)...)
	}
	var lists []dossier.Piece
	file := ""
	for _, helper := range helpers {
		amongCases := helper.Owner == "" && len(source.Cases(helper.File, source.RoleTest)) > 0
		if amongCases && echo(helper.Name, familiar) <= 0.5 {
			continue
		}
		if helper.Path != file {
			file = helper.Path
			lists = append(lists, dossier.Item(dossier.SectionTesting, "%s also has:", file))
		}
		list := &lists[len(lists)-1]
		list.Divisible, list.Lines = true, append(list.Lines, signature(helper))
	}
	return lists
}

// signature is a helper's first line, as an entry of a list within a list.
func signature(helper graph.Decl) dossier.Line {
	text := strings.TrimSpace(lines(helper.File.Source)[helper.Line-1])
	if helper.Owner != "" && !strings.Contains(text, helper.Owner) {
		text = helper.Owner + ": " + text
	}
	return dossier.Line{Text: "  " + dossier.Item(dossier.SectionTesting, "%s", text).Lines[0].Text}
}

// setsUp reports whether a framework runs the helper before one of the tests: it prepares their
// package, or is named or marked as set-up in the test's class or in one that the class extends.
func setsUp(helper graph.Decl, tests []graph.Decl) bool {
	conventions := &helper.File.Language.Facts().Tests
	if helper.Owner == "" {
		return conventions.PackageSetUp.Matches(helper.Name)
	}
	if !conventions.SetUp.Matches(helper.Name) && !conventions.SetUp.MatchesAny(helper.Attributes) {
		return false
	}
	return slices.ContainsFunc(tests, func(test graph.Decl) bool {
		return slices.ContainsFunc(test.File.Symbols, func(class *syntax.Symbol) bool {
			hasHelper := class.Name == helper.Owner || slices.Contains(class.Supers, helper.Owner)
			return class.Name == test.Owner && hasHelper
		})
	})
}

// helperFiles lists the tests' own files, and the test code that they call or that the subject names.
func (e *evidence) helperFiles(ctx context.Context, tests []graph.Decl) []string {
	const most = 6
	var files []string
	add := func(file string) {
		isTestCode := e.head.Role(file) == source.RoleTest || source.IsTestSupport(file)
		if isTestCode && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	for _, test := range tests {
		for _, link := range graph.Of(e.head).Callees(ctx, test) {
			add(link.To.Path)
		}
		add(test.Path)
	}
	for _, name := range e.names {
		if declarers := e.head.Declarers(ctx, e.language, true, name); len(declarers) == 1 {
			add(declarers[0].Path)
		}
	}
	return take.First(files, most)
}
