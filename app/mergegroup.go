package app

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testplan/testplan/app/internal/record"
	"github.com/testplan/testplan/app/internal/report"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/internal/service/names"
)

// ReconcileMergeGroup gives a merge queue's commit the verdicts of its pull requests at their own
// heads. It reads no code and asks no model. Calling it again corrects the check if a verdict has changed.
func ReconcileMergeGroup(ctx context.Context, group MergeGroup) error {
	members, err := group.members(ctx)
	if err != nil {
		// The queue would throw the pull request out at once for a failure, but waits for a retry.
		return err
	}
	check := report.MergeGroup(members)
	check.HeadSHA = group.HeadSHA
	check.ExternalID = "mq:" + record.Digest(fmt.Sprint(check))
	runs, err := group.GitHub.CheckRuns(ctx, group.HeadSHA, names.Check)
	if err != nil || len(runs) > 0 && runs[0].ExternalID == check.ExternalID {
		return err
	}
	return errorOf(group.GitHub.CreateCheckRun(ctx, check))
}

// queueBranch is gh-readonly-queue/<base>/pr-<number>-<the commit that the entry was built on>.
var queueBranch = regexp.MustCompile(`^(gh-readonly-queue/.+/)pr-(\d{1,9})-([0-9a-f]+)$`)

// numbers lists the group's pull requests in the queue's order: its own, and those ahead of
// it, whose commits it holds.
func (g MergeGroup) numbers(ctx context.Context) ([]int, error) {
	entry := queueBranch.FindStringSubmatch(strings.TrimPrefix(g.HeadRef, "refs/heads/"))
	if entry == nil {
		return looseNumbers(g.HeadRef), nil
	}
	queue, err := g.GitHub.Branches(ctx, entry[1])
	var numbers []int
	for entry != nil {
		number, _ := strconv.Atoi(entry[2])
		if slices.Contains(numbers, number) {
			break
		}
		numbers = slices.Insert(numbers, 0, number)
		ahead := slices.IndexFunc(queue, func(ref github.Ref) bool { return ref.SHA == entry[3] })
		if ahead < 0 {
			break
		}
		entry = queueBranch.FindStringSubmatch(queue[ahead].Branch)
	}
	return numbers, err
}

var looseNumber = regexp.MustCompile(`.*\bpr-(\d{1,9})\b`)

// looseNumbers serves should GitHub come to name its queue's branches in another way.
func looseNumbers(ref string) []int {
	match := looseNumber.FindStringSubmatch(ref)
	if match == nil {
		return nil
	}
	number, _ := strconv.Atoi(match[1])
	return []int{number}
}

func (g MergeGroup) members(ctx context.Context) ([]report.PullVerdict, error) {
	numbers, err := g.numbers(ctx)
	if err != nil {
		return nil, err
	}
	var members []report.PullVerdict
	for _, number := range numbers {
		member, err := g.member(ctx, number)
		if err != nil {
			return nil, fmt.Errorf("pull request %d: %w", number, err)
		}
		members = append(members, member)
	}
	return members, nil
}

var errNoVerdict = errors.New("its head has no verdict yet")

// member takes a verdict from the record or, where that was lost, from the head's own check.
func (g MergeGroup) member(ctx context.Context, number int) (report.PullVerdict, error) {
	pr, err := g.GitHub.PullRequest(ctx, number)
	if err != nil {
		return report.PullVerdict{}, err
	}
	data, err := g.Record(ctx, number)
	if err != nil {
		return report.PullVerdict{}, err
	}
	rec, err := record.Decode(data)
	if err != nil {
		return report.PullVerdict{}, err
	}
	v := rec.Verdict
	if v.Head == pr.Head.SHA && v.Conditions.Base == pr.Base.Ref && v.Conditions.Target() == pr.Target() {
		return report.PullVerdict{Number: number, Conclusion: v.Conclusion, Title: v.Title}, nil
	}
	runs, err := g.GitHub.CheckRuns(ctx, pr.Head.SHA, names.Check)
	if err != nil {
		return report.PullVerdict{}, err
	}
	if len(data) == 0 && len(runs) > 0 {
		if run := runs[0]; isFor(number, run) && run.Completed() && run.Conclusion != github.Cancelled {
			conclusion := gate.Conclusion(run.Conclusion)
			return report.PullVerdict{Number: number, Conclusion: conclusion, Title: run.Output.Title}, nil
		}
	}
	return report.PullVerdict{}, errors.Join(errNoVerdict, g.Wake(ctx, number))
}
