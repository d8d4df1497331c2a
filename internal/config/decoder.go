package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/testplan/testplan/internal/config/suggest"
)

// decoder walks YAML nodes by hand, so that each mistake keeps its line and none hides the next.
type decoder struct {
	problems []Problem
	visited  int
}

// A setter reads one value into the place that it was made for.
type setter func(*yaml.Node)

type fields map[string]setter

// maxNodes stops aliases from expanding a small file into a huge one.
const maxNodes = 100_000

func (d *decoder) fail(n *yaml.Node, format string, args ...any) {
	d.problems = append(d.problems, Problem{Line: n.Line, Message: fmt.Sprintf(format, args...)})
}

// doubt reports a value that is legal, and so takes effect, but is unlikely to do what its author meant.
func (d *decoder) doubt(n *yaml.Node, format string, args ...any) {
	d.problems = append(d.problems, Problem{Line: n.Line, Message: fmt.Sprintf(format, args...), IsDoubt: true})
}

func (d *decoder) err() error {
	if d.visited > maxNodes {
		return invalid(1, "its aliases expand to too many values")
	}
	if len(d.problems) == 0 {
		return nil
	}
	return &Error{Problems: d.problems}
}

func (d *decoder) visit(n *yaml.Node, set setter) {
	d.visited++
	if d.visited > maxNodes {
		return
	}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	set(n)
}

// mapping reads the keys of n, and reports whether all could be read.
func (d *decoder) mapping(n *yaml.Node, known fields) bool {
	if isNull(n) {
		return true
	}
	if n.Kind != yaml.MappingNode {
		d.fail(n, "expected lines of the form `key: value` here")
		return false
	}
	before, firstLine := len(d.problems), map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		set, ok := known[key.Value]
		switch {
		case !ok:
			d.visit(key, func(key *yaml.Node) {
				nearest, _ := suggest.Nearest(clip(key.Value), slices.Sorted(maps.Keys(known)))
				d.fail(key, "unknown key %q; the nearest valid key is %q", clip(key.Value), nearest)
			})
		case firstLine[key.Value] != 0:
			d.fail(key, "%q is already set on line %d", key.Value, firstLine[key.Value])
		default:
			firstLine[key.Value] = key.Line
			d.visit(value, set)
		}
	}
	return OnlyDoubts(d.problems[before:])
}

// each reads a list. One value on its own counts as a list of one.
func (d *decoder) each(set setter) setter {
	return func(n *yaml.Node) {
		switch {
		case isNull(n):
		case n.Kind == yaml.SequenceNode:
			for _, item := range n.Content {
				d.visit(item, set)
			}
		default:
			set(n)
		}
	}
}

func (d *decoder) scalar(n *yaml.Node) (string, bool) {
	value := strings.TrimSpace(n.Value)
	switch {
	case n.Kind != yaml.ScalarNode:
		d.fail(n, "expected a single value here")
	case isNull(n) || value == "":
		d.fail(n, "a value is missing here")
	case n.Style == 0 && strings.IndexAny(value, "“”‘’") == 0:
		d.fail(n, "%s has curly quotes; use straight ones", clip(value))
	default:
		return value, true
	}
	return "", false
}

func (d *decoder) text(into *string) setter {
	return func(n *yaml.Node) {
		if value, ok := d.scalar(n); ok {
			*into = value
		}
	}
}

func (d *decoder) texts(into *[]string) setter {
	return d.each(func(n *yaml.Node) {
		if value, ok := d.scalar(n); ok {
			*into = append(*into, value)
		}
	})
}

func (d *decoder) boolean(into *bool) setter {
	return func(n *yaml.Node) {
		if value, ok := d.scalar(n); ok && n.Decode(into) != nil {
			d.fail(n, "%q is neither true nor false", clip(value))
		}
	}
}

func (d *decoder) positive(into *int) setter {
	return func(n *yaml.Node) {
		var number int
		switch value, ok := d.scalar(n); {
		case !ok:
		case n.ShortTag() != "!!int" || n.Decode(&number) != nil || number < 1:
			d.fail(n, "%q is not a whole number above 0, written without quotes or commas", clip(value))
		default:
			*into = number
		}
	}
}

func oneOf[T ~string](d *decoder, into *T, choices ...T) setter {
	return func(n *yaml.Node) {
		value, ok := d.scalar(n)
		if !ok {
			return
		}
		if slices.Contains(choices, T(value)) {
			*into = T(value)
			return
		}
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = string(choice)
		}
		if nearest, typo := suggest.Nearest(clip(value), names); typo {
			d.fail(n, "unknown value %q; did you mean %q?", clip(value), nearest)
			return
		}
		d.fail(n, "unknown value %q; choose from %s", clip(value), strings.Join(names, ", "))
	}
}

func (d *decoder) someOf(into *[]string, choices []string) setter {
	return d.each(func(n *yaml.Node) {
		var choice string
		oneOf(d, &choice, choices...)(n)
		if choice != "" {
			*into = append(*into, choice)
		}
	})
}

func clip(text string) string { return fmt.Sprintf("%.80s", text) }
