// Package tool knows the test tools: the commands that fetch, build and run one test, and how to read the report.
// It runs nothing, so that a machine and a workflow can run the same commands and be read by the same code.
package tool

import (
	"errors"
	"fmt"
	"time"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/proof"
)

// The variables that whoever runs a Recipe must set. Each is an absolute path outside the tree, for one side alone.
const (
	// CacheVar is a folder that lasts at least from the first step to the last. It may be kept for later runs.
	CacheVar = "TESTPLAN_CACHE"
	// ReportVar is the file in which the Test step leaves its report. It must not exist beforehand.
	ReportVar = "TESTPLAN_REPORT"
)

// ScratchDir is the folder under CacheVar that is of no use to a later run.
const ScratchDir = "scratch"

// Step is one part of a Recipe.
type Step string

// The steps, in their order. Only the first two need the network.
const (
	Fetch Step = "fetch"
	Setup Step = "setup"
	Build Step = "build"
	Test  Step = "test"
)

// Recipe runs one test on one side. Each script is for `sh -c` at the root of the tree, and may be empty.
// Tests that have the same script for a step before Test need it to run only once.
type Recipe struct {
	Test proof.Test `json:"test"`
	// Tool is the name of the tool, by which Read knows the report's format.
	Tool string `json:"tool"`
	// Programs must be installed.
	Programs []string `json:"programs,omitempty"`
	// Scripts holds each step's script.
	Scripts map[Step]string `json:"scripts"`
	// Command is what a person would type at the root of a checkout.
	Command string `json:"command"`
	// Timeout bounds the Test step. It leaves the tool time to report a hang by itself.
	Timeout time.Duration `json:"timeout"`
}

// Raw is what a step left behind.
type Raw struct {
	Step     Step
	ExitCode int
	TimedOut bool
	// Output is standard output and standard error together, and Report is the file at ReportVar.
	Output, Report []byte
	Took           time.Duration
}

// Files is the files of a commit, as a source.Tree has them.
type Files interface {
	Has(path string) bool
	Read(path string) (string, error)
}

// ErrNoProject means that no manifest of the test's tool lies at or above the test.
var ErrNoProject = errors.New("the file belongs to no project")

// For returns the recipe for one test of a request, given the files of the side's commit.
// Where it fails, Refusal turns the error into the test's run.
func For(commit Files, side proof.Side, test proof.Test, request proof.Request, with proof.Settings) (Recipe, error) {
	request = request.WithDefaults()
	j := job{Test: test, commit: commit, overlay: request.Overlay(side), race: request.Race, timeout: request.Timeout}
	recipe, err := j.recipe(with)
	if err != nil {
		return Recipe{}, err
	}
	recipe.Test = test
	recipe.Timeout += request.Timeout
	recipe.Scripts[Setup] = setupScript(with.Setup)
	recipe.Scripts[Test] = servicesScript(with.Services) + recipe.Scripts[Test]
	for step, script := range recipe.Scripts {
		if script != "" {
			recipe.Scripts[step] = prelude(with.Env) + script
		}
	}
	return recipe, nil
}

// recipe picks the tool. The Timeout that it returns is only the time to allow on top of the test's own.
func (j job) recipe(with proof.Settings) (Recipe, error) {
	if command, ok := with.CommandFor(j.Path); ok {
		return customRecipe(j, command), nil
	}
	if !j.has(j.Path) {
		return Recipe{}, fmt.Errorf("%w: %s is not in this commit", ErrNoProject, j.Path)
	}
	switch language.Of(j.Path) {
	case language.Go:
		return goRecipe(j)
	case language.Rust:
		return cargoRecipe(j)
	case language.Python:
		return pytestRecipe(j), nil
	case language.JavaScript, language.TypeScript:
		return scriptRecipe(j)
	}
	if jvmSource.MatchString(j.Path) {
		return jvmRecipe(j)
	}
	return Recipe{}, fmt.Errorf("no built-in tool runs %s; %s", j.Path, giveCommand)
}

const giveCommand = "give its command under run.commands in the config"

// Refusal is the run of a test for which there is no recipe.
func Refusal(err error) proof.Run {
	if errors.Is(err, ErrNoProject) {
		return proof.Run{Status: proof.Unbuilt, Message: err.Error()}
	}
	return proof.Run{Status: proof.Unready, Message: err.Error()}
}
