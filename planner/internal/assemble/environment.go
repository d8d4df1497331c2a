package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/markdown"
	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/planner/internal/evidence"
)

// writeEnvironment writes §6b: what each scenario needs in this repository.
func (a *assembly) writeEnvironment() {
	for _, s := range a.scenarios {
		anchor := a.anchorOf(s.hypotheses[0])
		needs := []evidence.Need{evidence.Toolchain(a.Head, s.target)}
		needs = append(needs, evidence.Servers(a.Head, []string{anchor, s.start.Path}, s.text())...)
		own := a.ownNeeds(s)
		needs = append(needs, own...)
		if len(own)+len(s.Needs) == 0 && a.needsOutsideTool(s) {
			tool := s.technique.Requirement(s.language)
			needs = append(needs, evidence.Need{Name: tool.Name, Version: tool.Version, Install: tool.Install})
		}
		for _, name := range s.Needs {
			isListed := func(n evidence.Need) bool { return n.Covers(name) }
			if !isBlank(name) && !slices.ContainsFunc(needs, isListed) {
				needs = append(needs, a.namedNeed(name))
			}
		}
		for _, need := range needs {
			a.require(need, s.id)
		}
	}
}

// namedNeed points to a need's place in the repository, where it has one.
func (a *assembly) namedNeed(name string) evidence.Need {
	home := a.outline.Homes[name]
	if home == "" {
		return evidence.Need{Name: name}
	}
	name = markdown.Code(strings.Trim(name, "` "))
	return evidence.Need{Name: name, Version: "this repository's", Install: "see " + markdown.Code(home)}
}

func (a *assembly) require(need evidence.Need, scenario string) {
	name, rows := clause(need.Name), &a.Plan.Environment
	i := slices.IndexFunc(*rows, func(r plan.Requirement) bool { return strings.EqualFold(r.Name, name) })
	if i < 0 {
		i = len(*rows)
		*rows = append(*rows, plan.Requirement{
			Name: name, Version: cmp.Or(Prose(need.Version), "any"), Install: Prose(need.Install),
		})
	}
	(*rows)[i].Scenarios = union((*rows)[i].Scenarios, []string{scenario})
}

// needsOutsideTool reports whether the scenario cannot be written as an ordinary test.
func (a *assembly) needsOutsideTool(s *scenario) bool {
	nemesis, _ := a.Catalog.Nemesis(s.Nemesis)
	switch s.technique.ID {
	case "deterministic-simulation":
		return false
	case "crash-recovery-and-upgrade":
		return nemesis.ID == "mixed-versions"
	case "chaos-and-fault-injection":
		return nemesis.Group == "network" && a.Mode == plan.ProjectWide
	}
	return !s.Deterministic
}

// toolKindOf gives the kind of the repository's own tool that serves a technique.
var toolKindOf = map[string]string{
	"deterministic-simulation": "simulator", "chaos-and-fault-injection": "fault injector",
	"jepsen-and-elle": "checker", "fuzzing": "fuzzer",
}

func (a *assembly) ownTools(s *scenario, kind string) []diffscope.FaultTool {
	return where(a.faultTools(), func(tool diffscope.FaultTool) bool {
		// A drafter that lists its needs has chosen among the tools already.
		return tool.Kind == kind && (len(s.Needs) == 0 && !s.Deterministic || s.names(tool.Name))
	})
}

func (a *assembly) faultTools() []diffscope.FaultTool {
	if a.Scope != nil {
		return a.Scope.FaultTools
	}
	var tools []diffscope.FaultTool
	for _, tool := range a.Head.FaultTools([]string{a.Anchor}) {
		tools = append(tools, diffscope.FaultTool(tool))
	}
	return tools
}

var clusterWords = words.Of("cluster* server* node* network* peer* replica* harness env")

// ownNeeds lists the repository's tools and helpers that the scenario names or has a use for.
func (a *assembly) ownNeeds(s *scenario) []evidence.Need {
	const mostHelpers = 2
	var needs []evidence.Need
	add := func(name, kind, file string) {
		needs = append(needs, evidence.Need{
			Name: markdown.Code(name) + " (" + kind + ")", Version: "this repository's",
			Install: "see " + markdown.Code(file), Words: words.New(strings.Join(words.Split(name), " ")),
		})
	}
	serving := a.ownTools(s, toolKindOf[s.technique.ID])
	for _, tool := range a.faultTools() {
		if s.names(tool.Name) || len(serving) > 0 && tool == serving[0] {
			add(tool.Name, tool.Kind, tool.Path)
		}
	}
	if library, ok := evidence.FailpointLibrary(a.Head, a.anchorOf(s.hypotheses[0])); ok && s.usesFailpoints() {
		needs = append(needs, library)
	}
	setUp, offered := a.bodyOf(s.start), 0
	for _, helper := range a.Evidence.Helpers {
		// Only where tests share a package can one call a helper that stands in another's file.
		isShared := language.Of(helper.Path).Facts().Tests.BesideCode || !language.IsTestFile(helper.Path)
		if !isShared && s.start.Path != "" && helper.Path != s.start.Path {
			continue
		}
		startsCluster := clusterWords.In(helper.Name) && hasWord(setUp, helper.Name) && offered < mostHelpers
		if s.names(helper.Name) || startsCluster {
			add(helper.Name, "test helper", helper.Path)
			offered++
		}
	}
	return needs
}

// usesFailpoints holds where the scenario says so, or must stop the code at a chosen line and says not how.
func (s *scenario) usesFailpoints() bool {
	stopsAtALine := slices.Contains([]string{"pause", "io-error", "kill", "power-loss"}, s.Nemesis)
	return source.FailpointWords.In(s.text()) || len(s.Needs) == 0 && stopsAtALine
}

func (a *assembly) bodyOf(test diffscope.Test) string {
	text, _ := a.Head.Read(test.Path) // a test that cannot be read shows no helpers
	lines := strings.Split(text, "\n")
	if test.Line < 1 || test.EndLine < test.Line || test.EndLine > len(lines) {
		return ""
	}
	return strings.Join(lines[test.Line-1:test.EndLine], "\n")
}
