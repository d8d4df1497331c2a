package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/testplan/testplan/app/internal/gate"
	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/service/github"
)

// peers is the other open pull requests on the same head commit, which share its one check.
type peers struct {
	numbers []int
	// stricter is the strictest of them, where that is stricter than this pull request.
	stricter report.Member
	// undecided is set while one of them has no verdict on this commit.
	undecided bool
}

func (p *pass) readPeers(ctx context.Context) (peers, error) {
	records, err := p.Store.Peers(ctx, p.rec.Head)
	if err != nil {
		return peers{}, err
	}
	found := peers{numbers: slices.Sorted(maps.Keys(records))}
	strictest := p.rec.Verdict.Conclusion
	for _, number := range found.numbers {
		rec, err := record.Decode(records[number])
		if err != nil {
			return peers{}, fmt.Errorf("pull request %d: %w", number, err)
		}
		if v := rec.Verdict; v.Head != p.rec.Head {
			found.undecided = true
		} else if gate.Stricter(v.Conclusion, strictest) {
			strictest, found.stricter = v.Conclusion, report.Member{Number: number, Conclusion: v.Conclusion, Title: v.Title}
		}
	}
	return found, nil
}

// errPeerUndecided holds back a pass that would also open the gate for a pull request which has
// not been judged. That one wakes its peers when it concludes or moves on.
var errPeerUndecided = errors.New("another pull request on this commit has no verdict yet")

// showAmongPeers shows the strictest verdict on the commit. Each pull request saves its own before
// it reads the others', and reads them again after posting, so the last to post has seen them all.
func (p *pass) showAmongPeers(ctx context.Context, own github.CheckReport) (github.CheckRun, error) {
	others, err := p.readPeers(ctx)
	if err != nil {
		return github.CheckRun{}, err
	}
	for {
		if others.undecided && own.Conclusion != github.Failure {
			return github.CheckRun{}, errPeerUndecided
		}
		if len(others.numbers) > 0 {
			delete(p.runs, own.HeadSHA)
		}
		check := own
		check.ExternalID = externalID(p.Number, p.rec.Verdict.Digest)
		if other := others.stricter; other.Number != 0 {
			check = report.Outranked(check, other)
			check.ExternalID += ":" + record.Digest(fmt.Sprint(other))
		}
		run, err := p.show(ctx, check, func(newest github.CheckRun) bool {
			fromPeer := slices.ContainsFunc(others.numbers, func(number int) bool { return isFor(number, newest) })
			return newest.ExternalID == check.ExternalID || fromPeer && p.rec.Verdict.Posted
		})
		if err != nil {
			return run, err
		}
		before := others.stricter
		if others, err = p.readPeers(ctx); err != nil || others.stricter == before {
			return run, err
		}
	}
}

func (p *pass) wakePeers(ctx context.Context, commit string) error {
	records, err := p.Store.Peers(ctx, commit)
	if err != nil {
		return err
	}
	for number := range records {
		if err := p.Store.Wake(ctx, number); err != nil {
			return err
		}
	}
	return nil
}
