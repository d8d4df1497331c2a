package checks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/planning/planid"
	"github.com/testplan/testplan/plan"
)

// armIDs lists a scenario's arms: those written out, then those that §7.M.S only names.
func armIDs(s *plan.Scenario) []string {
	var ids []string
	seen := map[string]bool{}
	for _, arm := range s.Arms {
		ids = append(ids, arm.ID)
		seen[arm.ID] = true
	}
	if s.Surfaces != nil {
		for _, id := range planid.List(s.Surfaces.Arms, "S") {
			if !seen[id] && planid.IsArm(id) && planid.Scenario(id) == s.ID {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func notRun(arm *plan.Scenario) bool { return hasPhrase(plainWords(arm.Status), "not run") }

var splitArms = Rule{
	ID: "split-arms", Severity: Error,
	Summary: "A scenario spans too much to have one verdict, and is not split into arms.",
	Doc: "Any scenario whose name says \"across all surfaces\", or names several surfaces, needs more than one " +
		"target file. A boundary or fairness scenario also needs arms when it has more than three surfaces, more " +
		"than three claim categories, or several independent oracles. The last is judged from prose, and so is a " +
		"warning.",
	Fix:   "Add an arm for each surface, such as `#### Arm S1/api`, with its own oracle, target file and §7.M.",
	check: eachScenario(checkSplitArms),
}

var (
	allSurfaces = anyOf(`(?:all|every|each|multiple|both|any) (?:\w+ )?surfaces?`, `across (?:\w+ )?surfaces`)
	// surfaceName has words that mean a way into a system and little else.
	surfaceName  = `(?:api|sdk|cli|ui|grpc|http|rest|sql|graphql|websockets?|mqtt|amqp|console|admin)`
	severalNamed = anyOf(
		surfaceName+`(?: \w+)? (?:and|or|plus) (?:\w+ )?`+surfaceName,
		surfaceName+`(?: `+surfaceName+`){2}`,
	)
	severalOracles = anyOf(
		`(?:two|three|four|[2-9]|several) (?:\w+ )?oracles`,
		`(?:independent|separate|second) oracles?|oracle [2b]|judged (?:separately|independently)`,
	)
)

// nameWords is plainWords for a scenario's name, which may be in any naming style.
func nameWords(s *plan.Scenario) string { return strings.Join(words.Split(s.Name), " ") }

// promisesArms reports a name that speaks of several surfaces.
func promisesArms(s *plan.Scenario) bool {
	name := nameWords(s)
	isUnnamed := func(surface string) bool { return !hasPhrase(name, plainWords(surface)) }
	named := slices.DeleteFunc(readSurfaces(s).names, isUnnamed)
	// Splitting at capitals breaks up a word such as GraphQL, so the name is also read without that.
	namesSeveral := severalNamed.MatchString(name) || severalNamed.MatchString(plainWords(s.Name))
	return allSurfaces.MatchString(name) || namesSeveral || len(named) > 1
}

func checkSplitArms(p *pass, s *plan.Scenario) {
	const most = 3
	edit := "Split it into arms such as " + s.ID + "/api, each with its own oracle, target file and §7.M."
	targets := slices.Clone(s.TargetFiles)
	for _, arm := range s.Arms {
		targets = append(targets, arm.TargetFiles...)
	}
	slices.Sort(targets)
	if len(slices.Compact(targets)) == 1 && promisesArms(s) {
		p.report(s.Line, s.ID, "The name of %s speaks of several surfaces, but it has one target test file. %s",
			s.ID, edit)
		return
	}
	if s.Surfaces == nil || len(armIDs(s)) > 1 {
		return
	}
	categories := map[string]bool{}
	for _, id := range falsified(s) {
		if claim := p.claims[id]; claim != nil {
			for _, category := range claim.Categories {
				categories[category] = true
			}
		}
	}
	switch surfaces := readSurfaces(s).atLeast; {
	case surfaces > most:
		p.report(s.Surfaces.LineOf(plan.LabelSurfaces), s.ID, "%s spans %d surfaces under one verdict. %s",
			s.ID, surfaces, edit)
	case p.claimOf(s, catalog.NeedsSurfaces) == "":
	case len(categories) > most:
		p.report(s.LineOf(plan.LabelFalsifies), s.ID, "%s spans %d claim categories under one verdict. %s",
			s.ID, len(categories), edit)
	case severalOracles.MatchString(plainWords(s.Oracle)):
		p.warn(s.LineOf(plan.LabelOracle), s.ID, "%s seems to have several independent oracles under one verdict. %s",
			s.ID, edit)
	}
}

var namePromisesSurfaces = Rule{
	ID: "name-promises-surfaces", Severity: Error,
	Summary: "A scenario's name has a boundary keyword, but its §7.M.S lists one surface or none.",
	Doc: "The keywords are routing, tenant isolation, blast radius, multi-tenant, cell, region, shard, " +
		"namespace, availability zone, replica set, placement pool and failure domain. They match whole words " +
		"and their plurals, so \"cancelled\" does not contain \"cell\". Similar words, such as cross-tenant or " +
		"sharding, give a warning.",
	Fix:   "List the surfaces on which the boundary must hold, or rename the scenario after what it does test.",
	check: eachScenario(checkNamePromise),
}

var (
	boundaryKeyword = anyOf(
		`(?:routing|tenant isolation|blast radius|multi ?tenant|cell|region|shard|namespace)s?`,
		`(?:availability zone|replica ?set|placement pool|failure domain)s?`,
	)
	similarKeyword = anyOf(
		`cross tenant|multi ?tenancy|fault domains?|sharding|multiregion|(?:multi|cross) (?:az|zone|dc)`,
	)
)

func checkNamePromise(p *pass, s *plan.Scenario) {
	name := nameWords(s)
	keyword := boundaryKeyword.FindString(name)
	found, surfaces := cmp.Or(keyword, similarKeyword.FindString(name)), readSurfaces(s).atMost
	leftToSurfaceBlock := surfaces == 0 && p.claimOf(s, catalog.NeedsSurfaces) != "" && p.blocks(surfaceBlock.ID)
	if found != "" && surfaces < 2 && !leftToSurfaceBlock {
		p.reportIf(keyword != "", s.Line, s.ID,
			"The name of %s says %q, but its §7.M.S lists %s. "+
				"List the surfaces on which that boundary must hold, or rename the scenario.",
			s.ID, found, english.PluralWord(surfaces, "one surface", "no surface"))
	}
}
