package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
)

// suspicion is a scenario's shape, and the lines of one symbol that call for it.
type suspicion struct {
	shape catalog.Shape
	leads []lead
}

// lead is one changed line that gives a reason to test.
type lead struct {
	at plan.Citation
	// name is the symbol, surface or file, and subject the lock, field or condition within it.
	name, subject string
	// detail is what changed, and probe the step that makes it matter.
	detail, probe string
}

func (l lead) fill(template string) string {
	text := catalog.FillBoth(template, markdown.Code(l.name), l.spelt())
	if strings.HasPrefix(template, "{subject}") { // it opens with a backtick or with "the"
		return strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// anyDetector is how the catalog, which serves every language, asks for a race detector.
const anyDetector = ", under a race detector where there is one"

var raceDetectors = map[language.Language]string{
	language.Go: "the race detector", language.C: "ThreadSanitizer", language.CPP: "ThreadSanitizer",
}

// workload names the race detector of the lead's language, and asks for none where none is standard.
func (l lead) workload(shape catalog.Shape) string {
	under := ""
	if detector := raceDetectors[language.Of(l.at.Path)]; detector != "" {
		under = ", under " + detector
	}
	return l.fill(strings.Replace(shape.Workload, anyDetector, under, 1))
}

// spelt is the subject as a sentence shows it. One too long to read there is named by its line.
func (l lead) spelt() string {
	const longest = 60
	if len(l.subject) > longest {
		return "the expression at line " + strconv.Itoa(l.at.Line)
	}
	return markdown.Code(cmp.Or(l.subject, l.name))
}

// suspicions lists what the signals and the changed formats call for, strongest first.
func (in Input) suspicions() []suspicion {
	const mostLeads = 2
	var all []suspicion
	for _, signal := range slices.Concat(in.Scope.Signals, in.formatSignals()) {
		shape, known := in.shapeOf(signal)
		if !known || !in.matters(signal, shape) {
			continue
		}
		l := in.leadOf(signal)
		i := slices.IndexFunc(all, func(s suspicion) bool {
			// The formats of one change are read and written together.
			together := s.leads[0].name == l.name || shape.Nemesis == "mixed-versions"
			return s.shape.Scenario == shape.Scenario && together
		})
		// One line gets one scenario, for its strongest signal.
		taken := slices.ContainsFunc(all, func(s suspicion) bool { return s.leads[0].at == l.at })
		if i < 0 && !taken {
			all = append(all, suspicion{shape, []lead{l}})
		} else if i >= 0 && len(all[i].leads) < mostLeads {
			all[i].leads = append(all[i].leads, l)
		}
	}
	return all
}

// shapeOf goes by what the signal shows. The pitfalls that a signal takes from the names around it
// count only where they are a team's own, since the team chose those names.
func (in Input) shapeOf(signal diffscope.Signal) (catalog.Shape, bool) {
	for _, id := range signal.Pitfalls {
		if pitfall, known := in.Catalog.Pitfall(id); known && !pitfall.IsBuiltIn() {
			return pitfall.Shape(), true
		}
	}
	return in.Catalog.Shape(signal.ID)
}

// formatSignals stands in for the stored and wire formats that changed and raised no signal.
func (in Input) formatSignals() []diffscope.Signal {
	var signals []diffscope.Signal
	for _, s := range in.Scope.Surfaces {
		signalled := slices.ContainsFunc(in.Scope.Signals, func(signal diffscope.Signal) bool {
			return signal.Path == s.Path && signal.Detail == s.Change
		})
		if s.Change == "" || signalled || s.Kind != "wire" && s.Kind != "disk" {
			continue
		}
		id := "format-incompatible"
		if slices.Contains(s.Pitfalls, "schema-migration") {
			id = "table-changed"
		}
		signals = append(signals, diffscope.Signal{
			ID: id, Path: s.Path, Line: s.Line, Subject: s.Name, Detail: s.Change,
		})
	}
	return signals
}

func (in Input) leadOf(s diffscope.Signal) lead {
	l := lead{
		at:   plan.Citation{Path: s.Path, Line: s.Line, AtBase: s.AtBase},
		name: cmp.Or(s.Symbol, s.Subject, s.Path), subject: s.Subject, detail: s.Detail,
	}
	if language.Of(s.Path).Facts().Semantics.Constructors.Holds(s.Symbol) {
		l.name = syntax.FullName(in.ownerOf(s), s.Symbol) // "new" alone says nothing
	}
	l.probe = in.Catalog.Probe(s.ID, markdown.Code(l.name), l.spelt())
	return l
}

// noted lists the pitfalls that the maintainers' notes name by id.
func (in Input) noted() []suspicion {
	var all []suspicion
	for _, pitfall := range in.Catalog.Pitfalls {
		namesIt := func(note string) bool { return strings.Contains(strings.ToLower(note), pitfall.ID) }
		if slices.ContainsFunc(in.Notes, namesIt) {
			all = append(all, suspicion{pitfall.Shape(), []lead{in.riskiest("a note names " + pitfall.ID)}})
		}
	}
	return all
}

// teams lists the team's own pitfalls whose words the changed code has.
func (in Input) teams() []suspicion {
	var all []suspicion
	for _, id := range in.Scope.Pitfalls {
		if pitfall, known := in.Catalog.Pitfall(id); known && !pitfall.IsBuiltIn() {
			because := "the changed code has the words of this repository's own pitfall " + id
			all = append(all, suspicion{pitfall.Shape(), []lead{in.riskiest(because)}})
		}
	}
	return all
}

// unaimed is all that can honestly be said where a plan is asked for and nothing points anywhere.
func (in Input) unaimed() suspicion {
	return suspicion{
		shape: catalog.Shape{
			Scenario: "does_what_the_change_intends", ClaimCategory: catalog.Operational,
			Promise:    "The change to {symbol} does what it intends, and nothing else",
			Hypothesis: "The change to {symbol} has an effect that its author did not intend",
			Technique:  "property-and-metamorphic", Categories: []string{"correctness"}, Deterministic: true,
			Workload: "Exercise each changed line of {symbol}, with an ordinary, an empty and a failing input.",
			Oracle:   "Each result equals a value written down beforehand from the change's intent.",
			History:  "the input and the result of each call of {symbol}",
			Adequacy: "It runs the changed lines of {symbol} and no more, which may not be enough.",
		},
		leads: []lead{in.riskiest("a plan was asked for; the rules see no known risk")},
	}
}

// riskiest aims at the riskiest changed line, for a scenario that no line calls for.
func (in Input) riskiest(because string) lead {
	if symbols := in.workingSymbols(); len(symbols) > 0 {
		return leadAt(symbols[0], because)
	}
	if len(in.Scope.Files) == 0 {
		return lead{name: "the change", detail: because}
	}
	at := slices.IndexFunc(in.Scope.Files, func(f diffscope.File) bool { return f.Harmless == "" })
	file := in.Scope.Files[max(at, 0)]
	top := plan.Citation{Path: file.Path, Line: 1, AtBase: file.Status == "deleted"}
	return lead{at: top, name: file.Path, detail: because}
}

func leadAt(symbol diffscope.Symbol, because string) lead {
	at := plan.Citation{Path: symbol.Path, Line: symbol.ChangedLine, AtBase: symbol.Status == "deleted"}
	return lead{at: at, name: symbol.Name, detail: because}
}
