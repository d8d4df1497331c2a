// Package runner executes a workflow's steps on this machine, for the stand-in's Actions.
//
// It knows dispatch inputs, a matrix of one dimension, scripts, actions/checkout and
// actions/upload-artifact. An actions/setup-* step does nothing, so the machine's own toolchain is used.
// Any other step or expression fails its job. Services and containers are not started.
package runner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// maxInputs is how many characters GitHub allows all of a dispatch's inputs.
const maxInputs = 65_535

// Workflow is the part of a workflow's file that the runner acts on.
type Workflow struct {
	Name    string
	RunName string `yaml:"run-name"`
	On      struct {
		Dispatch *struct {
			Inputs map[string]struct{ Required bool }
		} `yaml:"workflow_dispatch"`
	}
	Env  map[string]string
	Jobs map[string]job
}

type job struct {
	Strategy struct{ Matrix map[string]string }
	Minutes  int `yaml:"timeout-minutes"`
	Env      map[string]string
	Steps    []step
}

type step struct {
	Uses, Run, If string
	With, Env     map[string]string
}

// Parse reads a workflow's file.
func Parse(text string) (w Workflow, err error) {
	if err := yaml.Unmarshal([]byte(text), &w); err != nil {
		return Workflow{}, err
	}
	return w, nil
}

// Dispatch checks a dispatch's inputs as GitHub does, and returns the run's title.
func (w Workflow) Dispatch(inputs map[string]string) (title string, err error) {
	if w.On.Dispatch == nil {
		return "", errors.New("the workflow does not have the workflow_dispatch trigger")
	}
	size := 0
	for name, value := range inputs {
		if _, ok := w.On.Dispatch.Inputs[name]; !ok {
			return "", fmt.Errorf("unexpected input %q", name)
		}
		size += len(name) + len(value)
	}
	for name, input := range w.On.Dispatch.Inputs {
		if input.Required && inputs[name] == "" {
			return "", fmt.Errorf("required input %q not provided", name)
		}
	}
	if size > maxInputs {
		return "", errors.New("inputs are too large")
	}
	return contextOf(inputs).expand(cmp.Or(w.RunName, w.Name))
}

// values are what expressions can name, such as inputs.head.
type values map[string]string

func contextOf(inputs map[string]string) values {
	v := values{}
	for name, value := range inputs {
		v["inputs."+name] = value
	}
	return v
}

var (
	expression = regexp.MustCompile(`\$\{\{\s*(.*?)\s*}}`)
	indexed    = regexp.MustCompile(`^(\w+)\[(.+)]$`)
	fromJSON   = regexp.MustCompile(`^\$\{\{\s*fromJSON\((.+)\)\s*}}$`)
)

func (v values) expand(text string) (expanded string, err error) {
	expanded = expression.ReplaceAllStringFunc(text, func(match string) string {
		name := expression.FindStringSubmatch(match)[1]
		if parts := indexed.FindStringSubmatch(name); parts != nil {
			name = parts[1] + "." + v[parts[2]]
		}
		value, ok := v[name]
		if !ok {
			err = fmt.Errorf("the stand-in cannot evaluate %s", match)
		}
		return value
	})
	return expanded, err
}

func (v values) expandAll(texts map[string]string) (map[string]string, error) {
	expanded := map[string]string{}
	for key, text := range texts {
		value, err := v.expand(text)
		if err != nil {
			return nil, err
		}
		expanded[key] = value
	}
	return expanded, nil
}

// variants returns the values for each job that a matrix makes.
func (j job) variants(inputs map[string]string) (variants []values, err error) {
	if len(j.Strategy.Matrix) == 0 {
		return []values{contextOf(inputs)}, nil
	}
	for name, text := range j.Strategy.Matrix {
		source := fromJSON.FindStringSubmatch(text)
		if source == nil || len(j.Strategy.Matrix) > 1 {
			return nil, errors.New("the stand-in knows only a matrix of one list from fromJSON")
		}
		var list []string
		if err := json.Unmarshal([]byte(contextOf(inputs)[source[1]]), &list); err != nil {
			return nil, fmt.Errorf("the matrix: %w", err)
		}
		for _, value := range list {
			variant := contextOf(inputs)
			variant["matrix."+name] = value
			variants = append(variants, variant)
		}
	}
	return variants, nil
}
