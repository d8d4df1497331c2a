// Package pastfixes finds the earlier fixes and reverts of the code that a change touches.
package pastfixes

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	godiff "github.com/sourcegraph/go-diff/diff"

	"github.com/testplan/testplan/internal/git"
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
	repairs = regexp.MustCompile(`(?i)\b(fix(e[sd]|ing)?|bug(fix)?|hotfix|revert(s|ed)?|regression|` +
		`race|deadlock|leak|corruption)\b`)
	chores = regexp.MustCompile(`(?i)\b(typos?|spelling|lint\w*|docs?|comments?|format(ting)?|fmt|style|warnings?|` +
		`flak[ye]\w*|tests?|build|compil\w+|ci|clippy|javadoc|checkstyle|imports?)\b`)
)

// Fixes returns the newest fixes among the last commits up to base that touched the paths, newest first.
// It reads nothing later than base.
func Fixes(ctx context.Context, repo *git.Repo, base string, paths []string) ([]Fix, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	paths = paths[:min(len(paths), maxPaths)]
	args := []string{
		"log", "-" + strconv.Itoa(maxCommits), "--no-follow", "--format=%H%x00%P%x00%s", "--end-of-options", base, "--",
	}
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

// readHunks fills in the hunks of the fixes, with one git process for all.
func readHunks(ctx context.Context, repo *git.Repo, fixes []Fix, paths []string) error {
	var commits strings.Builder
	for _, fix := range fixes {
		commits.WriteString(fix.Commit + "\n")
	}
	// Without context, a hunk's heading is the function that holds its first changed line.
	args := []string{
		"diff-tree", "--stdin", "-r", "--unified=0", "--format=%ncommit %H", "--no-show-signature",
		"--no-renames", "--no-ext-diff", "--no-textconv", "--no-prefix", "--",
	}
	cmd := repo.Command(ctx, append(args, paths...)...)
	cmd.Stdin = strings.NewReader(commits.String())
	out, err := git.Output(ctx, cmd)
	if err != nil {
		return fmt.Errorf("reading earlier fixes: %w", err)
	}
	// No line of content can be mistaken for a commit's, as each has a prefix.
	for section := range strings.SplitSeq(string(out), "\ncommit ") {
		commit, patch, _ := strings.Cut(section, "\n")
		if i := slices.IndexFunc(fixes, func(fix Fix) bool { return fix.Commit == commit }); i >= 0 {
			fixes[i].Hunks = hunksOf(patch)
		}
	}
	return nil
}

// hunksOf reads one commit's patch. History is only a hint, so a patch that does not parse has no hunks.
func hunksOf(patch string) []Hunk {
	files, _ := godiff.ParseMultiFileDiff([]byte(strings.TrimLeft(patch, "\n")))
	var hunks []Hunk
	for _, file := range files {
		for _, parsed := range file.Hunks {
			hunk := Hunk{Path: file.NewName, Heading: parsed.Section}
			for line := range strings.Lines(string(parsed.Body)) {
				if added, ok := strings.CutPrefix(line, "+"); ok {
					hunk.Added = append(hunk.Added, strings.TrimSpace(added))
				}
			}
			hunks = append(hunks, hunk)
		}
	}
	return hunks
}
