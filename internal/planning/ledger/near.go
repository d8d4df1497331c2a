package ledger

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/words"
	"github.com/testplan/testplan/internal/git"
)

// These keep the cost of Near from growing with the number of merged plans.
const (
	newestPlans   = 100
	recentCommits = 50
	nearestPlans  = 5
)

// Near adds up the merged plans that are about the code which a change touches, the newest first. It reads
// the base, so a change cannot vouch for itself, and it does not tell a removed test from a missing one.
//
// It considers the newest plans, and older ones that were merged with a change to the same files.
func Near(ctx context.Context, c *change.Change) (*Ledger, error) {
	candidates, err := candidatePlans(ctx, c)
	if err != nil {
		return nil, err
	}
	found := 0
	return read(ctx, c.Repo, c.Base, candidates, func(text string) bool {
		if found == nearestPlans || !isAbout(text, c.Scope) {
			return false
		}
		found++
		return true
	})
}

func candidatePlans(ctx context.Context, c *change.Change) ([]git.Entry, error) {
	files := planFiles(c.Base)
	ages := make(map[string]int, len(files))
	for _, file := range files {
		ages[file.Path] = ageOf(file.Path)
	}
	slices.SortStableFunc(files, func(a, b git.Entry) int { return cmp.Compare(ages[a.Path], ages[b.Path]) })
	if len(files) <= newestPlans {
		return files, nil
	}
	history, err := commitsThatTouch(ctx, c.Repo, c.Range.Base, riskyFiles(c.Scope),
		"--full-diff", "--max-count="+strconv.Itoa(recentCommits))
	if err != nil {
		return nil, err
	}
	mergedWith := map[string]bool{}
	for _, commit := range history {
		for _, file := range commit.files {
			mergedWith[file] = true
		}
	}
	older := slices.DeleteFunc(files[newestPlans:], func(file git.Entry) bool { return !mergedWith[file.Path] })
	return files[:newestPlans+min(len(older), recentCommits)], nil
}

var pullRequestNumber = regexp.MustCompile(`-(\d{1,9})\.md$`)

// ageOf orders plans by the pull request's number that ends the name. One with no number counts as the oldest.
func ageOf(file string) int {
	match := pullRequestNumber.FindStringSubmatch(file)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1]) // the pattern allows only digits
	return -number
}

func riskyFiles(scope *diffscope.Scope) []string {
	var paths []string
	for _, file := range scope.Files {
		if file.Harmless == "" {
			paths = append(paths, cmp.Or(file.OldPath, file.Path))
		}
	}
	return paths
}

// isAbout reports whether a plan names a changed file and, since a file can be huge, a symbol that
// changes in it. A file in which no old symbol changes needs only to be named.
func isAbout(text string, scope *diffscope.Scope) bool {
	return slices.ContainsFunc(scope.Files, func(file diffscope.File) bool {
		if file.Harmless != "" || !words.Mentions(text, cmp.Or(file.OldPath, file.Path)) {
			return false
		}
		changesSymbol := false
		for _, symbol := range scope.Symbols {
			if symbol.Path != file.Path || symbol.Status == "added" {
				continue
			}
			if words.Mentions(text, symbol.Name) {
				return true
			}
			changesSymbol = true
		}
		return !changesSymbol
	})
}
