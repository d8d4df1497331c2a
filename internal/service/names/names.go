// Package names declares the names that testplan writes on GitHub and reads back from it. One
// package writes each and another recognizes it, so both take it from here. Installations hold
// these names in their branches, rules and check runs, so none may change.
package names

import (
	"fmt"
	"regexp"
	"strconv"
)

const (
	// Check is the name of the check run.
	Check = "testplan"
	// SideBranch holds the plans that cannot be committed to their pull requests.
	SideBranch = "testplan-plans"
	// SkipLabel waives the plan when someone with write access puts it on a pull request.
	SkipLabel = "testplan:skip"
	// ConfigPath is where a repository keeps its configuration.
	ConfigPath = ".github/testplan.yml"
	// LongConfigPath is its other spelling.
	LongConfigPath = ".github/testplan.yaml"
	// ProveWorkflow is where a repository keeps the workflow that runs tests for the App.
	ProveWorkflow = ".github/workflows/testplan-prove.yml"
	// Command starts a command in a comment.
	Command = "/testplan"
)

// The identifiers of the buttons on the check run.
const (
	CheckButton = "check"
	DraftButton = "draft"
)

// ExternalID is the external id of a pull request's check run. A run belongs to a commit, so only
// this id says which pull request it is for. With an empty state, it is the prefix of all of them.
func ExternalID(pull int, state string) string { return fmt.Sprintf("pr-%d:%s", pull, state) }

var externalID = regexp.MustCompile(`^pr-([1-9][0-9]{0,8})\b`)

// PullRequestOf returns the pull request that a check run's external id names, if it names one.
func PullRequestOf(id string) (pull int, ok bool) {
	match := externalID.FindStringSubmatch(id)
	if match == nil {
		return 0, false
	}
	pull, err := strconv.Atoi(match[1])
	return pull, err == nil
}

// SideSubject is the subject of the bot's commit to the side branch. The verb is Add, Update or Remove.
func SideSubject(verb string, pull int) string {
	return fmt.Sprintf("%s the test plan of pull request %d [skip ci]", verb, pull)
}

var sideSubject = regexp.MustCompile(`^(Add|Update|Remove) the test plan of pull request \d+ \[skip ci\]`)

// HasSideSubject reports whether a commit message starts with a SideSubject.
func HasSideSubject(message string) bool { return sideSubject.MatchString(message) }
