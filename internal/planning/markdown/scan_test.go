package markdown

import (
	"fmt"
	"strings"
	"testing"
)

func TestScan(t *testing.T) {
	kinds := strings.Fields("paragraph item heading head row fence tag comment rule front")
	for source, want := range map[string]string{
		"# One #\nTwo\n---\n#three":                        `1 heading "One", 2 heading "Two", 4 paragraph "#three"`,
		"a\nb\n\n* c\n  d\n  + [x] e":                      `1 paragraph "a\nb", 4 item "c\nd", 6 item "e"`,
		"wrapped at\n3. Then\n>= 2":                        `1 paragraph "wrapped at\n3. Then\n>= 2"`,
		"- a\n**Oracle:** b":                               `1 item "a", 2 paragraph "**Oracle:** b"`,
		"a | b\n--|--\nc\\|d | e<br>f\n| `g|h` | i |":      "1 head \"a | b\", 3 row \"c|d | e f\", 4 row \"`g|h` | i\"",
		"  ````md\n  # a\n  ```\n  ````\n***":              "1 fence \"# a\\n```\", 5 rule \"\"",
		"---\na: b\n---\n<details><summary>c</summary>":    `1 front "a: b", 4 tag "c"`,
		"<!-- a\n# b -->\nc <!-- d --> `<!-- e -->`":       "1 comment \"\", 3 paragraph \"c  `<!-- e -->`\"",
		"<!-- never closed\n\n# a":                         `1 paragraph "<!-- never closed", 3 heading "a"`,
		"> [!NOTE]\n> - a":                                 `1 paragraph "[!NOTE]", 2 item "a"`,
		"__A:__ _b_ _c_, d_e_f, _INBOX, __init__.py `_g_`": "1 paragraph \"**A:** *b* *c*, d_e_f, _INBOX, __init__.py `_g_`\"",
	} {
		nodes, err := Scan(strings.Split(source, "\n"), func(Node, string, int) bool { return false })
		var got []string
		for _, node := range nodes {
			got = append(got, fmt.Sprintf("%d %s %q", node.Line(), kinds[node.Kind], node.Text))
		}
		if got := strings.Join(got, ", "); got != want || err != nil {
			t.Errorf("%q: %v\n got %s\nwant %s", source, err, got, want)
		}
	}
}
