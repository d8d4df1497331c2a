// Package manual explains rules, signals and the catalog, for `testplan explain` and for the
// generated pages under docs/.
package manual

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/checks"
	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/internal/catalog"
	"github.com/testplan/testplan/internal/config/suggest"
)

// Topic is one thing that an id names.
type Topic struct {
	Kind, ID string
	// Body is Markdown. Only a reference page has a heading of its own.
	Body string
}

// Topics is in order of kind.
type Topics []Topic

// All returns every topic, with the pitfalls of c.
func All(c *catalog.Catalog) Topics {
	topics := slices.Concat(rules(), signals())
	for _, p := range c.Pitfalls {
		topics = append(topics, Topic{"pitfall", p.ID, p.Markdown()})
	}
	for _, checker := range c.Checkers {
		topics = append(topics, Topic{"checker", checker.ID, describeChecker(c, checker)})
	}
	for _, n := range c.Nemeses {
		topics = append(topics, Topic{"nemesis", n.ID, fmt.Sprintf("%s\n\nLanding evidence: %s.\n", n.Does, n.Landing)})
	}
	for _, name := range catalog.References() {
		page, _ := catalog.Reference(name)
		topics = append(topics, Topic{"reference", name, page})
	}
	return topics
}

func rules() Topics {
	var topics Topics
	for _, rule := range checks.Rules() {
		paragraphs := slices.DeleteFunc([]string{
			fmt.Sprintf("%s Default level: %s.", rule.Summary, rule.Severity), rule.Doc, "**To clear it:** " + rule.Fix,
		}, func(text string) bool { return text == "" })
		topics = append(topics, Topic{"rule", rule.ID, strings.Join(paragraphs, "\n\n") + "\n"})
	}
	return topics
}

func signals() Topics {
	var topics Topics
	for _, signal := range diffscope.SignalRules() {
		body := fmt.Sprintf("%s\n\nPitfalls: %s.\n", signal.Why, strings.Join(signal.Pitfalls, ", "))
		topics = append(topics, Topic{"signal", signal.ID, body})
	}
	return topics
}

func describeChecker(c *catalog.Catalog, checker catalog.Checker) string {
	body := checker.Checks + "\n"
	if checker.Tools != "" {
		body += "\nTools: " + checker.Tools + ".\n"
	}
	for _, pick := range c.Picker {
		if slices.Contains(pick.Checkers, checker.ID) {
			body += fmt.Sprintf("\nPicked for a %s claim on the model: %s.\n", pick.ClaimCategory, pick.Model)
		}
	}
	return body
}

// IDs lists the ids.
func (ts Topics) IDs() []string {
	ids := make([]string, len(ts))
	for i, t := range ts {
		ids[i] = t.ID
	}
	return ids
}

// Index lists the ids by kind, for a terminal.
func (ts Topics) Index() string {
	const width = 96
	var b strings.Builder
	column := 0
	for i, t := range ts {
		if i == 0 || t.Kind != ts[i-1].Kind {
			fmt.Fprintf(&b, "\n\n%s:", t.Kind)
			column = width
		}
		if column+len(t.ID) > width {
			b.WriteString("\n")
			column = 0
		}
		b.WriteString("  " + t.ID)
		column += len(t.ID) + 2
	}
	return strings.TrimLeft(b.String(), "\n") + "\n"
}

// Explain returns every topic of an id, which may be spelt as a plan would spell it.
func (ts Topics) Explain(written string) (string, error) {
	id := strings.TrimSuffix(path.Base(strings.ToLower(strings.Trim(written, "` "))), ".md")
	id = strings.NewReplacer("_", "-", " ", "-").Replace(id)
	var found []string
	for _, t := range ts {
		switch {
		case t.ID != id:
		case t.Kind == "reference":
			found = append(found, t.Body)
		default:
			found = append(found, fmt.Sprintf("# %s (%s)\n\n%s", t.ID, t.Kind, t.Body))
		}
	}
	if len(found) > 0 {
		return strings.Join(found, "\n"), nil
	}
	if nearest, typo := suggest.Nearest(id, ts.IDs()); typo {
		return "", fmt.Errorf("nothing has the id %q; did you mean %q?", written, nearest)
	}
	return "", fmt.Errorf("nothing has the id %q; `testplan explain` lists them all", written)
}
