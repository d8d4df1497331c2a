package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/testplan/testplan/app"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/service/github"
	"github.com/testplan/testplan/internal/service/store"
	"github.com/testplan/testplan/webhook"
)

const (
	sideBranch    = "testplan-plans"
	queueBranches = "gh-readonly-queue/"
	// commentOverlap is read twice, as a comment can reach the list after a later one.
	commentOverlap = time.Minute
	// settleTime is how long a pull request's time, which is in whole seconds, may hide a second change.
	settleTime = 2 * time.Second
)

// surveyor reads one repository for what no delivery has told. Its requests are the same from one
// sweep to the next while nothing changes, so GitHub answers 304 and charges nothing.
type surveyor struct {
	store.Survey
	repo   *github.Repo
	fetch  app.Fetch
	before store.Repository
}

// sweepRepository keeps what it has learned when a part fails, so that one missing permission
// does not blind the rest.
func (s *Service) sweepRepository(ctx context.Context, lease *store.Lease, repo *github.Repo) error {
	v := &surveyor{Survey: store.Survey{Marks: lease.Repo.Marks}, repo: repo, fetch: s.fetcher(lease, repo), before: lease.Repo}
	if err := v.readPullRequests(ctx); err != nil {
		return err
	}
	var err error
	if len(v.PullRequests) > 0 {
		err = errors.Join(v.readComments(ctx), v.readMergeQueue(ctx), v.readConfig(ctx), v.readSideBranch(ctx))
	}
	return errors.Join(err, lease.Reconcile(ctx, v.Survey))
}

func (v *surveyor) readPullRequests(ctx context.Context) error {
	now := time.Now()
	pulls, err := v.repo.OpenPullRequests(ctx)
	for _, pull := range pulls {
		open := store.OpenPullRequest{Number: pull.Number, Head: pull.Head.SHA, Base: pull.Base.Ref, OpenedAt: pull.CreatedAt}
		if now.Sub(pull.UpdatedAt).Abs() > settleTime {
			sum := sha256.Sum256(fmt.Append(nil, pull.UpdatedAt.Unix(), pull.Head.SHA, pull.Base.Ref, pull.Draft, pull.Labels))
			open.Version = fmt.Sprintf("%x", sum[:12])
		}
		v.PullRequests = append(v.PullRequests, open)
	}
	return err
}

func (v *surveyor) readComments(ctx context.Context) error {
	since := slices.MaxFunc([]time.Time{v.before.ServedSince, v.Marks.CommentsRead.Add(-commentOverlap)}, time.Time.Compare)
	comments, err := v.repo.CommentsSince(ctx, since)
	v.Commands = map[int][]webhook.Command{}
	for _, comment := range comments {
		if comment.UpdatedAt.After(v.Marks.CommentsRead) {
			v.Marks.CommentsRead = comment.UpdatedAt
		}
		// Anyone with write access can edit a comment, so an edited one does not speak for its author.
		if !comment.OnPullRequest() || comment.User.IsBot() || comment.UpdatedAt.After(comment.CreatedAt) {
			continue
		}
		if command := webhook.CommentCommand(comment.ID, comment.User.Login, comment.Body, comment.CreatedAt); command != nil {
			v.Commands[comment.Number()] = append(v.Commands[comment.Number()], *command)
		}
	}
	return err
}

func (v *surveyor) readMergeQueue(ctx context.Context) error {
	refs, err := v.repo.Branches(ctx, queueBranches)
	for _, ref := range refs {
		v.MergeGroups = append(v.MergeGroups, store.MergeGroup{Head: ref.SHA, Ref: "refs/heads/" + ref.Branch})
	}
	return err
}

// readConfig asks for the file only when its branch has moved, as the usual answer, 404, is never free.
func (v *surveyor) readConfig(ctx context.Context) error {
	tip, err := v.repo.BranchTip(ctx, v.repo.DefaultBranch)
	if err != nil || tip == v.Marks.DefaultBranchTip {
		return err
	}
	file, err := v.repo.File(ctx, tip, config.Path)
	if errors.Is(err, github.ErrNotFile) {
		file.ID = "invalid"
	} else if err != nil && !errors.Is(err, github.ErrNotFound) {
		return err
	}
	v.Marks.DefaultBranchTip, v.Marks.ConfigVersion = tip, file.ID
	return nil
}

func (v *surveyor) readSideBranch(ctx context.Context) error {
	refs, err := v.repo.Branches(ctx, sideBranch)
	var tip string
	if at := slices.IndexFunc(refs, func(ref github.Ref) bool { return ref.Branch == sideBranch }); at >= 0 {
		tip = refs[at].SHA
	}
	if err != nil || tip == v.Marks.SideBranchTip {
		return err
	}
	if tip == "" {
		for _, pull := range v.PullRequests {
			v.PlansChanged = append(v.PlansChanged, pull.Number)
		}
	} else if v.PlansChanged, err = v.changedPlans(ctx, v.Marks.SideBranchTip, tip); err != nil {
		return err
	}
	v.Marks.SideBranchTip = tip
	return nil
}

var planNumber = regexp.MustCompile(`-(\d{1,9})\.md\x00`)

// changedPlans returns the pull requests whose plans differ between two commits of the side branch.
// Without the earlier commit, those are all that have a plan there.
func (v *surveyor) changedPlans(ctx context.Context, before, after string) (numbers []int, err error) {
	repo, _, release, err := v.fetch(ctx, []string{"refs/heads/" + sideBranch}, after)
	if err != nil {
		return nil, err
	}
	defer release()
	paths, err := repo.Run(ctx, "diff-tree", "-r", "-z", "--name-only", "--end-of-options", before, after)
	if err != nil {
		paths, err = repo.Run(ctx, "ls-tree", "-r", "-z", "--name-only", "--end-of-options", after)
	}
	for _, match := range planNumber.FindAllSubmatch(paths, -1) {
		number, _ := strconv.Atoi(string(match[1]))
		numbers = append(numbers, number)
	}
	return numbers, err
}
