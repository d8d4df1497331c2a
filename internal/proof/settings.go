package proof

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Settings is what a repository's config says about running its tests. Each command is a line for sh.
type Settings struct {
	// Setup runs once at the root of each tree, with the network, after the dependencies are fetched.
	Setup []string `json:"setup,omitempty"`
	// Env is added to the environment of every step.
	Env map[string]string `json:"env,omitempty"`
	// Network lets the tests reach the network, and the services of the machine.
	Network bool `json:"network,omitempty"`
	// Services are started for each run of a test, on its own loopback.
	Services []Service `json:"services,omitempty"`
	// Commands take the place of the built-in tools, for the files that they match. The first match wins.
	Commands []Command `json:"commands,omitempty"`
}

// Service is a server that the tests need.
type Service struct {
	Start string `json:"start"`
	// Ready is tried until it succeeds, before the test starts.
	Ready string `json:"ready,omitempty"`
}

// Command runs the tests of a tool that is not built in.
type Command struct {
	// Paths holds patterns of test files. With none it matches every file.
	Paths []string `json:"paths,omitempty"`
	Build string   `json:"build,omitempty"`
	Test  string   `json:"test"`
	// Report is a pattern for the JUnit files that Test writes, where it does not write to $TESTPLAN_REPORT.
	Report string `json:"report,omitempty"`
}

// CommandFor returns the command that runs a file's tests, if there is one.
func (s Settings) CommandFor(file string) (Command, bool) {
	matches := func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
	}
	for _, command := range s.Commands {
		if len(command.Paths) == 0 || slices.ContainsFunc(command.Paths, matches) {
			return command, true
		}
	}
	return Command{}, false
}
