// Package simulation holds the real service, git and store to docs/guarantees.md, under seeded
// scripts of what people do and what goes wrong. A seed fixes the script, but not how the bot's
// goroutines interleave with it, so a failing seed may need several runs to fail again.
package simulation

import (
	"cmp"
	"flag"
	"fmt"
	"testing"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed")
	seedCount = flag.Uint64("seeds", 0, "how many seeds to run (default 16, or 2 with -short)")
)

func TestSeeds(t *testing.T) {
	count := cmp.Or(*seedCount, 16)
	if testing.Short() {
		count = cmp.Or(*seedCount, 2)
	}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := newScript(seed)
			w := newWorld(t, s)
			for _, step := range s.steps {
				w.story = append(w.story, step.name)
				step.run(w)
			}
			w.endFaults()
			w.wantGuarantees()
			w.wantNothingLeftToDo()
		})
	}
}
