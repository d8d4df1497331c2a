// Package history finds the earlier fixes and reverts of the code that a change touches.
package history

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/testplan/testplan/internal/code/git"
)

const (
	maxCommits = 300
	maxPaths   = 50
	maxFixes   = 25
)

// Fix is a commit that calls itself a fix or a revert.
type Fix struct {
	Commit  string
	Subject string
	Hunks   []Hunk
}

// Hunk is one edit made by a fix.
type Hunk struct {
	Path string
	// Heading is the nearest earlier line that git takes for the start of a function.
	Heading string
	// Added holds the added lines, trimmed.
	Added []string
}

var (
	repairs = regexp.MustCompile(`(?i)\b(fix(e[sd]|ing)?|bug(fix)?|hotfix|revert(s|ed)?|regression|race|deadlock|leak|corruption)\b`)
	chores  = regexp.MustCompile(`(?i)\b(typos?|spelling|lint\w*|docs?|comments?|format(ting)?|fmt|style|warnings?|` +
		`flak[ye]\w*|tests?|build|compil\w+|ci|clippy|javadoc|checkstyle|imports?)\b`)
)

// Fixes returns the newest fixes among the last commits up to base that touched the paths, newest first.
// It reads nothing later than base.
func Fixes(ctx context.Context, repo *git.Repo, base string, paths []string) ([]Fix, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	paths = paths[:min(len(paths), maxPaths)]
	args := []string{"log", "-" + strconv.Itoa(maxCommits), "--no-follow", "--format=%H%x00%P%x00%s", "--end-of-options", base, "--"}
	out, err := repo.Run(ctx, append(args, paths...)...)
	if err != nil {
		return nil, fmt.Errorf("reading history: %w", err)
	}
	var fixes []Fix
	for line := range strings.Lines(string(out)) {
		fields := strings.SplitN(strings.TrimSpace(line), "\x00", 3)
		if len(fields) == 3 && len(strings.Fields(fields[1])) == 1 && isFix(fields[2]) && len(fixes) < maxFixes {
			fixes = append(fixes, Fix{Commit: fields[0], Subject: fields[2]})
		}
	}
	if len(fixes) == 0 {
		return nil, nil
	}
	return fixes, readHunks(ctx, repo, fixes, paths)
}

func isFix(subject string) bool {
	return repairs.MatchString(subject) && !chores.MatchString(subject)
}

func readHunks(ctx context.Context, repo *git.Repo, fixes []Fix, paths []string) error {
	byCommit := map[string]*Fix{}
	var commits strings.Builder
	for i := range fixes {
		byCommit[fixes[i].Commit] = &fixes[i]
		commits.WriteString(fixes[i].Commit + "\n")
	}
	args := []string{"diff-tree", "--stdin", "-r", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv",
		"--no-prefix", "--output-indicator-new=>", "--output-indicator-old=<", "--"}
	cmd := repo.Command(ctx, append(args, paths...)...)
	cmd.Stdin = strings.NewReader(commits.String())
	out, err := git.Output(ctx, cmd)
	if err != nil {
		return fmt.Errorf("reading earlier fixes: %w", err)
	}
	fix, path := &Fix{}, ""
	for line := range strings.SplitSeq(string(out), "\n") {
		switch {
		case byCommit[line] != nil:
			fix = byCommit[line]
		case strings.HasPrefix(line, "+++ "):
			path = strings.TrimSuffix(line[len("+++ "):], "\t")
			if unquoted, err := strconv.Unquote(path); err == nil {
				path = unquoted
			}
		case strings.HasPrefix(line, "@@ "):
			_, heading, _ := strings.Cut(line[len("@@ "):], "@@")
			fix.Hunks = append(fix.Hunks, Hunk{Path: path, Heading: strings.TrimSpace(heading)})
		case strings.HasPrefix(line, ">") && len(fix.Hunks) > 0:
			hunk := &fix.Hunks[len(fix.Hunks)-1]
			hunk.Added = append(hunk.Added, strings.TrimSpace(line[1:]))
		}
	}
	return nil
}
