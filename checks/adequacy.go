package checks

import (
	"slices"
	"strings"
	"unicode"

	"github.com/testplan/testplan/internal/code/words"
)

var genericArgument = Rule{
	ID: "generic-argument", Severity: Warning,
	Summary: "An adequacy argument would fit any plan.",
	Doc:     "A row of §7b is reported if it names no code and uses almost nothing but general words about testing.",
	Fix:     "Say which state or order the scenario brings about, and what its oracle sees if the claim is false.",
	check:   checkArgumentsAreParticular,
}

// checkArgumentsAreParticular reports each stock sentence once, however many rows repeat it.
func checkArgumentsAreParticular(p *pass) {
	reported := map[string]bool{}
	for _, row := range p.Adequacy {
		if len(row.Scenarios) == 0 || reported[row.Why] || !fitsAnyPlan(row.Why) {
			continue
		}
		reported[row.Why] = true
		p.report(row.Line, strings.Join(row.Claims, ", "),
			"The argument %s would fit any plan. Say which state or order %s brings about, and what the oracle "+
				"would see if the claim were false.", quoted(row.Why), series(row.Scenarios))
	}
}

// generalWords can be said of any test of any system.
var generalWords = words.Of(`about above adequa* against also although among because been being below between both
	cannot could does each either else enough every from fully have here however into itself just more most much must
	only other over same should since some such than that their them then there therefore these they this those through
	thus together under very well were what when where whether which while will with within without would
	address* appropriat* argu* assert* behav* break* broken bugs case* catch* caught chang* check* claim* code complete*
	comprehensive* condition* confiden* confirm* correct* cover* demonstrat* describ* design* detect* direct* edge
	effect* ensur* evidence exactly exercis* expect* expos* fail* falsif* fault* find* forc* found give* good
	happen* hold*
	hypothes* identif* important inject* issue* known like* list* main make* mode* observ* occur* oracle* outcome* pass*
	path* plan* possib* problem* proper* prove* provid* real* regress* relevant reproduc* result* reveal* risk* runs
	scenario* seen sees show* suffic* surfac* system* target* test* thorough* threat* trigger* validat* verif* violat*
	ways work* wrong`)

func fitsAnyPlan(argument string) bool {
	const shortest, fewestOwn = 4, 2
	own := slices.DeleteFunc(strings.Fields(plainWords(argument)), func(word string) bool {
		return len(word) < shortest || generalWords.Holds(word)
	})
	// The vocabulary is English, so an argument in another script is not judged.
	isForeign := func(r rune) bool { return unicode.IsLetter(r) && r > unicode.MaxLatin1 }
	isJudged := argument != "" && !strings.ContainsFunc(argument, isForeign)
	return isJudged && len(own) < fewestOwn && !strings.Contains(argument, "`")
}
