package simulation

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"
)

var removeSafeguards = flag.Bool("safeguards", false, "run the service without each safeguard, and expect a failure")

// A safeguard is a function of the product that a guarantee depends on. It is found by its name,
// so that its body and its file are free to change.
type safeguard struct {
	name string
	// dir is the folder of the function's package.
	dir, function string
	// removal is a statement that runs first in the function, where the safeguard is removed. In it,
	// $T is the receiver or parameter of type T. Without one, the function returns zero values.
	removal   string
	guarantee int
	// seed is known to break the guarantee without the safeguard.
	seed int
}

var safeguards = []safeguard{
	{name: "the sweep reads comments", dir: "internal/service", function: "readComments", guarantee: 1, seed: 15},
	{
		name: "a failed pass is retried", dir: "internal/service", function: "judge",
		removal: "$error = nil", guarantee: 2, seed: 6,
	},
	{name: "the comment is looked for first", dir: "app", function: "ownComments", guarantee: 2, seed: 2},
	{
		name: "an error fails the check", dir: "internal/planning/gate", function: "Passes",
		removal: "if $Reason == InternalError { return true }", guarantee: 2, seed: 6,
	},
	{name: "a draft is merged with edits", dir: "app", function: "previousDraft", guarantee: 3, seed: 3},
	{name: "an approval is for one change", dir: "internal/planning/gate", function: "Covers", removal: "return true", guarantee: 5, seed: 4},
	{name: "a run is saved before its dispatch", dir: "app", function: "saveAndHold", guarantee: 6, seed: 1},
}

// A seed does not fix how goroutines interleave, so the known one gets several runs. After that the
// first seeds are tried, which finds another where the scripts have changed.
const (
	runsOfKnownSeed = 3
	otherSeeds      = 40
)

func TestASeedFailsWithoutEachSafeguard(t *testing.T) {
	sources := withSwitches(t, safeguards)
	if !*removeSafeguards {
		t.Skip("every safeguard was found; -safeguards runs the simulation without each")
	}
	binary := buildSimulation(t, sources)
	for _, s := range safeguards {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			broken := regexp.MustCompile(fmt.Sprintf(`guarantee %d is broken.*`, s.guarantee))
			for _, seed := range s.seedsToTry() {
				out, _ := simulate(t, binary, seed, s.name)
				finding := broken.FindString(out)
				if finding == "" {
					t.Logf("seed %d did not break it", seed)
					continue
				}
				if out, err := simulate(t, binary, seed, ""); err != nil {
					t.Fatalf("seed %d fails with the safeguard too, which shows nothing:\n%s", seed, out)
				}
				t.Logf("seed %d: %s", seed, finding)
				return
			}
			t.Errorf("no seed broke guarantee %d", s.guarantee)
		})
	}
}

func (s safeguard) seedsToTry() (seeds []int) {
	for range runsOfKnownSeed {
		seeds = append(seeds, s.seed)
	}
	for i := range otherSeeds {
		seeds = append(seeds, i+1)
	}
	return seeds
}

// simulate runs one seed without the safeguard of that name, or with all of them if it is empty.
func simulate(t *testing.T, binary string, seed int, without string) (string, error) {
	cmd := exec.CommandContext(t.Context(), binary, "-test.run", "TestSeeds", "-first", fmt.Sprint(seed), "-seeds", "1")
	cmd.Env = append(os.Environ(), switchVariable+"="+without)
	out, err := cmd.CombinedOutput()
	return string(out), err
}
