package service

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testplan/testplan/app"
	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/service/names"
	"github.com/testplan/testplan/internal/service/store"
	"github.com/testplan/testplan/webhook"
)

const (
	queueBranches = "gh-readonly-queue/"
	// commentOverlap is read twice, as a comment can reach the list after a later one.
	commentOverlap = time.Minute
	// settleTime is how long a pull request's time, which is in whole seconds, may hide a second change.
	settleTime = 2 * time.Second
)

// repositorySweep reads one repository for what no delivery has told. Its requests are the same from
// one sweep to the next while nothing changes, so GitHub charges only the first with each token.
type repositorySweep struct {
	store.Snapshot
	repo   *github.Repo
	fetch  app.Fetch
	before store.Repository
}

// sweepRepository keeps what it has learned when a part fails, so that one missing permission
// does not blind the rest.
func (s *Service) sweepRepository(ctx context.Context, lease *store.Lease, repo *github.Repo) error {
	r := &repositorySweep{repo: repo, fetch: s.fetcher(lease, repo), before: lease.Repo}
	r.Marks, r.ActiveAt = lease.Repo.Marks, repo.PushedAt
	if err := r.readPullRequests(ctx, s.options.Now()); err != nil {
		return err
	}
	var err error
	if len(r.PullRequests) > 0 {
		err = errors.Join(r.readComments(ctx), r.readMergeQueue(ctx), r.readConfig(ctx), r.readSideBranch(ctx))
	}
	return errors.Join(err, lease.Reconcile(ctx, r.Snapshot))
}

func (r *repositorySweep) readPullRequests(ctx context.Context, now time.Time) error {
	pulls, err := r.repo.OpenPullRequests(ctx)
	for _, pull := range pulls {
		open := store.OpenPullRequest{
			Number: pull.Number, Head: pull.Head.SHA, Base: pull.Base.Ref, OpenedAt: pull.CreatedAt,
			Digest: pull.Digest(), UpdatedAt: pull.UpdatedAt,
		}
		if pull.UpdatedAt.After(r.ActiveAt) {
			r.ActiveAt = pull.UpdatedAt
		}
		if now.Sub(pull.UpdatedAt).Abs() > settleTime {
			state := fmt.Append(nil, pull.UpdatedAt.Unix(), pull.Head.SHA, pull.Base.Ref, pull.Draft, pull.Labels)
			sum := sha256.Sum256(append(state, pull.Trunk...))
			open.Version = fmt.Sprintf("%x", sum[:12])
		}
		r.PullRequests = append(r.PullRequests, open)
	}
	return err
}

func (r *repositorySweep) readComments(ctx context.Context) error {
	since := r.Marks.CommentsRead.Add(-commentOverlap)
	if since.Before(r.before.ServedSince) {
		since = r.before.ServedSince
	}
	comments, err := r.repo.CommentsSince(ctx, since)
	r.Commands = map[int][]webhook.Command{}
	for _, comment := range comments {
		if comment.UpdatedAt.After(r.Marks.CommentsRead) {
			r.Marks.CommentsRead = comment.UpdatedAt
		}
		// Anyone with write access can edit a comment, so an edited one does not speak for its author.
		if !comment.OnPullRequest() || comment.User.IsBot() || comment.UpdatedAt.After(comment.CreatedAt) {
			continue
		}
		command := webhook.CommentCommand(comment.ID, comment.User.Login, comment.Body, comment.CreatedAt)
		if command != nil {
			r.Commands[comment.Number()] = append(r.Commands[comment.Number()], *command)
		}
	}
	return err
}

func (r *repositorySweep) readMergeQueue(ctx context.Context) error {
	refs, err := r.repo.Branches(ctx, queueBranches)
	for _, ref := range refs {
		r.MergeGroups = append(r.MergeGroups, store.MergeGroup{Head: ref.SHA, Ref: "refs/heads/" + ref.Branch})
	}
	return err
}

// readConfig asks for the file only when its branch has moved, as the usual answer, 404, is never free.
func (r *repositorySweep) readConfig(ctx context.Context) error {
	tip, err := r.repo.BranchTip(ctx, r.repo.DefaultBranch)
	if err != nil || tip == r.Marks.DefaultBranchTip {
		return err
	}
	var version string
	for _, path := range config.Paths() {
		file, err := r.repo.File(ctx, tip, path)
		if errors.Is(err, github.ErrNotFile) {
			file.ID = "invalid"
		} else if err != nil && !errors.Is(err, github.ErrNotFound) {
			return err
		}
		version += file.ID
	}
	r.Marks.DefaultBranchTip, r.Marks.ConfigVersion = tip, version
	return nil
}

func (r *repositorySweep) readSideBranch(ctx context.Context) error {
	refs, err := r.repo.Branches(ctx, names.SideBranch)
	var tip string
	if at := slices.IndexFunc(refs, func(ref github.Ref) bool { return ref.Branch == names.SideBranch }); at >= 0 {
		tip = refs[at].SHA
	}
	if err != nil || tip == r.Marks.SideBranchTip {
		return err
	}
	if tip == "" {
		for _, pull := range r.PullRequests {
			r.PlansChanged = append(r.PlansChanged, pull.Number)
		}
	} else {
		r.PlansChanged, err = r.changedPlans(ctx, r.Marks.SideBranchTip, tip)
		if err != nil {
			return err
		}
	}
	r.Marks.SideBranchTip = tip
	return nil
}

var planNumber = regexp.MustCompile(`-(\d{1,9})\.md\x00`)

// changedPlans returns the pull requests whose plans someone else has changed between two commits of
// the side branch. Where the earlier commit is gone, those are all that have a plan there.
func (r *repositorySweep) changedPlans(ctx context.Context, before, after string) (numbers []int, err error) {
	repo, _, release, err := r.fetch(ctx, []string{"refs/heads/" + names.SideBranch}, after)
	if err != nil {
		return nil, err
	}
	defer release()
	span := after
	if before != "" {
		span = before + "..." + after
	}
	log, err := repo.Run(ctx, "log", "-z", "-m", "--name-only", "--no-renames", "--left-right",
		"--format=%x01%m%an%x02%s", "--end-of-options", span, "--")
	paths := bytes.Join(slices.DeleteFunc(bytes.Split(log, []byte{1}), isOwnSideCommit), nil)
	if err != nil {
		paths, err = repo.Run(ctx, "ls-tree", "-r", "-z", "--name-only", "--end-of-options", after)
	}
	for _, match := range planNumber.FindAllSubmatch(paths, -1) {
		number, _ := strconv.Atoi(string(match[1]))
		numbers = append(numbers, number)
	}
	return numbers, err
}

// isOwnSideCommit knows, in changedPlans' log, a commit that a pass added and so has taken into account.
// One that a force-push has dropped is marked "<".
func isOwnSideCommit(entry []byte) bool {
	header, _, _ := strings.Cut(string(entry), "\x00")
	author, subject, _ := strings.Cut(header, "\x02")
	return strings.HasPrefix(author, ">") && strings.HasSuffix(author, "[bot]") && names.HasSideSubject(subject)
}
