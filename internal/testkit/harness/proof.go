package harness

import (
	"fmt"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
	"github.com/testplan/testplan/internal/testkit/llmtest"
)

// The test that [Prove] writes, and what it says when it fails.
const (
	TestPath    = "wal/synced_test.go"
	TestFailure = "an append returned before its sync"
)

// ScriptedTests is config under which a shell line stands in for go test, since a build would take
// seconds. The test fails where the log syncs in the background, as in [Risky], and its control passes.
const ScriptedTests = `
run:
  commands:
    - test: |
        if [ "$TESTPLAN_TEST" = TestAppendIsSynced ] && grep -q 'go l.file.Sync' wal/log.go; then
          failure='<failure message="ORACLE: ` + TestFailure + `"/>'
        fi
        echo "<testsuite><testcase name='$TESTPLAN_TEST'>$failure</testcase></testsuite>" >"$TESTPLAN_REPORT"
`

// Mended is [Risky] with its fault fixed, and still a change that needs a plan.
func Mended(n int) fakegithub.Files {
	syncsFirst := fmt.Sprintf("if l.size%%%d == 0 {\n\t\tl.size = 0\n\t}\n\treturn l.file.Sync()", n+100)
	return fakegithub.Files{LogPath: logSource(syncsFirst)}
}

// Prove is a model that warns of [Risky], writes a test with a fix for it, and finds that test sound.
func Prove(call llmtest.Call) llmtest.Response {
	switch call.Step {
	case "prove_write":
		return llmtest.Fill(call, llmtest.Values{
			"expect": "fail", "path": TestPath, "test": "TestAppendIsSynced", "control": "TestAppendIsWritten",
			"code": WrittenTest,
			"fix":  []map[string]string{{"path": LogPath, "old": "go l.file.Sync()", "new": "return l.file.Sync()"}},
		})
	case "prove_review":
		return llmtest.Fill(call, llmtest.Values{
			"verdict": "sound", "reason": "An acknowledged append is not on disk.", "fix_keeps_purpose": true,
		})
	default:
		return llmtest.Warn(call)
	}
}

// WrittenTest is the text at TestPath.
const WrittenTest = `package wal

import "testing"

func TestAppendIsWritten(t *testing.T) {}

func TestAppendIsSynced(t *testing.T) { t.Fatal("ORACLE: ` + TestFailure + `") }
`
