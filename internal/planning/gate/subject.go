package gate

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/testplan/testplan/internal/git"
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

// Carried is a plan that a change adds or edits, other than the bot's own for it.
type Carried struct {
	Path string
	Plan *plan.Plan
	// Merged holds the versions of that file which the base branch has, or had at the merge base.
	Merged []*plan.Plan
}

// IsForAnotherChange reports whether the plan cannot speak for the change with that fingerprint,
// however well its words fit. An edit to its state comment leaves it to the self-check, like a plan
// that the author wrote.
func (c Carried) IsForAnotherChange(fingerprint string) bool {
	origin := c.Plan.Origin
	switch {
	case c.Plan.Mode == plan.ProjectWide:
		return true
	case origin.Fingerprint == fingerprint:
		return false
	case origin.Drafter != "" && (PullNumberOf(c.Path) != 0 || len(c.Merged) > 0):
		return true
	default:
		return slices.ContainsFunc(c.Merged, func(merged *plan.Plan) bool { return merged.Digest() == c.Plan.Digest() })
	}
}

// MergedVersions returns the plan that each of some commits has at a path, where it has one.
func MergedVersions(ctx context.Context, repo *git.Repo, file string, commits ...string) ([]*plan.Plan, error) {
	var versions []*plan.Plan
	for _, commit := range slices.Compact(commits) {
		text, err := repo.ReadFile(ctx, commit, file, plan.MaxSize)
		if err != nil && !isUnreadable(err) {
			return nil, err
		}
		if parsed, err := plan.Parse(text); err == nil {
			versions = append(versions, parsed)
		}
	}
	return versions, nil
}
