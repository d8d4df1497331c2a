// Package skeleton chooses where a scenario's test belongs, writes the frame that it starts
// from, and puts a plan's frames on disk. A frame compiles, and skips until it is filled in.
package skeleton

import (
	"fmt"
	"regexp"
	"strings"
	"text/template"
	"unicode"

	"github.com/testplan/testplan/plan"
	"github.com/testplan/testplan/templates"
)

// Target is a test file that a scenario can have, with what its frame must know of the repository.
type Target struct {
	Path string
	// Test is the test that the skeleton declares. It has no name where the whole file is a program.
	Test plan.Test
	// Language is spelt as a plan shows it, such as "Go" or "C++".
	Language string
	// Steps are for the caller to fill in.
	Steps Steps

	template string
	frame    frame
}

// frame is what the templates read.
type frame struct {
	Header  string
	Regions []string
	// Test is the test's name, and Stem the file's without its extension.
	Test, Stem string
	// Snake and Camel are the scenario's name in those styles.
	Snake, Camel string

	Package, Import, Framework string
	CommonJS                   bool
}

// Code returns the frame of the target's test, with header as its opening comment.
func (t Target) Code(header string) (string, error) {
	source, err := template.ParseFS(templates.Skeletons, "skeletons/"+t.template+".tmpl")
	if err != nil {
		return "", fmt.Errorf("loading the %s skeleton: %w", t.Language, err)
	}
	data := t.frame
	data.Header = comment(header)
	data.Regions = t.Steps.comments()
	var code strings.Builder
	if err := source.Execute(&code, data); err != nil {
		return "", fmt.Errorf("writing the skeleton of %s: %w", t.Path, err)
	}
	return code.String(), nil
}

// comment makes text that stays within a one-line comment in every language. A backslash
// would continue a C comment or start a Java escape, and "??/" is C's trigraph for one.
func comment(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\\':
			return '/'
		case r == '`':
			return -1
		case !unicode.IsPrint(r):
			return ' '
		}
		return r
	}, text)
	for _, pair := range []string{"*/", "/*", "??"} {
		for strings.Contains(text, pair) {
			text = strings.ReplaceAll(text, pair, pair[:1]+" "+pair[1:])
		}
	}
	return strings.Join(strings.Fields(text), " ")
}

// SkipReason is what every frame gives as its reason to skip.
const SkipReason = "not written yet"

var todoRegion = regexp.MustCompile(`(?i)\bTODO\W{0,3}(workload|faults?|oracle)\b`)

// Unfinished reports whether a test still has a TODO region of its skeleton.
func Unfinished(content []byte) bool { return todoRegion.Match(content) }
