package actions

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/testplan/testplan/internal/service/names"
)

const (
	maxJobMinutes = 120
	// ephemeralRunners is the line with which an owner vouches for runners that are not GitHub's standard ones.
	ephemeralRunners = "# testplan: our runners are ephemeral and isolated"
)

// The keys that are known to be safe. Any other is refused, as GitHub may add one that grants something.
var (
	workflowKeys = strings.Fields("name run-name on permissions cache-mode env defaults jobs")
	jobKeys      = strings.Fields(`name runs-on timeout-minutes permissions cache-mode strategy needs if
		env defaults container services outputs steps`)
)

var (
	hostedRunner = regexp.MustCompile(`^(ubuntu|macos)-(latest|slim|\d+(\.\d+)?)(-arm|-intel|-x?large)?$`)
	// An expression may hold "}}" in a string, so these look at all that follows its start.
	secretInExpression = regexp.MustCompile(`(?is)\$\{\{.*\bsecrets\b`)
	inputInExpression  = regexp.MustCompile(`(?is)\$\{\{.*\binputs\b`)
)

// CheckWorkflow returns the first reason why a pull request's code must not run under a workflow, or why
// the App could not use it.
func CheckWorkflow(text []byte) error {
	w, err := decodeWorkflow(text)
	if err != nil {
		return err
	}
	if err := w.checkKeys(workflowKeys); err != nil {
		return err
	}
	triggers := w.child("on")
	inputs := slices.Sorted(maps.Keys(triggers.child("workflow_dispatch").child("inputs")))
	switch title := names.RunTitle("${{ inputs.nonce }}"); {
	case len(triggers) != 1 || !slices.Equal(inputs, inputNames):
		return fmt.Errorf("its only trigger must be workflow_dispatch, with the inputs %q", inputNames)
	case w.text("run-name") != title:
		return errors.New("its run-name must be " + title)
	case w.text("cache-mode") != "none":
		return errors.New("it must set cache-mode: none")
	case !w.onlyReads():
		return errors.New("it must set permissions, and grant no more than contents: read")
	case mentionsSecret(map[string]any(w), ""):
		return errors.New("it must not refer to secrets")
	}
	vouched := slices.Contains(strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n"), ephemeralRunners)
	jobs := w.child("jobs")
	for _, name := range slices.Sorted(maps.Keys(jobs)) {
		if err := checkJob(jobs.child(name), vouched); err != nil {
			return fmt.Errorf("in the job %.40q, %w", name, err)
		}
	}
	return nil
}

func decodeWorkflow(text []byte) (mapping, error) {
	var w map[string]any
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&w); err != nil {
		return nil, fmt.Errorf("it is not a workflow: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil, errors.New("it holds more than one YAML document")
	}
	return w, nil
}

func checkJob(job mapping, runnersAreVouchedFor bool) error {
	if err := job.checkKeys(jobKeys); err != nil {
		return err
	}
	_, setsPermissions := job["permissions"]
	_, setsCacheMode := job["cache-mode"]
	minutes, _ := strconv.Atoi(job.text("timeout-minutes"))
	switch {
	case setsPermissions && !job.onlyReads():
		return errors.New("permissions must grant no more than contents: read")
	case setsCacheMode && job.text("cache-mode") != "none":
		return errors.New("cache-mode must be none")
	case minutes < 1 || minutes > maxJobMinutes:
		return fmt.Errorf("timeout-minutes must be a number up to %d", maxJobMinutes)
	case !hostedRunner.MatchString(job.text("runs-on")) && !runnersAreVouchedFor:
		return fmt.Errorf("runs-on must be one of GitHub's standard runners, unless the file has the line %q",
			ephemeralRunners)
	}
	steps, _ := job["steps"].([]any)
	for _, each := range steps {
		step := asMapping(each)
		if step == nil {
			return errors.New("a step has no keys, or one that is not a string")
		}
		checksOut := strings.HasPrefix(strings.ToLower(step.text("uses")), "actions/checkout")
		if checksOut && step.child("with").text("persist-credentials") != "false" {
			return errors.New("actions/checkout must have persist-credentials: false")
		}
		if inputInExpression.MatchString(step.text("run")) {
			return errors.New("a script must get the inputs through env, and not by an expression")
		}
	}
	return nil
}

// mentionsSecret looks at every key and value under a key. A condition is an expression without the braces.
func mentionsSecret(value any, key string) bool {
	if list, ok := value.([]any); ok {
		return slices.ContainsFunc(list, func(item any) bool { return mentionsSecret(item, "") })
	}
	if m, ok := value.(map[string]any); ok {
		for key, item := range m {
			if mentionsSecret(key, "") || mentionsSecret(item, key) {
				return true
			}
		}
		return false
	}
	text := fmt.Sprint(value)
	if key == "if" {
		text = "${{ " + text
	}
	return secretInExpression.MatchString(text)
}

// mapping is a part of a workflow. Most of its values may take several forms, so they stay untyped, and
// one in a form that is not expected reads as missing.
type mapping map[string]any

func asMapping(value any) mapping {
	m, _ := value.(map[string]any)
	return m
}

func (m mapping) child(key string) mapping { return asMapping(m[key]) }

func (m mapping) text(key string) string {
	if m[key] == nil {
		return ""
	}
	return fmt.Sprint(m[key])
}

func (m mapping) checkKeys(allowed []string) error {
	if m == nil {
		return errors.New("there are no keys, or one is not a string")
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if !slices.Contains(allowed, key) {
			return fmt.Errorf("the key %.40q is not allowed", key)
		}
	}
	return nil
}

// onlyReads reports whether permissions are set, and grant nothing beyond reading the repository.
func (m mapping) onlyReads() bool {
	permissions := m.child("permissions")
	for name := range permissions {
		level := permissions.text(name)
		if readsContents := name == "contents" && level == "read"; !readsContents && level != "none" {
			return false
		}
	}
	return permissions != nil
}
