package backtest

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/code/source"
)

// Report is what a replay found. Its lists come commonest first.
type Report struct {
	Total   int `json:"total"`
	Planned int `json:"planned"`
	Skipped int `json:"skipped"`
	Failed  int `json:"failed"`
	// Lighter counts those of Skipped that the rules judged to need lighter testing, with no proof.
	Lighter int `json:"lighter"`
	// SkipReasons counts the skipped changes by all that they touch.
	SkipReasons []Count `json:"skip_reasons"`
	// Pitfalls counts the changes that have each among their three likeliest.
	Pitfalls []Count `json:"pitfalls"`
	HotFiles []Count `json:"hot_files"`
	// WorthIgnoring holds globs for the config, each with the plans that it helps to spare.
	// All of them together spare Spared.
	WorthIgnoring []Count  `json:"worth_ignoring"`
	Spared        int      `json:"spared"`
	Estimate      Estimate `json:"estimate"`
	// Changes come newest first.
	Changes []Change `json:"changes"`
}

// Count is a name, and the number of changes that it applies to.
type Count struct {
	Name    string `json:"name"`
	Changes int    `json:"changes"`
}

// Estimate is the cost of one draft for each change that needs a plan.
type Estimate struct {
	// Days is the time between the oldest change and the newest. Under a week, the yearly figures are 0.
	Days float64 `json:"days"`
	// BytesPerPlan is the mean of Samples plans drafted by rules.
	BytesPerPlan     int     `json:"bytes_per_plan"`
	Samples          int     `json:"samples"`
	TokensPerPlan    int     `json:"tokens_per_plan"`
	PlansPerYear     int     `json:"plans_per_year"`
	TokensPerYear    int     `json:"tokens_per_year"`
	MegabytesPerYear float64 `json:"megabytes_per_year"`
}

func summarise(changes []Change) *Report {
	const mostListed = 10
	planned := withVerdict(changes, string(diffscope.VerdictPlan))
	skipped := withVerdict(changes, string(diffscope.VerdictSkip))
	report := &Report{
		Total: len(changes), Planned: len(planned), Skipped: len(skipped),
		Failed: len(withVerdict(changes, verdictError)), Changes: changes,
	}
	reasons, pitfalls, files, globs := map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}
	for _, c := range skipped {
		reasons[c.harmless]++
		if c.Lighter {
			report.Lighter++
		}
	}
	for _, c := range planned {
		for _, id := range c.pitfalls {
			pitfalls[id]++
		}
		sparing := map[string]bool{}
		for _, file := range c.risky {
			files[file.Path]++
			sparing[globFor(file)] = true
		}
		if len(sparing) > 0 && !sparing[""] {
			report.Spared++
			for glob := range sparing {
				globs[glob]++
			}
		}
	}
	report.SkipReasons, report.WorthIgnoring = commonest(reasons, len(reasons)), commonest(globs, len(globs))
	report.Pitfalls, report.HotFiles = commonest(pitfalls, mostListed), commonest(files, mostListed)
	return report
}

func harmlessKinds(scope *diffscope.Scope) string {
	var kinds []string
	for _, file := range scope.Files {
		kinds = append(kinds, strings.Split(file.Harmless, ", ")...)
	}
	slices.Sort(kinds)
	return cmp.Or(strings.Join(slices.Compact(kinds), ", "), "nothing")
}

var globCharacters = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// globFor suggests a glob for a file that is seldom part of the running system: the build and the
// deployment. It suggests nothing for the product's code, schemas, data or dependencies.
func globFor(file diffscope.File) string {
	if file.Kind == string(source.RoleBuild) || file.Kind == string(source.RoleDeployment) {
		return globCharacters.Replace(file.Path)
	}
	return ""
}

func commonest(counts map[string]int, most int) []Count {
	list := []Count{}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, Count{name, counts[name]})
	}
	slices.SortStableFunc(list, func(a, b Count) int { return b.Changes - a.Changes })
	return list[:min(len(list), most)]
}

func estimate(changes []Change, sizes []int) Estimate {
	byDate := func(a, b Change) int { return a.Landed.Compare(b.Landed) }
	days := slices.MaxFunc(changes, byDate).Landed.Sub(slices.MinFunc(changes, byDate).Landed).Hours() / 24
	e := Estimate{Days: math.Round(days*10) / 10, Samples: len(sizes)}
	planned := withVerdict(changes, string(diffscope.VerdictPlan))
	for _, size := range sizes {
		e.BytesPerPlan += size
	}
	for _, c := range planned {
		e.TokensPerPlan += c.tokens
	}
	e.BytesPerPlan, e.TokensPerPlan = e.BytesPerPlan/max(1, len(sizes)), e.TokensPerPlan/max(1, len(planned))
	const shortest = 7
	if days >= shortest {
		// n changes span n-1 intervals.
		perYear := float64(len(changes)-1) / days * 365 * float64(len(planned)) / float64(len(changes))
		e.PlansPerYear = int(math.Round(perYear))
		e.TokensPerYear = int(perYear * float64(e.TokensPerPlan))
		e.MegabytesPerYear = math.Round(perYear*float64(e.BytesPerPlan)/1e4) / 100
	}
	return e
}
