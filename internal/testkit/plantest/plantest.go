// Package plantest has plans for tests: valid ones in several styles, random ones, and other spellings of any.
package plantest

import (
	_ "embed"
	"flag"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Plans that have no findings.
var (
	// Change is laid out as the method shows, and has a scenario of every kind.
	//go:embed testdata/change.md
	Change string
	// Project is project-wide, and lays out each scenario in another way.
	//go:embed testdata/project.md
	Project string
	// Terse has sentences where others have tables, and tables where others have fields.
	//go:embed testdata/terse.md
	Terse string
)

var extraPlans = flag.String("plans", "", "also run the tests of whole plans on those in this `folder`")

// Plans returns the valid plans by name, with those in the folder that -plans names.
func Plans(t testing.TB) map[string]string {
	t.Helper()
	plans := map[string]string{"change": Change, "project": Project, "terse": Terse}
	if *extraPlans == "" {
		return plans
	}
	files, err := filepath.Glob(filepath.Join(*extraPlans, "*.md"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no plans in %s", *extraPlans)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		plans[filepath.Base(file)] = string(text)
	}
	return plans
}

// Rounds is how many seeds a property test tries: all of them, or a twentieth under -short.
func Rounds(all uint64) uint64 {
	if testing.Short() {
		return max(1, all/20)
	}
	return all
}

// Edit takes pairs of old and new text, and replaces the first place that has each old text.
// In the old text, "…" stands for everything up to the words after it.
func Edit(t testing.TB, text string, pairs ...string) string {
	t.Helper()
	for i := 0; i+1 < len(pairs); i += 2 {
		from, to, elided := strings.Cut(pairs[i], "…")
		before, after, found := strings.Cut(text, from)
		if found && elided {
			_, after, found = strings.Cut(after, to)
		}
		if !found {
			t.Fatalf("the plan does not have %q", pairs[i])
		}
		text = before + pairs[i+1] + after
	}
	return text
}

// Scrambled yields the valid plans with lines deleted, cut short, swapped and taken from one another.
func Scrambled(count uint64) iter.Seq[string] {
	return func(yield func(string) bool) {
		plans := []string{Change, Project, Terse}
		donors := strings.Split(strings.Join(plans, ""), "\n")
		for seed := range count {
			g := generator{rand.New(rand.NewPCG(seed, 3))}
			lines := strings.Split(pick(g, plans...), "\n")
			for range 1 + g.IntN(40) {
				i, j, donor := g.IntN(len(lines)), g.IntN(len(lines)), pick(g, donors...)
				switch cut := g.IntN(len(lines[i]) + 1); g.IntN(5) {
				case 0:
					lines = slices.Delete(lines, i, i+1)
				case 1:
					lines[i], lines[j] = lines[j], lines[i]
				case 2:
					lines = slices.Insert(lines, i, donor)
				case 3:
					lines[i] = lines[i][:cut]
				default:
					lines[i] = lines[i][:cut] + donor[g.IntN(len(donor)+1):]
				}
			}
			if !yield(strings.Join(lines, "\n")) {
				return
			}
		}
	}
}
