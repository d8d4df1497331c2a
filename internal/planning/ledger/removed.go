package ledger

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/planning/gate"
	"github.com/testplan/testplan/plan"
)

// versionsTried bounds the earlier versions of one test file that are read.
const versionsTried = 10

// findRemoved looks through history for each missing test. One that was once written is removed,
// unless it has only moved to another file or has a new name.
func (l *Ledger) findRemoved(ctx context.Context, trees *source.Pair) error {
	waiting := map[string][]*Scenario{}
	for _, s := range l.Scenarios {
		if s.State != Missing {
			continue
		}
		if s.Test.Path != "" {
			waiting[s.Test.Path] = append(waiting[s.Test.Path], s)
		}
		if s.whole.CoveredBy != "" {
			// That test came with the plan, and may have no path.
			waiting[s.Plan.Path] = append(waiting[s.Plan.Path], s)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	history, err := commitsThatTouch(ctx, trees.Repo, trees.Range.Head, slices.Collect(maps.Keys(waiting)))
	if err != nil {
		return err
	}
	tried := map[string]int{}
	for _, commit := range history {
		var scenarios []*Scenario
		for _, file := range commit.files {
			tried[file]++
			if tried[file] <= versionsTried {
				scenarios = append(scenarios, waiting[file]...)
			}
		}
		scenarios = slices.DeleteFunc(scenarios, func(s *Scenario) bool { return s.State != Missing })
		if err := markIfWrittenAt(ctx, trees, commit.id, scenarios); err != nil {
			return err
		}
	}
	return nil
}

func markIfWrittenAt(ctx context.Context, trees *source.Pair, commit string, scenarios []*Scenario) error {
	if len(scenarios) == 0 {
		return nil
	}
	earlier, err := source.Open(ctx, trees.Repo, commit)
	if err != nil {
		return err
	}
	defer earlier.Close()
	for _, s := range scenarios {
		then, err := s.testIn(ctx, earlier)
		if err != nil {
			return err
		}
		if then.State != gate.Written {
			continue
		}
		now, err := s.movedIn(ctx, trees.Head)
		if err != nil {
			return err
		}
		s.State = Removed
		if now != "" {
			s.State, s.Test.Path, s.Note = Written, now, ""
		} else if name := s.renamedIn(ctx, earlier, trees.Head, then.Target); name != "" {
			s.State, s.Test, s.Note = Written, plan.Test{Path: then.Target, Name: name}, ""
		}
	}
	return nil
}

// testIn judges the scenario's test in another commit.
func (s *Scenario) testIn(ctx context.Context, tree *source.Tree) (gate.Test, error) {
	return judge(ctx, tree, *s.whole, s.ID)
}

// judge returns the test of a scenario, or of its arm with that id.
func judge(ctx context.Context, tree *source.Tree, scenario plan.Scenario, id string) (gate.Test, error) {
	files, err := testFilesAt(ctx, tree, &plan.Plan{Scenarios: []plan.Scenario{scenario}})
	for _, test := range gate.TestsOf(scenario, files) {
		if test.Scenario == id {
			return test, err
		}
	}
	return gate.Test{State: gate.Absent}, err
}

// commit is a commit and some of the files that it changed.
type commit struct {
	id    string
	files []string
}

// commitsThatTouch lists the commits behind tip that changed any of the paths, newest first. A merge
// counts as changing all that it brought in. The options are git log's.
func commitsThatTouch(
	ctx context.Context, repo *git.Repo, tip string, paths []string, options ...string,
) ([]commit, error) {
	args := []string{"log", "--first-parent", "--no-renames", "--name-only", "-z", "--format=%x01%H", "--stdin"}
	log := repo.Command(ctx, append(args, options...)...)
	// The paths come from plans, and git refuses the whole list for one that leaves the repository.
	paths = slices.DeleteFunc(paths, func(file string) bool { return !isPlainPath(file) })
	if len(paths) == 0 {
		return nil, nil
	}
	log.Stdin = strings.NewReader(tip + "\n--\n" + strings.Join(paths, "\n") + "\n")
	out, err := git.Output(ctx, log)
	var commits []commit
	for field := range strings.SplitSeq(string(out), "\x00") {
		field = strings.TrimPrefix(field, "\n")
		if id, isCommit := strings.CutPrefix(field, "\x01"); isCommit {
			commits = append(commits, commit{id: id})
		} else if field != "" && len(commits) > 0 {
			last := &commits[len(commits)-1]
			last.files = append(last.files, field)
		}
	}
	return commits, err
}

func isPlainPath(file string) bool { return fs.ValidPath(file) && !strings.ContainsAny(file, "\n\x00") }
