package local

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

// BenchmarkWarmRun compares a whole run on a warm cache, from writing the trees to removing them, with the test's
// bare command, as often, in a checkout that is already built.
// The tests do nothing, which is the worst case.
func BenchmarkWarmRun(b *testing.B) {
	for _, name := range []string{"go", "cargo", "pytest", "node", "vitest", "maven", "gradle"} {
		b.Run(name, func(b *testing.B) {
			p := projects[name]
			options := Options{Sandbox: sandboxed(b, p.programs...), CacheDir: b.TempDir()}
			change := regression(b, p.files)
			request := proof.Request{
				Tests: []proof.Test{{Path: p.test.Path, Name: p.prefix + "size_other"}},
				Files: []proof.File{p.test}, Times: proof.DefaultTimes,
			}
			var command string
			run := func() {
				options.Sandbox = sandboxed(b)
				runner := open(b, change, options)
				defer runner.Close()
				result := runOne(b, runner, request)
				if outcome, message := proof.Decide(result); outcome != proof.Passes {
					b.Fatal(outcome, message)
				}
				// Gradle would skip a test that has passed before.
				command = strings.Replace(result.Command, " test --tests", " cleanTest test --tests", 1)
			}
			run()
			checkout := checkoutOf(b, p)
			switch name {
			case "pytest":
				shell(b, checkout, "python3 -m venv venv && venv/bin/pip install -q pytest -e py")
			case "vitest":
				shell(b, checkout, "npm install")
			case "gradle":
				defer shell(b, checkout, "gradle --stop")
			}
			bare := func() {
				for range 2 * proof.DefaultTimes {
					shell(b, checkout, command)
				}
			}
			bare()
			var ours, theirs time.Duration
			for b.Loop() {
				ours += timed(run)
				theirs += timed(bare)
			}
			b.ReportMetric(ours.Seconds()/float64(b.N), "run-s")
			b.ReportMetric(theirs.Seconds()/float64(b.N), "bare-s")
			b.ReportMetric(float64(ours)/float64(theirs), "times-bare")
		})
	}
}

func checkoutOf(b *testing.B, p project) string {
	repo := gittest.New(b)
	repo.Write(sized(p.files, "1"))
	repo.Write(gittest.Files{p.test.Path: p.test.Content})
	return repo.Dir
}

// shell gives Maven and Gradle homes of their own, so that it stops no daemon of the user's.
func shell(b *testing.B, dir, script string) {
	const environment = `export GOWORK=off PATH="$PWD/venv/bin:$PATH" GRADLE_USER_HOME="$PWD/.home" \
MAVEN_OPTS="-Duser.home=$PWD/.home"; `
	cmd := exec.Command("sh", "-c", environment+script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}
