package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/proof"
)

// Each file in testdata is a tool's own report of one test, and is named for the tool and the kind of failure.
// An assertion's message is "ORACLE". A crash may quote that word from the source, but not in its message.
func TestRecordedReports(t *testing.T) {
	reports, _ := filepath.Glob("testdata/*")
	if len(reports) == 0 {
		t.Fatal("there are no reports")
	}
	for _, file := range reports {
		report, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		tool, kind, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), "-")
		test := proof.Test{Path: "packages/store/size.test.js", Name: strings.Replace(kind, "assertion", "size", 1)}
		switch tool {
		case "go":
			test.Name = "Test" + strings.ToUpper(test.Name[:1]) + test.Name[1:]
		case "cargo":
			test.Path = "size.rs"
		}
		recipe := Recipe{Tool: tool, Test: test}
		run := recipe.Read(Raw{Step: Test, ExitCode: 1, Report: report})
		isOracle := strings.Contains(run.Message, "ORACLE") && !strings.Contains(run.Message, "quiet")
		if run.Status != proof.Failed || string(run.Failure) != kind || isOracle != (run.Failure == proof.Assertion) {
			t.Errorf("%s: got %+v", file, run)
		}
		for cut := 0; cut < len(report); cut += 41 {
			if run := recipe.Read(Raw{Step: Test, ExitCode: 1, Report: report[:cut]}); run.Status == proof.Passed {
				t.Errorf("%s passes when it is cut at byte %d", file, cut)
			}
		}
	}
}

func TestStepsThatLeaveNoReport(t *testing.T) {
	for _, c := range []struct {
		raw  Raw
		want proof.Status
	}{
		{Raw{Step: Fetch, ExitCode: 1}, proof.Unready},
		{Raw{Step: Fetch, ExitCode: 1, Output: []byte("[ERROR] COMPILATION ERROR")}, proof.Unbuilt},
		{Raw{Step: Fetch, ExitCode: 1, Output: []byte("[ERROR] WalTest.java:1: Missing a header")}, proof.Unbuilt},
		{Raw{Step: Setup, ExitCode: 1}, proof.Unready},
		{Raw{Step: Build, ExitCode: 1, Output: []byte("undefined: x")}, proof.Unbuilt},
		{Raw{Step: Build, ExitCode: 1, Output: []byte("No space left on device")}, proof.Unready},
		{Raw{Step: Build, ExitCode: 137, TimedOut: true}, proof.Unready},
		{Raw{Step: Test, ExitCode: exitNotFound}, proof.Unready},
		{Raw{Step: Test, ExitCode: exitNoService}, proof.Unready},
		{Raw{Step: Test, ExitCode: 139}, proof.Failed},
		{Raw{Step: Test, Output: []byte(strings.Repeat("ok\n", 1<<20))}, proof.Missing},
	} {
		run := Recipe{Tool: "maven", Test: proof.Test{Path: "kv/WalTest.java"}}.Read(c.raw)
		if run.Status != c.want || run.Message == "" || len(run.Output) > 2*maxOutput {
			t.Errorf("%s with status %d: got %s, %q", c.raw.Step, c.raw.ExitCode, run.Status, run.Message)
		}
	}
}

func TestWarningsDoNotBuryABuildError(t *testing.T) {
	const warning = "warning: unused import\n --> src/log.rs:3:5\n  |\n3 | use std::fs;\nhelp: remove it\n\n"
	const failure = "error[E0061]: too few arguments\n --> tests/log.rs:9:5"
	output := strings.Repeat(warning, 100) + failure + "\n\n" + strings.Repeat(warning, 100)
	run := Recipe{Tool: "cargo"}.Read(Raw{Step: Build, ExitCode: 101, Output: []byte(output)})
	if run.Message != failure {
		t.Errorf("got %q", run.Message)
	}
}

func TestEndingsThatAreNoPassAndNoFaultOfTheTest(t *testing.T) {
	const passed = `<testcase name="a"/>`
	goEvents := func(events ...string) (report string) {
		for _, event := range events {
			action, test, _ := strings.Cut(event, " ")
			report += `{"Action":"` + action + `","Test":"` + test + `"}` + "\n"
		}
		return report
	}
	for _, c := range []struct {
		why, tool, output, report string
		code                      int
		timedOut                  bool
		want                      proof.Status
	}{
		{"maven is slow to start", "maven", "", "", 137, true, proof.Unready},
		{"maven's test hangs", "maven", "[INFO] Running kv.WalTest\n", "", 137, true, proof.Failed},
		{"gradle is slow to start", "gradle", "", "", 137, true, proof.Unready},
		{"gradle's test hangs", "gradle", "WalTest > a() STARTED\n", "", 137, true, proof.Failed},
		{"mocha is slow to start", "mocha", "", "", 137, true, proof.Unready},
		{"mocha's test hangs", "mocha", "", mochaBegan, 137, true, proof.Failed},
		{"jest cannot start", "jest", "    at f (/node_modules/jest/a.js:1:1)\nNode.js v12", "", 1, false, proof.Unready},
		{"a rejection ends jest", "jest", "    at f (/wal.js:1:1)\nNode.js v20", "", 1, false, proof.Failed},
		{"a thread outlives the test", "pytest", "", passed, 137, true, proof.Failed},
		{"coverage is too low", "pytest", "", passed, 1, false, proof.Passed},
		{"another test fails", "custom", "", passed + `<testcase name="b"><failure/></testcase>`, 1, false, proof.Passed},
		{"all subtests skip", "node", "", `{"type":"test:pass","name":"b","nesting":1,"skip":true}
{"type":"test:pass","name":"a"}`, 0, false, proof.Skipped},
		{"all subtests skip", "go", "", goEvents("run a", "run a/b", "skip a/b", "pass a"), 0, false, proof.Skipped},
	} {
		raw := Raw{Step: Test, ExitCode: c.code, TimedOut: c.timedOut, Output: []byte(c.output), Report: []byte(c.report)}
		if run := (Recipe{Tool: c.tool, Test: proof.Test{Name: "a"}}).Read(raw); run.Status != c.want {
			t.Errorf("%s: got %+v, want %s", c.why, run, c.want)
		}
	}
}

func TestAGoFailureKeepsItsMessage(t *testing.T) {
	for name, said := range map[string]string{
		"TestInAFileWithASpace": "    my wal_test.go:4: lost", "ExampleOpen": "got:\nlost\nwant:\nkept",
	} {
		report := fmt.Sprintf(`{"Action":"run","Test":%[1]q}
{"Action":"output","Test":%[1]q,"Output":"--- FAIL: %[1]s (0.00s)\n"}
{"Action":"output","Test":%[1]q,"Output":%[2]q}
{"Action":"fail","Test":%[1]q}`, name, said+"\n")
		run := Recipe{Tool: "go", Test: proof.Test{Name: name}}.Read(Raw{Step: Test, ExitCode: 1, Report: []byte(report)})
		if run.Message != strings.TrimSpace(said) {
			t.Errorf("%s: got %q", name, run.Message)
		}
	}
}
