package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/plan"
)

var vagueOracle = Rule{
	ID: "vague-oracle", Severity: Error,
	Summary: `An oracle is prose such as "logs look fine" or "no leaks", with nothing that a machine could check.`,
	Doc: "An oracle compares state with a model, names a checker, or gives a formula with a threshold. A stock " +
		"phrase with none of those is an error. Other wording that may be too loose, such as \"recovers " +
		"properly\", is a warning.",
	Fix: "Say what is compared with what, as in \"the ids read back equal the ids acknowledged\".",
	check: eachScenarioAndArm(func(p *pass, s *plan.Scenario) {
		if vague, sure := judgeOracle(s.Oracle); vague && hasOracle(s) {
			p.reportIf(sure, s.LineOf(plan.LabelOracle), s.ID,
				"The oracle of %s, %s, gives a machine too little to check. "+
					"Say what is compared with what, name a checker, or give a formula with a threshold.",
				s.ID, quoted(s.Oracle))
		}
	}),
}

// These match text that plainWords has reduced.
var (
	byEye = anyOf(
		`(?:looks?|looked|seems?|appears?) (?:to be )?(?:fine|ok|okay|good|clean|normal|right|healthy|correct)`,
		`(?:looks?|looked|seems?|appears?) (?:to be )?(?:sane|reasonable)`,
		`eyeball\w*|by eye|(?:manual|visual)(?:ly)? (?:inspect|review|check)\w*`,
		`(?:check|inspect|watch|review|read)(?:ing)? the (?:logs?|dashboards?)`,
	)
	stockPhrase = anyOf(
		`(?:no|without|any) (?:\w+ ){0,3}(?:leaks?|leakage|unauthori[sz]ed|issues|problems|surprises)`,
		`(?:no|without|any) (?:\w+ ){0,3}anomalies in the logs|no (?:\w+ )?errors in the logs?`,
		`(?:nothing|never|not|doesn t) (?:is )?leak(?:s|ed)?|no data (?:loss|corruption)`,
		`nothing (?:bad|breaks|goes wrong|unusual|suspicious|unexpected)`,
		`(?:it|everything|system|cluster) (?:still |just )?works`,
		`(?:works?|behaves?|functions?) (?:fine|well|correctly|properly|normally|as expected|as intended)`,
		`(?:logs?|everything|all|things) (?:is|are) (?:fine|ok|okay|good|well|clean)`,
	)
	looseWord = anyOf(
		`correct(?:ly)?|properly|fine|ok|healthy|graceful(?:ly)?|reasonabl[ey]|acceptabl[ey]|normal(?:ly)?|stable`,
		`as expected|sane|works|no errors|no regressions?|secure|good`,
		`isolated|isolation (?:holds|is (?:maintained|preserved))`,
	)
	checkable = anyOf(
		`equals?|identical|match(?:es)?|same|compar\w+|differential|diff|subset|superset|prefix`,
		`checksums?|hash(?:es)?|model|invariants?|assert\w*|lineari[sz]ab\w+|seriali[sz]ab\w+|monotonic\w*`,
		`porcupine|knossos|elle|checker|detector|sanitizer|goleak|baseline`,
		`no lost ack|exactly|(?:only|arrives?|appears?|applied|delivered) once|read back|zero|empty|counts?`,
		`returns? ok|at (?:most|least)|(?:within|under|below|above|than|exceeds?|is|returns?) \d\w*|p\d\d+`,
	)
)

// judgeOracle reports whether an oracle is vague, and whether that is beyond dispute.
func judgeOracle(oracle string) (vague, sure bool) {
	const fewWords, fewOtherWords, shortSentence = 3, 8, 20
	text := plainWords(oracle)
	count := wordCount(text)
	concrete := strings.ContainsAny(oracle, "=<>≤≥⊆∅") || checkable.MatchString(text)
	switch {
	case concrete:
		return strings.Contains(text, "look") && byEye.MatchString(text), false
	case byEye.MatchString(text), stockPhrase.MatchString(text):
		others := stockPhrase.ReplaceAllString(byEye.ReplaceAllString(text, ""), "")
		return true, wordCount(others) <= fewOtherWords && (wordCount(others) <= 1 || !strings.Contains(oracle, "`"))
	}
	isTerse := count <= fewWords && !pointsElsewhere.MatchString(text) && !strings.ContainsAny(oracle, "`0123456789")
	return isTerse || count <= shortSentence && looseWord.MatchString(text), false
}

var fairnessFormula = Rule{
	ID: "fairness-formula", Severity: Error,
	Summary: "A scenario falsifies a fairness claim, but its oracle is no per-group formula.",
	Doc: "An overall figure hides the one group that starves. The oracle needs a measure taken for each group " +
		"and a threshold: the worst group's p99 over the overall p99, the lowest group's throughput, the error " +
		"rate by group, or the spread between repeats.",
	Fix:   `Write a formula such as "worst tenant's p99 / overall p99 ≤ 2".`,
	check: eachScenario(checkFairnessFormula),
}

const (
	groupNoun = `(?:groups?|tenants?|shards?|queues?|partitions?|regions?|class(?:es)?|users?|tables?|clients?` +
		`|consumers?|producers?|accounts?|namespaces?|part(?:y|ies)|streams?|peers?|nodes?|followers?|workers?` +
		`|members?|subscribers?|topics?|connections?|keys?|ranges?|flows?)`
	// groupPicker is a word that speaks of groups one at a time.
	groupPicker = `(?:per|each|every|by|any|no|between|worst|slowest|lowest|highest|min|max|minimum|maximum` +
		`|quiet|light|small|idle|other|victim|cold)`
)

var (
	anyGroup = anyOf(groupNoun)
	perGroup = anyOf(
		groupPicker+` (?:\w+ ){0,2}`+groupNoun,
		groupNoun+` (?:[a-z0-9] )?s`, // as in "tenant A's"
		`jain|gini|spread|victims?|worst|max min|min max|(?:max|min) [a-z]`,
	)
	overGroups = regexp.MustCompile(`\b(?:min|max)(?:_\w+)?\(.*\b(?:min|max|mean|avg|median)(?:_\w+)?\(`)
	threshold  = regexp.MustCompile(`[<>≤≥]|\b\d|\b(?:twice|half|double|zero|one|two|three|ten)\b`)
	// pointsElsewhere matches an oracle that leaves the detail to its arms or its checker.
	pointsElsewhere = regexp.MustCompile(`\b(?:arms?|below|above|checker|7 m|as s ?\d+)\b`)
)

var overallWords = words.Of("overall aggregate total all")

func isFormula(oracle string) bool {
	byGroup := perGroup.MatchString(plainWords(oracle)) || overGroups.MatchString(oracle)
	return byGroup && threshold.MatchString(oracle)
}

func checkFairnessFormula(p *pass, s *plan.Scenario) {
	claim := p.claimOf(s, isFairness)
	if claim == "" {
		return
	}
	judged := []*plan.Scenario{s}
	for i := range s.Arms {
		if arm := &s.Arms[i]; p.claimOf(arm, isFairness) != "" || len(arm.Falsifies) == 0 {
			judged = append(judged, arm)
		}
	}
	judged = slices.DeleteFunc(judged, func(s *plan.Scenario) bool { return !hasOracle(s) })
	if len(judged) == 0 || slices.ContainsFunc(judged, func(s *plan.Scenario) bool { return isFormula(s.Oracle) }) {
		return
	}
	at := judged[0]
	if len(judged) > 1 && pointsElsewhere.MatchString(plainWords(at.Oracle)) {
		at = judged[1]
	}
	if _, sure := judgeOracle(at.Oracle); sure && p.blocks(vagueOracle.ID) {
		return
	}
	text := plainWords(at.Oracle)
	inChecker := at.Model != nil && isFormula(at.Model.Checker)
	if inChecker && pointsElsewhere.MatchString(text) {
		return
	}
	overall := overallWords.In(text)
	mayBe := inChecker || threshold.MatchString(at.Oracle) && anyGroup.MatchString(text) && !overall
	p.reportIf(!mayBe, at.LineOf(plan.LabelOracle), at.ID,
		`%s falsifies %s, but its oracle is no per-group formula with a threshold. `+
			`Write one, such as "worst group's p99 / overall p99 ≤ 2".`, at.ID, claim)
}
