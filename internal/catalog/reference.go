package catalog

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/testplan/testplan/templates"
)

// Reference returns the page that a plan cites as references/<name>.md. The folder and the
// extension are optional.
func Reference(name string) (page string, ok bool) {
	page, ok = referencePages()[strings.TrimSuffix(path.Base(name), ".md")]
	return page, ok
}

// References lists the names of the reference pages, without folder or extension.
func References() []string { return slices.Sorted(maps.Keys(referencePages())) }

// The pages are templates over the catalog, so that no fact in them is written twice.
var referencePages = sync.OnceValue(func() map[string]string {
	sources := template.New("").Funcs(template.FuncMap{"join": join})
	pages := map[string]string{}
	for _, source := range template.Must(sources.ParseFS(templates.Catalog(), "references/*.md")).Templates() {
		var page strings.Builder
		if err := source.Execute(&page, Default()); err != nil {
			panic("an embedded reference page is invalid: " + err.Error())
		}
		pages[strings.TrimSuffix(source.Name(), ".md")] = page.String()
	}
	return pages
})

// Markdown describes the pitfall, without a heading.
func (p Pitfall) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s\n\n", p.Failure, strings.TrimPrefix(p.Mechanism, p.Failure))
	for _, f := range []field{
		{"Hypothesis", p.Hypothesis + "."},
		{"Claim categories", join(p.ClaimCategories)},
		{"Techniques", join(p.Techniques)},
		{"Nemeses", join(p.Nemeses)},
		{"Workload", p.Workload},
		{"Faults", p.Faults},
		{"Oracle", p.Oracle},
		{"Model and checker", p.Model + ", " + p.Checker},
	} {
		fmt.Fprintf(&b, "- **%s:** %s\n", f.name, f.value)
	}
	return b.String()
}

func join(words []string) string { return strings.Join(words, ", ") }
