//go:build unix

package cli

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/harness"
	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

const (
	guardPath = "wal/log_test.go"
	guardTest = "package wal\n\nimport \"testing\"\n\nfunc TestAppend(t *testing.T) {\n" +
		"\tif new(Log).Append(nil) != nil {\n\t\tt.Fail()\n\t}\n}\n"
)

// withMergedPlans is a small repository. Half of its plans are named as the bot does, and half as a person might.
func withMergedPlans(merged int) map[string]string {
	files := map[string]string{guardPath: guardTest}
	maps.Copy(files, harness.Base())
	for i := range merged {
		name := fmt.Sprintf([]string{"%s/change-%d.md", "%s/change-%d-by-hand.md"}[i%2], plan.Dir, 1000+i)
		files[name] = plantest.Change + fmt.Sprintf("\nNumber %d.\n", i)
	}
	return files
}

// BenchmarkMergedPlans measures what a pull request costs in a repository that has merged few plans or many.
func BenchmarkMergedPlans(b *testing.B) {
	b.Setenv("TESTPLAN_MODEL", "")
	for _, merged := range []int{20, 2000} {
		b.Run(fmt.Sprint(merged), func(b *testing.B) {
			benchmarkCommands(b, withMergedPlans(merged))
			benchmarkBot(b, withMergedPlans(merged))
		})
	}
}

func benchmarkCommands(b *testing.B, files map[string]string) {
	repo := gittest.New(b)
	repo.Commit("Start", files)
	repo.Git("gc", "--quiet") // a clone is packed
	repo.Git("switch", "--create", "topic")
	repo.Commit("Change the log", harness.Risky(1))
	for _, args := range [][]string{{"draft"}, {"check", filepath.Join(repo.Dir, plan.Dir)}} {
		measureCPU(b, args[0], func(b *testing.B) {
			root := newRootCommand()
			root.SetArgs(append(args, "--repo", repo.Dir))
			root.SetOut(io.Discard)
			if err := root.ExecuteContext(b.Context()); err != nil {
				b.Fatal(err)
			}
		})
	}
}

// benchmarkBot follows a pull request from its opening to its check. The cost includes the GitHub stand-in's.
func benchmarkBot(b *testing.B, files map[string]string) {
	h, opened := harness.New(b, harness.Options{Files: files}), 0
	measureCPU(b, "bot", func(*testing.B) {
		opened++
		h.Open(fakegithub.PullOptions{Files: harness.Risky(opened)}).WantCheck("success", "Plan ready")
	})
	measureCPU(b, "bot_on_a_skipped_test", func(*testing.B) {
		opened++
		change := harness.Risky(opened)
		change[guardPath] = strings.Replace(guardTest, "\tif", "\tt.Skip()\n\tif", 1)
		h.Open(fakegithub.PullOptions{Files: change}).WantCheck("success", "Plan ready")
	})
}

// measureCPU reports the CPU time of this process and of git, which load on the machine distorts least.
// A first run, which is not counted, warms the caches and leaves whatever the next measure needs.
func measureCPU(b *testing.B, name string, run func(*testing.B)) {
	used := func() time.Duration {
		var total int64
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			if err := syscall.Getrusage(who, &usage); err != nil {
				b.Fatal(err)
			}
			total += usage.Utime.Nano() + usage.Stime.Nano()
		}
		return time.Duration(total)
	}
	run(b)
	b.Run(name, func(b *testing.B) {
		before := used()
		for b.Loop() {
			run(b)
		}
		b.ReportMetric((used()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
	})
}
