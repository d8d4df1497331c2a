package backtest

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/testplan/testplan/internal/git"
)

// commit is one commit on a branch's first-parent line.
type commit struct {
	id, author, subject string
	parents             []string
	authored, landed    time.Time
}

var (
	pullNumber   = regexp.MustCompile(`\(#\d+\)`)
	mergeSubject = regexp.MustCompile(`^Merge (pull request|branch) `)
)

// mergedChanges lists up to last changes, newest first. A merge or a squashed commit is one change,
// and so is a series that was rebased onto the branch in one go.
func mergedChanges(ctx context.Context, repo *git.Repo, tip string, last int) ([]Change, error) {
	const page = 500
	var changes []Change
	var newer commit
	for from := tip; from != ""; {
		commits, err := firstParents(ctx, repo, from, page)
		if err != nil {
			return nil, err
		}
		from = ""
		for _, c := range commits {
			switch {
			case len(c.parents) == 0: // the first commit, or the edge of a shallow clone, has nothing to compare with
				return changes, nil
			case len(changes) > 0 && landedTogether(c, newer):
				series := &changes[len(changes)-1]
				series.Base, series.Title = c.parents[0], c.subject
				series.Commits++
			case len(changes) == last:
				return changes, nil
			default:
				changes = append(changes, Change{
					Base: c.parents[0], Head: c.id, Title: c.subject, Landed: c.landed, Commits: 1,
				})
			}
			newer, from = c, c.parents[0]
		}
	}
	return changes, nil
}

// landedTogether tells a rebased series: one author's commits, written earlier and all committed at once.
func landedTogether(older, newer commit) bool {
	const instant = 2 * time.Second
	rebased := func(c commit) bool {
		return len(c.parents) == 1 && c.landed.Sub(c.authored) > instant && !pullNumber.MatchString(c.subject)
	}
	atOnce := newer.landed.Sub(older.landed).Abs() <= instant
	return rebased(older) && rebased(newer) && older.author == newer.author && atOnce
}

func firstParents(ctx context.Context, repo *git.Repo, from string, most int) ([]commit, error) {
	out, err := repo.Run(ctx, "log", "-z", "--first-parent", "--no-show-signature", "--max-count="+strconv.Itoa(most),
		"--format=%H%n%P%n%ae%n%at%n%ct%n%s%n%b", from, "--")
	if err != nil {
		return nil, err
	}
	var commits []commit
	for record := range strings.SplitSeq(string(out), "\x00") {
		fields := strings.SplitN(record, "\n", 8)
		if len(fields) < 7 {
			continue
		}
		c := commit{
			id: fields[0], parents: strings.Fields(fields[1]), author: fields[2],
			authored: unix(fields[3]), landed: unix(fields[4]), subject: fields[5],
		}
		// GitHub puts the pull request's title in the body of its merge commit.
		if mergeSubject.MatchString(c.subject) && fields[6] != "" {
			c.subject = fields[6]
		}
		commits = append(commits, c)
	}
	return commits, nil
}

func unix(seconds string) time.Time {
	n, _ := strconv.ParseInt(seconds, 10, 64) // a commit with no date counts as from 1970
	return time.Unix(n, 0).UTC()
}
