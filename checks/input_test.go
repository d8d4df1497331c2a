package checks

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/plantest"
)

func TestOrnamentsChangeNoFinding(t *testing.T) {
	heading := regexp.MustCompile(`(?m)^(#+) (.*)$`)
	inHeadings := func(layout string) func(string) string {
		return func(text string) string { return heading.ReplaceAllString(text, layout) }
	}
	ornaments := map[string]func(string) string{
		"anchor first":  inHeadings(`$1 <a name="x"></a>$2`),
		"anchor around": inHeadings(`$1 <a id="x">$2</a>`),
		"anchor last":   inHeadings(`$1 $2 {#x-1}`),
		"link":          inHeadings(`$1 [$2](#x)`),
		"emoji":         inHeadings("$1 ⚠️ 🧪 $2 ✅"),
		"emoji by name": inHeadings("$1 :test_tube: $2"),
		"CRCRLF":        strings.NewReplacer("\n", "\r\r\n").Replace,
		"escapes": func(text string) string {
			pieces := strings.Split(text, "`")
			for i := 0; i < len(pieces); i += 2 {
				pieces[i] = regexp.MustCompile(`([a-z]|[A-Z]\d)([.,:()/-])`).ReplaceAllString(pieces[i], `$1\$2`)
			}
			return strings.Join(pieces, "`")
		},
	}
	broken := plantest.Edit(t, plantest.Change, value("Closes", "H9")...)
	for _, text := range []string{plantest.Change, plantest.Project, plantest.Terse, broken} {
		want := run(t, text)
		for name, add := range ornaments {
			if got := run(t, add(text)); !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", name, got, want)
			}
		}
	}
}

func TestConflictsAndEmptyRangesAreErrors(t *testing.T) {
	const closes = "- **Closes:** H1\n"
	expect(t, plantest.Change,
		fails("unreadable-plan", closes, "<<<<<<< HEAD\n"+closes+"=======\n- **Closes:** H2\n>>>>>>> main\n"),
		fails("unreadable-plan", closes, closes+">>>>>>> main\n"),
		fails("unknown-reference", value("Closes", "H1–H40")...),
		fails("unknown-reference", value("Closes", "H1–H12345678")...),
		fails("unknown-reference", value("Closes", "H1 to H"+strings.Repeat("9", 30))...),
	)
}

func TestABoldLeadInHidesNoCategory(t *testing.T) {
	const rest = " Durability: H1. Liveness: H2. Partial failure: H1. Idempotency: H1. Upgrade: H1." +
		" Configuration: H1. Performance: H2.\n\n## 6."
	for _, lead := range []string{"**Categories.**", "*Categories.*", "**Category coverage.**", "Categories.", "**Categories:**"} {
		expect(t, plantest.Change, clean("Categories:…## 6.", lead+" Correctness: H1, H2."+rest))
	}
}
