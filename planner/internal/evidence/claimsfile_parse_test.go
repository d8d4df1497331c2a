package evidence

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestEveryLayoutOfTheClaimsFileGivesTheSameClaims(t *testing.T) {
	const (
		a, b = "A café's order is kept.", "No caller waits long."
		list = "## Ordering\n\n- " + a + "\n\n## Fairness\n\n- " + b + "\n"
		want = "[ordering] " + a + " [fairness] " + b + " "
	)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
	for name, text := range map[string]string{
		"list":         list,
		"UTF-16":       wide,
		"BOM":          "\uFEFF" + list,
		"Windows-1252": strings.ReplaceAll(list, "é", "\xE9"),
		"CR":           strings.ReplaceAll(list, "\n", "\r"),
		"CRCRLF":       strings.ReplaceAll(list, "\n", "\r\r\n"),
		"odd spaces":   strings.NewReplacer("- ", "-\u00A0", " ", "\u2009").Replace(list),
		"tasks":        strings.Replace(strings.Replace(list, "- ", "- [ ] ", 1), "- No", "* [x] No", 1),
		"subheading":   strings.Replace(list, "- A", "### Orders\n- A", 1),
		"front matter": "---\ntags:\n- one tag\n---\n" + list,
		"paragraphs":   "Ordering\n--------\n" + a + "\n\n**Fairness**\n\n" + b,
		"labels":       "Our promises.\n\n1. **Ordering:** " + a + "\n2. " + b + " (fairness)",
		"nested":       "- Ordering\n  - Orders\n    - " + a + "\n- Fairness claims:\n\t- " + b,
		"nested field": "- " + a + "\n  - Category: ordering\n- " + b + "\n  - Category: fairness",
		"table":        "| Claim | Category | Why |\n|-|-|-|\n| " + a + " | Ordering | a remark that is longer than the claim |\n| " + b + " | fairness | |",
		"other table":  "Id | Kind | Text\n--|--|--\n1 | ordering | " + a + "\n2 | fairness | " + b,
	} {
		claims, err := parseClaims("claims.md", text)
		var got strings.Builder
		for _, c := range claims {
			fmt.Fprint(&got, c.Categories, " ", c.Text, " ")
		}
		if err != nil || got.String() != want {
			t.Errorf("%s: got %q, %v", name, got.String(), err)
		}
	}
	if _, err := parseClaims("claims.md", wide[2:]); err == nil {
		t.Error("UTF-16 with no byte order mark was read")
	}
}
