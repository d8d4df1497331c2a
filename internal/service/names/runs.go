package names

import (
	"crypto/rand"
	"regexp"
	"strconv"
)

// NewNonce returns a name for one run of the ProveWorkflow for a pull request.
func NewNonce(number int) string { return strconv.Itoa(number) + "-" + rand.Text() }

// RunTitle is the title that the workflow gives its run.
func RunTitle(nonce string) string { return "testplan " + nonce }

var runTitle = regexp.MustCompile(`^` + RunTitle(`([1-9]\d{0,8})-[A-Z2-7]+$`))

// PullRequestOfRun reads the pull request's number from a run's title. Nothing else in a workflow_run
// event says what the run is for.
func PullRequestOfRun(title string) (number int, ok bool) {
	match := runTitle.FindStringSubmatch(title)
	if match == nil {
		return 0, false
	}
	number, err := strconv.Atoi(match[1])
	return number, err == nil
}
