// Package simulation holds the real service, git and store to docs/guarantees.md, under seeded
// scripts of what people do and what goes wrong. A seed fixes the script, but not how the bot's
// goroutines interleave with it, so a failing seed may need several runs to fail again.
package simulation

import (
	"flag"
	"fmt"
	"testing"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed")
	seedCount = flag.Uint64("seeds", 16, "how many seeds to run")
)

func TestSeeds(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := newScript(seed)
			w := newWorld(t, s)
			for _, step := range s.steps {
				w.story = append(w.story, step.name)
				step.run(w)
			}
			w.calm()
			w.wantGuarantees()
			w.wantRest()
		})
	}
}
