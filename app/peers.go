package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/planning/gate"
)

// peers is the other open pull requests on the same head commit, which share its one check.
type peers struct {
	numbers []int
	// stricter is the strictest of them, where that is stricter than this pull request.
	stricter report.PullVerdict
	// undecided is set while one of them has no verdict on this commit.
	undecided bool
}

func (c *check) readPeers(ctx context.Context) (peers, error) {
	records, err := c.store.Peers(ctx, c.rec.Head)
	if err != nil {
		return peers{}, err
	}
	found := peers{numbers: slices.Sorted(maps.Keys(records))}
	strictest := c.rec.Verdict.Conclusion
	for _, number := range found.numbers {
		rec, err := record.Decode(records[number])
		if err != nil {
			return peers{}, fmt.Errorf("pull request %d: %w", number, err)
		}
		if v := rec.Verdict; v.Head != c.rec.Head {
			found.undecided = true
		} else if gate.Stricter(v.Conclusion, strictest) {
			strictest = v.Conclusion
			found.stricter = report.PullVerdict{Number: number, Conclusion: v.Conclusion, Title: v.Title}
		}
	}
	return found, nil
}

// errPeerUndecided holds back a pass that would also open the gate for a pull request which has
// not been judged. That one wakes its peers when it concludes or moves on.
var errPeerUndecided = errors.New("another pull request on this commit has no verdict yet")

// showAmongPeers shows the strictest verdict on the commit. Each pull request saves its own before
// it reads the others', and reads them again after posting, so the last to post has seen them all.
func (c *check) showAmongPeers(ctx context.Context, own github.CheckReport) (github.CheckRun, error) {
	others, err := c.readPeers(ctx)
	if err != nil {
		return github.CheckRun{}, err
	}
	for {
		if others.undecided && own.Conclusion != github.Failure {
			return github.CheckRun{}, errPeerUndecided
		}
		if len(others.numbers) > 0 {
			c.runs.forget(own.HeadSHA)
		}
		content := own
		content.ExternalID = c.verdictID()
		if other := others.stricter; other.Number != 0 {
			content = report.WithStricter(content, other)
			content.ExternalID += ":" + record.Digest(fmt.Sprint(other))
		}
		run, err := c.runs.show(ctx, content, func(newest github.CheckRun) bool {
			fromPeer := slices.ContainsFunc(others.numbers, func(number int) bool { return isFor(number, newest) })
			return newest.ExternalID == content.ExternalID || fromPeer && c.rec.Verdict.Posted
		})
		if err != nil {
			return run, err
		}
		before := others.stricter
		others, err = c.readPeers(ctx)
		if err != nil || others.stricter == before {
			return run, err
		}
	}
}

func (c *check) wakePeers(ctx context.Context, commit string) error {
	records, err := c.store.Peers(ctx, commit)
	if err != nil {
		return err
	}
	for number := range records {
		if err := c.store.Wake(ctx, number); err != nil {
			return err
		}
	}
	return nil
}
