package inventory

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
)

// Exclusion is code that is out of scope for one reason.
type Exclusion struct {
	Reason string
	// Places are top-level folders, or the patterns that were given.
	Places []string
	Files  int
}

type choice struct {
	production, tests, schemas []string
	left                       []Exclusion
}

func choose(request Request) (choice, error) {
	paths := request.Tree.Paths()
	for _, pattern := range slices.Concat(request.Include, request.Exclude) {
		if !doublestar.ValidatePattern(pattern) {
			return choice{}, fmt.Errorf("%q is not a valid glob", pattern)
		}
		if !slices.ContainsFunc(paths, func(file string) bool { return matches(pattern, file) }) {
			return choice{}, fmt.Errorf("%q matches no committed file; give a folder or a glob from the top of the repository", pattern)
		}
	}
	var c choice
	for _, file := range paths {
		isSchema := path.Ext(file) == ".proto"
		if syntax.LanguageOf(file) == "" && !isSchema {
			continue
		}
		role := request.Tree.Role(file)
		if role == source.RoleTest || role == source.RoleSource && fixture.MatchString(file) {
			if !isSchema && !strings.Contains("/"+file, "/testdata/") {
				c.tests = append(c.tests, file)
			}
			continue
		}
		switch reason, place := whyOut(request, file, role); {
		case reason != "":
			c.leave(reason, place)
		case isSchema:
			c.schemas = append(c.schemas, file)
		default:
			c.production = append(c.production, file)
		}
	}
	return c, nil
}

func (c *choice) leave(reason, place string) {
	i := slices.IndexFunc(c.left, func(e Exclusion) bool { return e.Reason == reason })
	if i < 0 {
		i, c.left = len(c.left), append(c.left, Exclusion{Reason: reason})
	}
	c.left[i].Files++
	if !slices.Contains(c.left[i].Places, place) {
		c.left[i].Places = append(c.left[i].Places, place)
	}
}

func whyOut(request Request, file string, role source.Role) (reason, place string) {
	top, _, _ := strings.Cut(file, "/")
	for _, pattern := range slices.Concat(request.Exclude, request.Ignore) {
		if matches(pattern, file) {
			return "excluded", pattern
		}
	}
	included, aside := len(request.Include) == 0, asideOf(file, role)
	for _, pattern := range request.Include {
		if matches(pattern, file) {
			included = true
			// Only a pattern that itself points into examples or tools brings them in.
			if inside := path.Join(pattern, "x"+path.Ext(file)); asideOf(inside, source.RoleOf(inside)) != "" {
				return "", ""
			}
		}
	}
	switch {
	case aside != "":
		return aside, top
	case !included:
		return "not included", top
	}
	return "", ""
}

// asideOf says why code is no part of the product, or nothing where it is.
func asideOf(file string, role source.Role) string {
	top, _, _ := strings.Cut(file, "/")
	switch {
	case role == source.RoleExample:
		return "examples"
	case role == source.RoleBenchmark:
		return "benchmarks"
	case role == source.RoleVendored || role == source.RoleGenerated:
		return "vendored or generated code"
	case role != source.RoleSource && role != source.RoleSchema, source.IsToolFolder(top):
		return "tools"
	}
	return ""
}

// fixture matches test helpers and doubles that lie among production code, since other packages' tests import them.
var fixture = regexp.MustCompile(`(^|/)(testing(_\w+)?\.go$|(fake|mock)\w*/)`)

// matches takes a folder for all that is below it.
func matches(pattern, file string) bool {
	pattern = path.Clean(pattern)
	return pattern == "." || doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
}
