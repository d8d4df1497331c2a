package store

import (
	"testing"
	"time"

	"github.com/testplan/testplan/webhook"
)

// sweep sweeps installation 1, which has the one repository, and returns the passes that follow:
// for each pull request and merge group, whether it was inherited.
func (f *fixture) sweep(snapshot Snapshot) map[Subject]bool {
	f.Helper()
	ctx, made := f.Context(), map[Subject]bool{}
	f.check(f.Wake(ctx, Subject{Installation: 1}))
	f.drain(func(p *pass) {
		switch {
		case p.Repository == 0:
			f.check(p.SetRepositories(ctx, []Repository{{ID: 1, Owner: "acme", Name: "store"}}))
		case p.IsSweep():
			f.check(p.Reconcile(ctx, snapshot))
		default:
			made[p.Subject] = p.Inherited && p.Number != 0
			var head string
			for _, open := range snapshot.PullRequests {
				if open.Number == p.Number {
					head = open.Head
				}
			}
			f.check(p.Save(ctx, head, []byte("record")))
		}
	})
	return made
}

func (f *fixture) install(at time.Time) {
	f.check(f.SetInstallation(f.Context(), Installation{ID: 1, CreatedAt: at}))
}

func TestASweepAsksOnlyForWhatHasChanged(t *testing.T) {
	if testing.Short() {
		t.Skip("makes many sweeps")
	}
	withStore(t, func(f *fixture) {
		f.install(epoch)
		snapshot := Snapshot{PullRequests: []OpenPullRequest{
			{Number: 1, Head: "a", Version: "1", OpenedAt: epoch},
			{Number: 2, Head: "b", Version: "1", OpenedAt: epoch},
		}}
		group := Subject{Installation: 1, Repository: 1, MergeGroup: "c"}
		for _, step := range []struct {
			change func()
			want   []Subject
		}{
			{func() {}, []Subject{pull(1), pull(2)}},
			{func() { snapshot.PullRequests[0].Version = "2" }, []Subject{pull(1)}},
			{func() { snapshot.Marks.ConfigVersion = "new" }, []Subject{pull(1), pull(2)}},
			{func() { snapshot.MergeGroups = []MergeGroup{{Head: "c"}} }, []Subject{group}},
			{func() { snapshot.Commands = map[int][]webhook.Command{2: {{Key: "k", Written: epoch}}} }, []Subject{pull(2)}},
			{func() { snapshot.PlansChanged = []int{1, 99} }, []Subject{pull(1)}},
			{func() { f.begin(about(1, 1)).finish(Result{Unfinished: true, Failed: true, Wait: time.Hour}) }, []Subject{pull(1)}},
			{func() { snapshot.PullRequests = snapshot.PullRequests[:1] }, []Subject{pull(2)}},
		} {
			step.change()
			want := map[Subject]bool{}
			for _, subject := range step.want {
				want[subject] = false
			}
			equal(f, f.sweep(snapshot), want)
			snapshot.PlansChanged = nil
			equal(f, f.sweep(snapshot), map[Subject]bool{})
		}
	})
}

func TestWhatIsOlderThanTheDatabaseOrTheInstallationIsInherited(t *testing.T) {
	for name, installed := range map[string]time.Time{"database": epoch.Add(-time.Hour), "installation": epoch.Add(time.Hour)} {
		t.Run(name, func(t *testing.T) {
			withStore(t, func(f *fixture) {
				since := epoch
				if installed.After(epoch) {
					since = installed
				}
				before := since.Add(-time.Second)
				f.advance(2 * time.Hour)
				f.install(installed)
				snapshot := Snapshot{
					PullRequests: []OpenPullRequest{
						{Number: 1, Head: "a", Version: "1", OpenedAt: before},
						{Number: 2, Head: "b", Version: "1", OpenedAt: since},
					},
					Commands: map[int][]webhook.Command{1: {{Key: "old", Written: before}}},
				}
				equal(f, f.sweep(snapshot), map[Subject]bool{pull(1): true, pull(2): false})
				equal(f, f.count("commands"), 0)

				// A push ends that, even one that was never delivered.
				snapshot.PullRequests[0].Head = "c"
				equal(f, f.sweep(snapshot), map[Subject]bool{pull(1): false})
			})
		})
	}
}

func TestARepositoryThatLeavesTheInstallationIsDeleted(t *testing.T) {
	withStore(t, func(f *fixture) {
		f.fill(1).finish(Result{})
		f.advance(time.Second)
		f.install(epoch)
		f.drain(func(p *pass) { f.check(p.SetRepositories(f.Context(), nil)) })
		// The one subject left is the installation's own sweep.
		equal(f, f.rows("1"), map[string]int{"installations": 1, "deliveries": 1, "spend": 1, "subjects": 1})
		equal(f, f.count(`subjects WHERE repository <> 0`), 0)
	})
}

func TestAListOlderThanADeliveryDeletesNothing(t *testing.T) {
	withStore(t, func(f *fixture) {
		ctx, ran := f.Context(), map[string]int{}
		obey := func(p *pass) {
			commands, err := p.Commands(ctx)
			f.check(err)
			for _, command := range commands {
				ran[command.Key]++
				f.check(p.Save(ctx, "a", []byte("record"), command.Key))
			}
		}
		say := func(key string) webhook.Command {
			d := about(1, 1)
			d.Command = &webhook.Command{Key: key, Body: "/testplan", Written: f.time()}
			f.deliver(d)
			return *d.Command
		}
		first := say("first")
		f.drain(obey)

		f.advance(time.Second)
		f.install(epoch)
		stale := f.next()
		f.advance(time.Second)
		second := say("second")
		f.check(stale.SetRepositories(ctx, nil))
		stale.finish(Result{})
		equal(f, f.count("commands"), 2)
		equal(f, f.drain(obey), map[Subject]int{pull(1): 1})

		f.sweep(Snapshot{
			PullRequests: []OpenPullRequest{{Number: 1, Head: "a", Version: "1", OpenedAt: epoch}},
			Commands:     map[int][]webhook.Command{1: {first, second}},
		})
		f.deliver(about(1, 1))
		f.drain(obey)
		equal(f, ran, map[string]int{"first": 1, "second": 1})
	})
}

func TestDeliveriesFindTheirPullRequests(t *testing.T) {
	withStore(t, func(f *fixture) {
		f.install(epoch)
		f.sweep(Snapshot{PullRequests: []OpenPullRequest{
			{Number: 1, Head: "a", Base: "main"}, {Number: 2, Head: "a", Base: "stack"}, {Number: 3, Head: "b", Base: "main"},
		}})
		for _, test := range []struct {
			kind       webhook.Kind
			head, base string
			want       map[Subject]int
		}{
			{webhook.Commit, "a", "", map[Subject]int{pull(1): 1, pull(2): 1}},
			{webhook.Commit, "unknown", "", map[Subject]int{pull(0): 1}},
			{webhook.OpenPullRequests, "", "stack", map[Subject]int{pull(2): 1}},
			{webhook.OpenPullRequests, "", "", map[Subject]int{pull(1): 1, pull(2): 1, pull(3): 1}},
			{webhook.Installation, "", "", map[Subject]int{{}: 1, {Installation: 1}: 1}},
		} {
			d := about(1, 0)
			d.Kind, d.Head, d.Base = test.kind, test.head, test.base
			f.deliver(d)
			equal(f, f.drain(nil), test.want)
		}
	})
}

func TestALongBacklogIsPacedAndHoldsNothingUp(t *testing.T) {
	if testing.Short() {
		t.Skip("makes many passes")
	}
	withStore(t, func(f *fixture) {
		f.options.BacklogPace = time.Minute
		f.install(epoch)
		const inherited = backlogAtOnce + 5
		snapshot := Snapshot{Marks: Marks{ConfigVersion: "1"}, PullRequests: []OpenPullRequest{{Number: 99, Head: "new", Version: "1", OpenedAt: epoch}}}
		for number := 1; number <= inherited; number++ {
			snapshot.PullRequests = append(snapshot.PullRequests, OpenPullRequest{Number: number, Head: "old", Version: "1", OpenedAt: epoch.Add(-time.Hour)})
		}
		equal(f, len(f.sweep(snapshot)), 1+backlogAtOnce)
		f.advance(time.Minute)
		equal(f, f.drain(nil), map[Subject]int{pull(5): 1})
		f.deliver(about(1, 1))
		equal(f, f.drain(nil), map[Subject]int{pull(1): 1})

		changed := about(1, 0)
		changed.Kind = webhook.OpenPullRequests
		f.deliver(changed)
		if waiting, err := f.Backlog(f.Context()); err != nil || waiting.Waiting == 0 {
			f.Errorf("after a change of config the backlog is %+v: %v", waiting, err)
		}
	})
}

func TestAChangeOfConfigIsPacedAndSparesThoseThatHaveSeenIt(t *testing.T) {
	if testing.Short() {
		t.Skip("makes many passes")
	}
	withStore(t, func(f *fixture) {
		f.options.BacklogPace = time.Minute
		f.install(epoch)
		snapshot := Snapshot{Marks: Marks{ConfigVersion: "new"}}
		for number := 1; number <= backlogAtOnce+3; number++ {
			p := f.begin(about(1, number))
			f.check(p.Save(f.Context(), "head", []byte("record")))
			result := Result{Digest: "digest", Config: "old"}
			if number == 5 {
				result.Config = "new"
			}
			p.finish(result)
			open := OpenPullRequest{Number: number, Head: "head", Version: "1", Digest: "digest", OpenedAt: epoch}
			snapshot.PullRequests = append(snapshot.PullRequests, open)
		}
		equal(f, len(f.sweep(snapshot)), backlogAtOnce)
		for _, want := range []map[Subject]int{{pull(2): 1}, {pull(1): 1}, {}} {
			f.advance(time.Minute)
			equal(f, f.drain(nil), want)
		}
	})
}

func TestAMergeWakesOnlyThoseFiledUnderItsCommits(t *testing.T) {
	withStore(t, func(f *fixture) {
		for number, commits := range map[int][]string{1: {"a"}, 2: {"a", "b"}, 3: {"c"}} {
			p := f.begin(about(1, number))
			f.check(p.Save(f.Context(), "head", nil))
			f.check(p.FileUnder(f.Context(), []string{"a"}))
			f.check(p.FileUnder(f.Context(), commits))
			p.finish(Result{})
		}
		merged := f.begin(about(1, 1))
		f.check(merged.WakeFiledUnder(f.Context(), []string{"a"}))
		merged.finish(Result{})
		equal(f, f.drain(nil), map[Subject]int{pull(2): 1})
	})
}
