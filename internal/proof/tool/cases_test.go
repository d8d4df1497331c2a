package tool

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/proof"
)

// compare judges a person's test from one report of each side.
func compare(tool string, test proof.Test, head, base string) (proof.Outcome, string) {
	read := func(report string) proof.Runs {
		raw := Raw{Step: Test, Report: []byte(report)}
		if strings.Contains(report, "fail") {
			raw.ExitCode = 1
		}
		return proof.Runs{Recipe{Tool: tool, Test: test}.Read(raw)}
	}
	isAdded := func(name string) bool { return name == "n" }
	return proof.Decide(proof.Result{Head: read(head), Base: read(base)}.Sharpen(isAdded))
}

// goReport takes ends such as "fail T/a".
func goReport(ends ...string) (report string) {
	for _, end := range ends {
		action, name, _ := strings.Cut(end, " ")
		report += fmt.Sprintf(`{"Action":"run","Test":%[2]q}
{"Action":"output","Test":%[2]q,"Output":"    a_test.go:1: in %[2]s\n"}
{"Action":"output","Test":%[2]q,"Output":"--- %[3]s: %[2]s\n"}
{"Action":%[1]q,"Test":%[2]q}
`, action, name, strings.ToUpper(action))
	}
	return report
}

func TestCaseThatTheChangeBreaksIsNotHiddenByOneThatItFixes(t *testing.T) {
	junit := func(failing, passing string) string {
		return `<testcase name="T[` + passing + `]"/>` +
			`<testcase name="T[` + failing + `]"><failure message="in ` + failing + `"/></testcase>`
	}
	jest := func(failing, passing string) string {
		return `{"testResults":[{"name":"/a","assertionResults":[{"title":"T","fullName":"` + passing + `","status":"passed"},
{"title":"T","fullName":"` + failing + `","status":"failed","failureMessages":["in ` + failing + `"]}]}]}`
	}
	for tool, report := range map[string]func(failing, passing string) string{
		"pytest": junit, "maven": junit, "custom": junit, "jest": jest,
		"go": func(failing, passing string) string { return goReport("pass T/"+passing, "fail T/"+failing, "fail T") },
		"cargo": func(failing, passing string) string {
			return `{ "type":"test","event":"ok","name":"` + passing + `"}
{ "type":"test","event":"failed","name":"` + failing + `","message":"in ` + failing + `"}`
		},
		"mocha": func(failing, passing string) string {
			return `{"passes":[{"title":"T","fullTitle":"` + passing + `","file":"/a"}],
"failures":[{"title":"T","fullTitle":"` + failing + `","file":"/a","err":{"message":"in ` + failing + `"}}]}`
		},
		"node": func(failing, passing string) string {
			return `{"type":"test:pass","name":"` + passing + `","nesting":1}
{"type":"test:fail","name":"` + failing + `","nesting":1,"message":"in ` + failing + `"}
{"type":"test:fail","name":"T","failure":"subtestsFailed"}`
		},
	} {
		test, broken := proof.Test{Path: "a", Name: "T"}, report("broken", "mended")
		outcome, message := compare(tool, test, broken, report("mended", "broken"))
		failure, note, _ := strings.Cut(message, "\n")
		if outcome != proof.Reproduced || !strings.HasSuffix(failure, "broken") || !strings.Contains(note, "broken") {
			t.Errorf("%s: got %s, %q", tool, outcome, message)
		}
		if outcome, _ := compare(tool, test, broken, broken); outcome != proof.Preexisting {
			t.Errorf("%s: the same case failing on both sides is %s", tool, outcome)
		}
	}
}

func TestSkippedGoSubtestsHideOnlyThemselves(t *testing.T) {
	for _, c := range []struct {
		head, base []string
		want       proof.Outcome
	}{
		{[]string{"skip T/a", "fail T/GET_/keys", "fail T"}, []string{"skip T/a", "pass T/GET_/keys", "pass T"}, proof.Reproduced},
		{[]string{"skip T/a", "pass T/GET_/keys", "pass T"}, []string{"skip T/a", "pass T/GET_/keys", "pass T"}, proof.Passes},
		{[]string{"skip T/a", "fail T"}, []string{"skip T/a", "pass T"}, proof.Reproduced},
		{[]string{"fail T/a", "fail T"}, []string{"skip T/a", "pass T"}, proof.NotRun},
	} {
		if got, message := compare("go", proof.Test{Name: "T"}, goReport(c.head...), goReport(c.base...)); got != c.want {
			t.Errorf("%q against %q: got %s, %q", c.head, c.base, got, message)
		}
	}
}

func TestBaseThatLacksANameCannotLoadTheTest(t *testing.T) {
	pytest := func(file, message string) string {
		return `<testcase name="T"><failure message="` + message + `">tests/test_kv.py:3: in T` + "\n" + file + `:9: in f</failure></testcase>`
	}
	node := func(file, message string) string {
		line, _ := json.Marshal(nodeEvent{
			Type: "test:fail", Name: "T", Kind: "TypeError", Message: message, Stack: "\n    at f (/" + file + ":9:1)",
		})
		return string(line)
	}
	const own, absent = "tests/test_kv.py", "AttributeError: module 'kv' has no attribute 'n'"
	wrong, passed := pytest(own, "assert 1 == 2"), `<testcase name="T"/>`
	for _, c := range []struct {
		tool, head, base string
		want             proof.Outcome
	}{
		{"pytest", wrong, pytest(own, absent), proof.NewCode},
		{"pytest", passed, pytest(own, "ImportError: cannot import name 'n'"), proof.Passes},
		{"pytest", pytest(own, absent), pytest(own, absent), proof.Preexisting},
		{"pytest", passed, pytest("kv.py", absent), proof.Fixed},
		{"pytest", passed, pytest(own, "AttributeError: 'str' object has no attribute 'get'"), proof.Fixed},
		{"node", node(own, "lost"), node(own, "kv.n is not a function"), proof.NewCode},
		{"node", node(own, "lost"), node("kv.js", "kv.n is not a function"), proof.Preexisting},
	} {
		if got, message := compare(c.tool, proof.Test{Path: own, Name: "T"}, c.head, c.base); got != c.want {
			t.Errorf("%s against %s: got %s, %q", c.head, c.base, got, message)
		}
	}
}
