package gate

import (
	"path"
	"regexp"
	"strconv"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/plan"
)

var numberedName = regexp.MustCompile(`^[^/\\]*-([1-9]\d{0,8})\.md$`)

// PullNumberOf returns the pull request that the bot would have written a file for, or 0.
func PullNumberOf(file string) int {
	dir, name := path.Split(file)
	match := numberedName.FindStringSubmatch(name)
	if dir != plan.Dir+"/" || match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}

// IsForAnotherChange reports whether a plan that a change carries cannot speak for it, however well
// its words fit. merged says that the base branch has the file, or had it at the merge base. An edit
// to a plan's state comment leaves it to the self-check, like a plan that the author wrote.
func IsForAnotherChange(file string, p *plan.Plan, merged bool, c *change.Change) bool {
	anothers := merged || p.Origin.Drafter != "" && PullNumberOf(file) != 0
	return p.Mode == plan.ProjectWide || anothers && !c.HasFingerprint(p.Origin.Fingerprint)
}
