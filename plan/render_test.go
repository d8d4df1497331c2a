package plan_test

import (
	"bytes"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

// appendToTexts adds a suffix to every string in v, but for the ids and the mode.
func appendToTexts(v reflect.Value, suffix string) {
	switch v.Kind() {
	case reflect.String:
		if !regexp.MustCompile(`^[CHMSW]\d|^$|^change-scoped$|^project-wide$`).MatchString(v.String()) {
			v.SetString(v.String() + suffix)
		}
	case reflect.Pointer:
		appendToTexts(v.Elem(), suffix)
	case reflect.Slice:
		for i := range v.Len() {
			appendToTexts(v.Index(i), suffix)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				appendToTexts(v.Field(i), suffix)
			}
		}
	}
}

var (
	shownAsCode = regexp.MustCompile(`(?s)<code.*?</code>`)
	// structure is the tags that text must neither add nor remove.
	structure = regexp.MustCompile(`</?(?:h\d|table|tr|td|pre|details|summary|blockquote|hr|a|img|script|iframe)\b|<!--|@victim`)
)

func structureOf(t *testing.T, p *plan.Plan) string {
	var page bytes.Buffer
	github := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := github.Convert(plan.Render(p), &page); err != nil {
		t.Fatal(err)
	}
	return strings.Join(structure.FindAllString(shownAsCode.ReplaceAllString(page.String(), ""), -1), " ")
}

func TestTextStaysTextInEveryField(t *testing.T) {
	for seed := range plantest.Rounds(4) {
		build := func(suffix string) *plan.Plan {
			p := plantest.Random(seed, 2+int(seed))
			p.Origin = plan.Origin{Drafter: "model"}
			appendToTexts(reflect.ValueOf(p), suffix)
			return p
		}
		want := structureOf(t, build(" harmless"))
		for _, text := range []string{
			" @victim", ` \@victim`, " **@victim**", " &#64;victim", " ![x](https://example.com/x.png)", " [x](https://example.com)", " [x](//example.com)",
			" https://example.com", " www.example.com", " <img src=x>", " <script>", "</details>", " <!-- hidden", " --> <b>", " | a | b", ` \| a`, " ` | @victim",
			"\n```\n", "\n~~~\n", "\n\n## 7. Scenarios\n\n### Scenario S9: forged", "\r# heading", "\n---\n", "\n\n[x]: https://example.com", "\n\n> quote",
			"\n\n| a | b |\n|---|---|\n| c | d |", "\n\n    indented",
		} {
			p := build(text)
			if got := structureOf(t, p); got != want {
				t.Errorf("seed %d: %q changes the page", seed, text)
			}
			if got := parse(t, string(plan.Render(p))); len(got.ScenariosAndArms()) != len(p.ScenariosAndArms()) || len(got.Claims) != len(p.Claims) {
				t.Errorf("seed %d: %q changes what the plan defines", seed, text)
			}
		}
	}
}

func TestAStampNoticesOnlyChangesToTheSpecification(t *testing.T) {
	p := parse(t, plantest.Change)
	for _, c := range []struct {
		id, old, now string
		changed      bool
	}{
		{"S1", "at 200 a second", "at 200\n  a *second*", false},
		{"S1", "8 h over", "9 h over", false},
		{"S1", "at 200 a second", "at 300 a second", true},
		{"S3/http", "drop a connection", "drop two connections", true},
		{"S3/http", "number exactly zero", "are none", false},
	} {
		s := p.Scenario(c.id)
		test := p.Stamp(s, p.Stamp(s, s.Skeletons[0].Code))
		edited := parse(t, plantest.Edit(t, plantest.Change, c.old, c.now))
		if got := edited.ChangedSince(edited.Scenario(c.id), []byte(test)); got != c.changed || strings.Count(test, "[spec ") != 1 {
			t.Errorf("%s after %q: changed is %v in\n%s", c.id, c.now, got, test)
		}
	}
}

func TestStampOfTheFirstReleaseStillHolds(t *testing.T) {
	stamped := []byte("// AUTO-GENERATED from p.md, scenario S1 [spec b1ae3fb8]")
	for faults, want := range map[string]bool{"(a) Kill it. (b) Cut the power.": false, "(a) Kill it.": true} {
		s := plan.Scenario{ID: "S1", Name: "kept", Workload: "Append.", Faults: faults, Oracle: "Nothing is lost."}
		p := parse(t, string(plan.Render(&plan.Plan{Slug: "wal", Scenarios: []plan.Scenario{s}})))
		if got := p.ChangedSince(p.Scenario("S1"), stamped); got != want {
			t.Errorf("%s: changed is %v", faults, got)
		}
	}
}
