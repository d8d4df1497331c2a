package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/service/store"
)

// sweepApp learns which installations there are, and deletes the data of those that are gone.
// One that fails does not hold up the rest.
func (s *Service) sweepApp(ctx context.Context) error {
	listedAt := s.options.Now()
	listed, err := s.github.Installations(ctx)
	if err != nil {
		return err
	}
	known, err := s.store.Installations(ctx)
	if err != nil {
		return err
	}
	var failures error
	for _, id := range known {
		if slices.ContainsFunc(listed, func(i github.Installation) bool { return i.ID == id }) {
			continue
		}
		// A list that changes between its pages can miss an entry, so only a 404 deletes data.
		missed, err := s.github.Installation(ctx, id)
		if errors.Is(err, github.ErrNotFound) {
			s.log.Info("installation removed; deleting its data", "installation", id)
			err = s.store.DeleteInstallation(ctx, id, listedAt)
		} else if err == nil {
			listed = append(listed, missed)
		}
		failures = errors.Join(failures, err)
	}
	for _, installation := range listed {
		failures = errors.Join(failures, s.store.SetInstallation(ctx, store.Installation{
			ID: installation.ID, CreatedAt: installation.CreatedAt,
			Suspended: installation.Suspended() || !s.settings.Serves(installation.Account.Login),
		}))
	}
	if failures == nil {
		s.metrics.lastSweep.SetToCurrentTime()
	}
	return errors.Join(failures, s.forgetRemoved(ctx))
}

// sweepInstallation learns which repositories an installation covers, and has each swept.
func (s *Service) sweepInstallation(ctx context.Context, lease *store.Lease) error {
	listed, err := s.github.Repositories(ctx, lease.Installation)
	if errors.Is(err, github.ErrNotFound) {
		return s.store.Wake(ctx, store.Subject{})
	}
	if err != nil {
		return err
	}
	known, err := s.store.Repositories(ctx)
	if err != nil {
		return err
	}
	removed := false
	var failures error
	var undecided []int64
	for _, subject := range known {
		isListed := func(r github.Repository) bool { return r.ID == subject.Repository }
		if subject.Installation != lease.Installation || slices.ContainsFunc(listed, isListed) {
			continue
		}
		switch missed, err := s.github.OpenRepo(ctx, lease.Installation, subject.Repository); {
		case errors.Is(err, github.ErrNotFound):
			removed = true
		case err != nil:
			failures, undecided = errors.Join(failures, err), append(undecided, subject.Repository)
		default:
			listed = append(listed, missed.Repository)
		}
	}
	var repositories []store.Repository
	for _, r := range listed {
		owner, name, _ := strings.Cut(r.FullName, "/")
		repositories = append(repositories, store.Repository{
			ID: r.ID, Owner: owner, Name: name, Archived: r.Archived,
			Listing: fmt.Sprintln(r.PushedAt.Unix(), r.OpenIssues, r.DefaultBranch, r.Archived),
		})
	}
	if err := lease.SetRepositories(ctx, repositories, undecided...); err != nil || !removed {
		return errors.Join(failures, err)
	}
	return errors.Join(failures, s.forgetRemoved(ctx))
}
