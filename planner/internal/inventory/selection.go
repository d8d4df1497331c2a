package inventory

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/source"
)

// Exclusion is code that is out of scope for one reason.
type Exclusion struct {
	Reason string
	// Places are top-level folders, or the patterns that were given.
	Places []string
	Files  int
}

// selection sorts the files of code by what the inventory does with them.
type selection struct {
	production, tests, schemas []string
	left                       []Exclusion
}

func selectFiles(request Request) (selection, error) {
	paths := request.Tree.Paths()
	for _, pattern := range slices.Concat(request.Include, request.Exclude) {
		if !doublestar.ValidatePattern(pattern) {
			return selection{}, fmt.Errorf("%q is not a valid glob", pattern)
		}
		if !slices.ContainsFunc(paths, func(file string) bool { return matches(pattern, file) }) {
			return selection{}, fmt.Errorf(
				"%q matches no committed file; give a folder or a glob from the top of the repository", pattern)
		}
	}
	var s selection
	for _, file := range paths {
		isSchema := path.Ext(file) == ".proto"
		if language.Of(file) == "" && !isSchema {
			continue
		}
		role := request.Tree.Role(file)
		if role == source.RoleTest || role == source.RoleSource && source.IsTestSupport(file) {
			if !isSchema && !strings.Contains("/"+file, "/testdata/") {
				s.tests = append(s.tests, file)
			}
			continue
		}
		switch reason, place := whyOut(request, file, role); {
		case reason != "":
			s.left = leaveOut(s.left, reason, place)
		case isSchema:
			s.schemas = append(s.schemas, file)
		default:
			s.production = append(s.production, file)
		}
	}
	return s, nil
}

// leaveOut counts one more file that is out of scope.
func leaveOut(left []Exclusion, reason, place string) []Exclusion {
	i := slices.IndexFunc(left, func(e Exclusion) bool { return e.Reason == reason })
	if i < 0 {
		i, left = len(left), append(left, Exclusion{Reason: reason})
	}
	left[i].Files++
	if !slices.Contains(left[i].Places, place) {
		left[i].Places = append(left[i].Places, place)
	}
	return left
}

// whyOut says why a file is out of scope, and names its pattern or top folder. Both are empty for one that is in.
func whyOut(request Request, file string, role source.Role) (reason, place string) {
	top, _, _ := strings.Cut(file, "/")
	for _, pattern := range slices.Concat(request.Exclude, request.Ignore) {
		if matches(pattern, file) {
			return "excluded", pattern
		}
	}
	included := len(request.Include) == 0
	for _, pattern := range request.Include {
		if matches(pattern, file) {
			included = true
			// Only a pattern that itself points into examples or tools brings them in.
			inside := path.Join(pattern, "x"+path.Ext(file))
			if whyNotProduct(inside, source.RoleOf(inside)) != "" {
				return "", ""
			}
		}
	}
	if reason := whyNotProduct(file, role); reason != "" {
		return reason, top
	}
	if !included {
		return "not included", top
	}
	return "", ""
}

// whyNotProduct says why code is no part of the product, or nothing where it is.
func whyNotProduct(file string, role source.Role) string {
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

// matches takes a folder for all that is below it.
func matches(pattern, file string) bool {
	pattern = path.Clean(pattern)
	return pattern == "." ||
		doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
}
