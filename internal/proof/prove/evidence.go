package prove

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/graph"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/dossier"
	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/take"
	"github.com/testplan/testplan/plan"
)

// The room for evidence, in tokens. Look-ups, the new test and its results come on top.
const (
	writerTokens   = 19_000
	reviewerTokens = 7_000
	lookupTokens   = 9_000
)

// evidence chooses what a model is shown of one subject.
type evidence struct {
	*dossier.Dossier
	head  *source.Tree
	scope *diffscope.Scope
	cited []plan.Citation
	// atFault is the file that the subject blames, and anchor the one beside which the test will lie.
	atFault, anchor string
	language        language.Language
	// names holds the identifiers that the subject puts in backticks, and words the words of its harm.
	names, words []string
}

var (
	codeSpan   = regexp.MustCompile("`[^`\n]+`")
	identifier = regexp.MustCompile(`[A-Za-z_]\w*`)
)

func (p *Prover) gather(s *State) *evidence {
	e := &evidence{
		Dossier: dossier.New(p.Change), head: p.Change.Head, scope: p.Change.Scope, cited: s.Subject.citations(),
	}
	e.words = words.Split(s.Subject.Harm)
	var files []string
	for _, cited := range e.cited {
		files = append(files, cited.Path)
	}
	for _, symbol := range e.scope.Symbols {
		files = append(files, symbol.Path)
	}
	e.atFault = cmp.Or(slices.DeleteFunc(files, func(file string) bool { return language.Of(file) == "" })...)
	e.anchor = cmp.Or(s.Subject.Target, e.atFault)
	if s.Attempt != nil {
		e.anchor = s.Attempt.File.Path
	}
	e.language = language.Of(e.anchor)
	for _, span := range codeSpan.FindAllString(s.Subject.Steps+s.Subject.Harm, -1) {
		if citedLine.MatchString(span) {
			continue
		}
		for _, name := range identifier.FindAllString(span, -1) {
			if len(name) > 2 && !slices.Contains(e.names, name) {
				e.names = append(e.names, name)
			}
		}
	}
	return e
}

// forWriter ranks first what a test's set-up is copied from. Each kind has a share, so that none crowds out the next.
func (e *evidence) forWriter(ctx context.Context, p *Prover, s *State) (ranked [][]dossier.Piece, tokens int) {
	var extra []dossier.Piece
	if a := s.Attempt; a != nil {
		extra = slices.Concat(dossier.Quoted(dossier.SectionRuns, "", a.Problem), a.show(), a.logs())
	}
	extra = append(extra, within(lookupTokens, e.lookUp(ctx, p, s.Lookups))...)

	tests := e.neighbours(ctx)
	var nearest, further []dossier.Piece
	for i, test := range tests {
		if i == 0 {
			nearest = e.showTest(test)
		} else {
			further = append(further, e.showTest(test)...)
		}
	}
	helpers, otherHelpers := e.helpers(ctx, tests)
	listed, unlisted := dossier.Within(otherHelpers, 2_000)
	diff := e.Diff(ctx)
	return [][]dossier.Piece{
		dossier.Quoted(dossier.SectionWarning, "the scenario", s.Subject.Harm+s.Subject.Steps+e.target(p, s)),
		extra,
		e.intent(s),
		within(3_000, diff.Core),
		within(4_000, e.Around(ctx, e.cited)),
		nearest,
		e.settings(p.Settings),
		e.manifests(),
		within(3_500, helpers),
		within(2_000, e.definitions(ctx)),
		within(1_500, further),
		listed,
		e.Functions(), diff.Core, helpers, further, unlisted, e.Testing(), e.Related(),
	}, writerTokens + size(extra)
}

// forReviewer leaves out how the plan would test the warning, so that the test is held to the harm alone.
func (e *evidence) forReviewer(ctx context.Context, s *State) (ranked [][]dossier.Piece, tokens int) {
	a := s.Attempt
	test := a.show()
	diff := e.Diff(ctx)
	var helpers []dossier.Piece
	if parsed, err := e.head.Parser().Parse(ctx, a.File.Path, a.File.Content); err == nil {
		e.names = slices.Compact(slices.Sorted(parsed.Tokens.Identifiers()))
		helpers, _ = e.helpers(ctx, nil)
	}
	return [][]dossier.Piece{
		test,
		dossier.Quoted(dossier.SectionWarning, "the warning", cmp.Or(s.Subject.Harm, s.Subject.Steps)),
		e.intent(s),
		within(2_500, diff.Core),
		within(3_000, e.Around(ctx, e.cited)),
		within(1_000, diff.Tests),
		e.Functions(), helpers, diff.Core,
	}, reviewerTokens + size(test)
}

func (e *evidence) intent(s *State) []dossier.Piece {
	const most = 2_000
	intent := strings.ToValidUTF8(s.Intent[:min(len(s.Intent), most)], "")
	return dossier.Quoted(dossier.SectionDescription, "", intent)
}

// target says at once what is wrong with the plan's target, which saves a rejected reply.
func (e *evidence) target(p *Prover, s *State) string {
	target := s.Subject.Target
	if err := p.checkPlace(target, e.atFault); target != "" && err != nil {
		target += " cannot be used, since it " + err.Error()
	}
	return field("Target", target) + taken(p.Others)
}

func (e *evidence) lookUp(ctx context.Context, p *Prover, lookups []dossier.Lookup) []dossier.Piece {
	var pieces []dossier.Piece
	var own []dossier.Lookup
	var folders []string
	if p.Libraries != nil {
		folders = p.Libraries()
	}
	for _, lookup := range lookups {
		if lookup.Kind == kindDependency {
			pieces = append(pieces, e.library(folders, lookup.Target)...)
		} else {
			own = append(own, lookup)
		}
	}
	pieces = within(lookupTokens/2, pieces)
	for batch := range slices.Chunk(own, dossier.MaxLookups) {
		pieces = append(pieces, e.LookUp(ctx, batch)...)
	}
	return pieces
}

// definitions returns the start of the production code that the subject names, which the test will call or build.
func (e *evidence) definitions(ctx context.Context) []dossier.Piece {
	const mostNames, linesEach = 25, 30
	var pieces []dossier.Piece
	query := source.Query{Language: e.language, Near: []string{e.atFault}, MaxFiles: 5}
	for _, name := range take.First(e.names, mostNames) {
		for _, decl := range take.First(graph.Of(e.head).Definitions(ctx, name, query), 1) {
			pieces = append(pieces, e.Code(dossier.SectionRelated, decl.FullName(), decl.Path, decl.Lines, linesEach))
		}
	}
	return pieces
}

// settings says what the test will find around it, and how it is built where no known tool builds it.
func (e *evidence) settings(settings proof.Settings) []dossier.Piece {
	var pieces []dossier.Piece
	add := func(fact, value string) {
		if value != "" {
			pieces = append(pieces, dossier.Item(dossier.SectionManifest, "%s: %s", fact, value))
		}
	}
	for _, command := range settings.Setup {
		add("each tree is set up with", command)
	}
	for _, service := range settings.Services {
		add("a service is started for each run with", service.Start)
	}
	add("each run has the variables", strings.Join(slices.Sorted(maps.Keys(settings.Env)), ", "))
	if settings.Network {
		add("the network", "tests can reach it")
	}
	if command, found := settings.CommandFor(e.anchor); found {
		add("these commands take only the files", strings.Join(command.Paths, ", "))
		add("the file $TESTPLAN_FILE is built with", command.Build)
		add("the test $TESTPLAN_TEST is run with", command.Test)
	}
	return pieces
}

// manifests says what the test can import.
func (e *evidence) manifests() []dossier.Piece {
	const linesEach, most = 70, 3
	var files []string
	for _, file := range e.head.Paths() {
		name := strings.ToLower(path.Base(file))
		pinsOnly := strings.Contains(name, "lock") || path.Ext(name) == ".sum"
		if e.language.Facts().Files.Manifests.Holds(name) && !pinsOnly {
			files = append(files, file)
		}
	}
	var pieces []dossier.Piece
	var governing []string
	for _, file := range files {
		name := path.Base(file)
		if file == e.head.Nearest(e.anchor, name) || file == e.head.Nearest(e.atFault, name) {
			governing = append(governing, file)
		}
	}
	// A Maven or Gradle module inherits its dependencies, the test framework among them.
	for _, file := range files {
		isAbove := path.Dir(file) == "." || strings.HasPrefix(e.anchor, path.Dir(file)+"/")
		if e.language == language.Java && isAbove && !slices.Contains(governing, file) {
			governing = append(governing, file)
		}
	}
	for _, file := range take.First(governing, most) {
		pieces = append(pieces, e.Code(dossier.SectionManifest, "", file, syntax.Lines{Line: 1, EndLine: linesEach},
			linesEach))
	}
	if len(files) > len(governing) {
		listed := dossier.Enumerate(files, 15)
		pieces = append(pieces, dossier.Item(dossier.SectionManifest, "all manifests: %s", listed))
	}
	if e.language == language.Rust {
		pieces = append(pieces, e.crateRoot())
	}
	return pieces
}

var rustExport = regexp.MustCompile(`^\s*(pub\b|mod\b|extern crate\b|#\[(cfg|macro_))`)

// crateRoot shows which of a Rust crate's modules and names a test outside it can see.
func (e *evidence) crateRoot() dossier.Piece {
	const whole, most = 2000, 70
	root := e.head.Nearest(e.atFault, "lib.rs")
	span := syntax.Lines{Line: 1, EndLine: whole}
	piece := e.Code(dossier.SectionManifest, "what the crate exports", root, span, whole)
	piece.Lines = take.First(slices.DeleteFunc(piece.Lines, func(line dossier.Line) bool {
		return !rustExport.MatchString(line.Text)
	}), most)
	return piece
}

func within(tokens int, pieces []dossier.Piece) []dossier.Piece {
	fitting, _ := dossier.Within(pieces, tokens)
	return fitting
}

func size(pieces []dossier.Piece) (tokens int) {
	for _, piece := range pieces {
		tokens += piece.Tokens()
	}
	return tokens
}
