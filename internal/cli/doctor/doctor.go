// Package doctor checks that a deployment can work, and says how to mend what cannot.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"time"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/llm"
	"github.com/testplan/testplan/internal/service/settings"
	"github.com/testplan/testplan/internal/service/store"
)

// Status is how a check ended.
type Status string

// A warning does not stop the service from working.
const (
	OK      Status = "ok"
	Warning Status = "warn"
	Failed  Status = "FAIL"
)

// Result is the outcome of one check. Fix is set unless the status is OK.
type Result struct {
	Name   string
	Status Status
	Detail string
	Fix    string
}

const stepTimeout = 30 * time.Second

// Run makes every check that the environment allows, and reports each as it ends.
func Run(ctx context.Context, getenv func(string) string, report func(Result)) {
	s, err := settings.FromEnv(getenv)
	wrong := checkSettings(err, report)
	if !wrong["TESTPLAN_GITHUB_URL"] && s.AppID != 0 && s.PrivateKey != nil {
		checkGitHub(ctx, s, report)
	} else {
		report(Result{"app", Warning, "not checked", "Mend the settings above first."})
	}
	report(checkGit(ctx))
	if !wrong["TESTPLAN_DATABASE_URL"] {
		report(checkDatabase(ctx, s))
	}
	report(checkModel(ctx, getenv))
}

// checkSettings returns the variables that are wrong.
func checkSettings(err error, report func(Result)) map[string]bool {
	if err == nil {
		report(Result{Name: "settings", Status: OK, Detail: "the App id, key and webhook secret are set"})
		return nil
	}
	problems := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		problems = joined.Unwrap()
	}
	wrong := map[string]bool{}
	for _, problem := range problems {
		if setting, ok := errors.AsType[*settings.Error](problem); ok {
			wrong[setting.Variable] = true
		}
		const fix = "Correct it, or load the file from `testplan setup`: set -a; . ./testplan.env; set +a"
		report(Result{"settings", Failed, problem.Error(), fix})
	}
	return wrong
}

func checkGit(ctx context.Context) Result {
	out, err := git.Output(ctx, exec.CommandContext(ctx, "git", "version"))
	if err != nil {
		return Result{"git", Failed, err.Error(), installGit}
	}
	return judgeGitVersion(string(out))
}

const installGit = "Install git 2.39 or later."

var gitVersion = regexp.MustCompile(`(\d+)\.(\d+)[.\d]*`)

func judgeGitVersion(output string) Result {
	parts := gitVersion.FindStringSubmatch(output)
	if parts == nil {
		return Result{"git", Failed, fmt.Sprintf("cannot read a version in %q", output), installGit}
	}
	major, _ := strconv.Atoi(parts[1]) // both matched \d+
	minor, _ := strconv.Atoi(parts[2])
	if major < 2 || (major == 2 && minor < 39) {
		return Result{"git", Failed, parts[0] + " is too old", installGit}
	}
	return Result{Name: "git", Status: OK, Detail: parts[0]}
}

func checkDatabase(ctx context.Context, s settings.Settings) Result {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	description, err := store.Probe(ctx, store.Location{URL: s.DatabaseURL, Dir: s.DataDir})
	switch {
	case err == nil:
		return Result{Name: "database", Status: OK, Detail: description}
	case s.DatabaseURL != "":
		const fix = "Check TESTPLAN_DATABASE_URL, and that the server is up and the database exists."
		return Result{"database", Failed, err.Error(), fix}
	default:
		return Result{"database", Failed, err.Error(), "Point TESTPLAN_DATA_DIR at a folder that this user can write."}
	}
}

func checkModel(ctx context.Context, getenv func(string) string) Result {
	model, err := llm.FromEnv(getenv)
	if err != nil {
		return Result{"model", Failed, err.Error(), "Correct that variable; docs/models.md lists them."}
	}
	if model == nil {
		const detail = "TESTPLAN_MODEL is not set: rules draft, and no code leaves this machine"
		return Result{Name: "model", Status: OK, Detail: detail}
	}
	if _, err := llm.Probe(ctx, model); err != nil {
		const fix = "Check TESTPLAN_MODEL, OPENAI_BASE_URL and OPENAI_API_KEY. Until it answers, rules draft."
		return Result{"model", Failed, err.Error(), fix}
	}
	return Result{Name: "model", Status: OK, Detail: model.Name + " answered to a schema"}
}
