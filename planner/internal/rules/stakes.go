package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
)

var (
	// The word "log" is in neither list, since in these systems it often means the data itself.
	loggingWords = words.Phrases(`logger*, logging, logf, debugf, infof, noticef, warnf, errorf, tracef, slog,
		log level, loglevel, verbose, verbosity, debug enabled, trace enabled, info enabled`)
	// storageWords make a logger one of data, such as a transaction logger.
	storageWords   = words.Of("entry entries txn transaction* wal journal commit redo undo record*")
	reportingWords = words.Phrases(`metric*, stats, statistic*, gauge*, histogram*, telemetry, tracing, tracer,
		prometheus, otel, pprof, print*, pretty, humanize*, usage text, help text, banner`)
	// printers are the methods by which languages turn a value into text.
	printers = words.Of("string gostring tostring to_string fmt __str__ __repr__ safeformat")

	testHelperWords = words.Phrases(`testutil*, test util*, test helper*, testkit, testing, for test*, mock*, fake*,
		fuzz*`)
)

// matters reports whether a signal is worth a plan. One in a logger, a test helper or a developer's
// tool never is. Code that only reports on the system can harm it by a race, a hang or a leak, and no other way.
func (in Input) matters(signal diffscope.Signal, shape catalog.Shape) bool {
	name := in.ownerOf(signal) + " " + signal.Symbol
	// A reworded message changes nothing. More work under a lock has signals of its own where it can block.
	isMessage := signal.ID == "assertion-added" && strings.HasPrefix(signal.Subject, `"`)
	isSlight := isMessage || signal.ID == "lock-scope-widened"
	if isSlight || isAside(signal.Path, name) || isLogging(signal.Subject) {
		return false
	}
	spreads := slices.Contains([]string{"data-race", "deadlock", "head-of-line-block", "resource-leak"}, shape.Pitfall)
	reports := onlyReports(signal.Path, name+" "+signal.Subject) || printers.Holds(strings.ToLower(signal.Symbol))
	return spreads || !reports
}

// ownerOf is the type of the symbol that raised a signal, or nothing.
func (in Input) ownerOf(signal diffscope.Signal) string {
	owner := ""
	for _, s := range in.Scope.Symbols {
		isNamed := s.Name == signal.Symbol && s.Path == signal.Path
		if isNamed && (owner == "" || s.Line <= signal.Line && signal.Line <= s.EndLine) {
			owner = s.Owner
		}
	}
	return owner
}

func isAside(file, name string) bool {
	top, _, nested := strings.Cut(file, "/")
	isTool := nested && source.IsToolFolder(top)
	place := placeOf(file) + " " + name
	return isTool || source.RoleOf(file) == source.RoleTest || testHelperWords.In(place) || isLogging(place)
}

func isLogging(name string) bool { return loggingWords.In(name) && !storageWords.In(name) }

func onlyReports(file, name string) bool { return reportingWords.In(placeOf(file) + " " + name) }

// placeOf is what a file and its folder are called.
func placeOf(file string) string { return path.Base(path.Dir(file)) + " " + language.Stem(file) }

// workingSymbols lists the changed symbols that do the system's work, riskiest first.
func (in Input) workingSymbols() []diffscope.Symbol {
	return slices.DeleteFunc(slices.Clone(in.Scope.Symbols), func(s diffscope.Symbol) bool {
		name := s.Owner + " " + s.Name
		return isAside(s.Path, name) || onlyReports(s.Path, name) || printers.Holds(strings.ToLower(s.Name))
	})
}
