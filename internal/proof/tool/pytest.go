package tool

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/testplan/testplan/internal/proof"
)

// venv belongs to one side, so an editable install in it can only point at that side's tree.
const venv = cache + "/venv"

// makeVenv starts afresh where the last one was made by another Python than the machine has.
const makeVenv = `venv=` + venv + `; python=$(PATH=${PATH#"$venv/bin:"}; command -v python3)
[ -x "$venv/bin/python" ] && [ "$(cat "$venv/made-by")" = "$python" ] ||
  { "$python" -m venv --clear "$venv" && echo "$python" >"$venv/made-by"; } || exit`

func pytestRecipe(j job) Recipe {
	project, _ := j.nearest(path.Dir(j.Path), "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
	pytest := words("python", "-m", "pytest", operand(within(project, j.Path))+pytestID(j))
	dumpStacks := fmt.Sprintf("faulthandler_timeout=%g", j.timeout.Seconds())
	return Recipe{
		Tool: "pytest", Programs: []string{"python3"}, Command: in(project, pytest), Timeout: 3 * time.Second,
		Scripts: map[Step]string{
			Fetch: pipScript(j, project),
			Test: in(project, `PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$PWD/src" `+pytest+
				" -q --tb=short -o "+dumpStacks+" --junitxml="+report),
		},
	}
}

var pythonDeclaration = regexp.MustCompile(`(?m)^([ \t]*)(?:class|def|async def) +(\w+)`)

// pytestID returns what follows the file in the test's id, with all the classes around it.
func pytestID(j job) string {
	if j.Name == "" {
		return ""
	}
	for names := range nestings(pythonDeclaration, j.read(j.Path)) {
		depth := len(names) - 1
		if names[depth] == j.Name && (j.Owner == "" || depth > 0 && names[depth-1] == j.Owner) {
			return "::" + strings.Join(names, "::")
		}
	}
	return strings.ReplaceAll("::"+j.Owner+"::"+j.Name, "::::", "::")
}

type pyproject struct {
	BuildSystem *struct{} `toml:"build-system"`
	Project     *struct {
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	// A group holds requirements, and tables that include other groups.
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   struct {
		Poetry struct {
			Group map[string]struct{ Dependencies map[string]any }
		}
	}
}

// forTests picks the groups that tests need. The one for developers often holds much else, so it is the last resort.
func forTests[T any](groups map[string]T) []string {
	names := slices.DeleteFunc([]string{"test", "tests", "testing"}, func(name string) bool {
		_, ok := groups[name]
		return !ok
	})
	if _, ok := groups["dev"]; ok && len(names) == 0 {
		return []string{"dev"}
	}
	return names
}

// testRequirements lists what the groups for tests ask for.
func (p pyproject) testRequirements() []string {
	var requirements []string
	groups := forTests(p.Groups)
	for i := 0; i < len(groups); i++ {
		for _, entry := range p.Groups[groups[i]] {
			switch entry := entry.(type) {
			case string:
				requirements = append(requirements, entry)
			case map[string]any:
				if included := fmt.Sprint(entry["include-group"]); !slices.Contains(groups, included) {
					groups = append(groups, included)
				}
			}
		}
	}
	for _, name := range forTests(p.Tool.Poetry.Group) {
		requirements = append(requirements, slices.Sorted(maps.Keys(p.Tool.Poetry.Group[name].Dependencies))...)
	}
	return requirements
}

var requirementFiles = strings.Fields(`requirements.txt requirements-test.txt requirements-tests.txt
	requirements_test.txt test-requirements.txt test_requirements.txt requirements/test.txt requirements/tests.txt
	tests/requirements.txt requirements-dev.txt requirements_dev.txt requirements.dev.txt dev-requirements.txt
	dev_requirements.txt`)

// pipScript tries every install even after one has failed, so that set-up has the least left to mend.
func pipScript(j job, project string) string {
	install := func(args ...string) string { return "python -m pip install --quiet " + words(args...) }
	var manifest pyproject
	_ = toml.Unmarshal([]byte(j.read(path.Join(project, "pyproject.toml"))), &manifest) // pip will say what is wrong
	var installs []string
	for _, file := range requirementFiles {
		if j.has(path.Join(project, file)) {
			installs = append(installs, install("-r", file))
		}
	}
	// The tree has no history from which to read a version.
	const pretend = "SETUPTOOLS_SCM_PRETEND_VERSION=9999 PDM_BUILD_SCM_VERSION=9999 PBR_VERSION=9999 "
	editable := func(extras ...string) string {
		command := install("-e", strings.TrimSuffix(".["+strings.Join(extras, ",")+"]", "[]"))
		return command + " || " + pretend + command
	}
	switch {
	case manifest.Project != nil && manifest.BuildSystem == nil && !j.has(path.Join(project, "setup.py")):
		// It may be no package at all, and then it runs from its folder.
		extras := forTests(manifest.Project.Extras)
		needs := append([]string{"--", "pytest"}, manifest.Project.Dependencies...)
		for _, extra := range extras {
			needs = append(needs, manifest.Project.Extras[extra]...)
		}
		installs = append(installs, editable(extras...)+" || "+install(needs...))
	case manifest.Project != nil:
		installs = append(installs, editable(forTests(manifest.Project.Extras)...))
	case manifest.BuildSystem != nil || j.has(path.Join(project, "setup.py")):
		self := editable("test", "tests", "testing")
		if len(installs) > 0 {
			// A setup.py may import what pip's isolated build lacks. With its requirements, it runs from its folder.
			self += " || true"
		}
		installs = append(installs, self)
	}
	installs = append(installs, install(append([]string{"--", "pytest"}, manifest.testRequirements()...)...))
	return lines(
		makeVenv,
		in(project, "status=0")+" || exit",
		strings.Join(installs, " || status=1\n")+" || status=1",
		"exit $status",
	)
}

// These are pytest's exit statuses.
const (
	pytestInterrupted = 2
	pytestUsageError  = 4
	pytestNoTests     = 5
)

// readPytest takes every case of the report, since pytest was given the test's exact id.
func readPytest(_ proof.Test, raw Raw) []proof.Run {
	var cases []proof.Run
	for _, c := range junitCases(raw.Report) {
		cases = append(cases, pytestRun(c, raw))
	}
	says := func(text string) bool { return bytes.Contains(raw.Output, []byte(text)) }
	switch {
	case slices.ContainsFunc(cases, proof.Run.Ran) && raw.ExitCode >= pytestInterrupted:
		return append(cases, died(raw))
	case len(cases) > 0:
		return cases
	case says("No module named pytest"):
		return []proof.Run{unready("pytest is not installed; install it in set-up")}
	case raw.ExitCode == pytestUsageError && says("unrecognized arguments"):
		return []proof.Run{lacksPlugin(lastLines(string(raw.Output)))}
	case len(raw.Report) > 0 && (raw.ExitCode == pytestNoTests || raw.ExitCode == pytestUsageError):
		return []proof.Run{missing()}
	case len(raw.Report) == 0 && !says("Traceback") && !says("ImportError while") && !says("ERROR: "):
		return []proof.Run{died(raw)} // Once it has started, pytest writes a report unless its process is ended.
	}
	return nil
}

func pytestRun(c junitCase, raw Raw) proof.Run {
	run := c.run()
	switch {
	case c.Name == "": // The session was stopped during this test.
		return died(raw)
	case c.Error != nil && (c.Error.Message == "collection failure" || missingFixture.MatchString(c.Error.Text)):
		return proof.Run{Status: proof.Unbuilt, Message: c.Error.Text}
	case strings.Contains(firstLine(run.Message), "async def functions are not natively supported"):
		return lacksPlugin(run.Message)
	case c.Skipped != nil && c.Skipped.Type == "pytest.xfail":
		run.Message = strings.TrimSuffix("it failed, and is marked as expected to: "+run.Message, ": ")
	case c.Skipped != nil && c.Skipped.Message == "collection skipped":
		run.Message = c.Skipped.Text
	}
	return run
}

func lacksPlugin(said string) proof.Run {
	return unready("pytest lacks a plugin; install it in set-up\n%s", said)
}

var missingFixture = regexp.MustCompile(`(?m)^E +fixture '.*' not found`)
