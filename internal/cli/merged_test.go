package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

// BenchmarkMergedPlans times a branch with a plan of its own, in a repository that has merged few plans or many.
func BenchmarkMergedPlans(b *testing.B) {
	const code = "package wal\n\nimport \"os\"\n\n// Commit returns once the log is durable.\n" +
		"func Commit(file *os.File) error {\n\treturn file.Sync()\n}\n"
	b.Setenv("TESTPLAN_MODEL", "")
	for _, merged := range []int{20, 2000} {
		repo := gittest.New(b)
		files := gittest.Files{"go.mod": "module example.com/store\n", "wal/wal.go": code}
		for i := range merged {
			files[fmt.Sprintf("%s/change-%d.md", plan.Dir, i+1)] = plantest.Change + fmt.Sprintf("\nNumber %d.\n", i)
		}
		repo.Commit("Start", files)
		repo.Git("switch", "--create", "topic")
		repo.Commit("Skip the sync", gittest.Files{"wal/wal.go": strings.Replace(code, "file.Sync()", "nil", 1)})
		for _, args := range [][]string{{"draft"}, {"check", filepath.Join(repo.Dir, plan.Dir)}} {
			run := func(b *testing.B) {
				root := newRootCommand()
				root.SetArgs(append(args, "--repo", repo.Dir))
				root.SetOut(io.Discard)
				if err := root.ExecuteContext(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
			run(b) // the draft leaves the plan that is checked
			b.Run(fmt.Sprintf("%s/%d", args[0], merged), func(b *testing.B) {
				for b.Loop() {
					run(b)
				}
			})
		}
	}
}
