package bump

import (
	"slices"
	"strings"
	"testing"
)

func TestBothFormatsOfYarnAreRead(t *testing.T) {
	for _, lock := range []string{
		"\"a@^1\", a@^1.0:\n  version \"1.0.N\"\n  dependencies:\n    \"@s/b\" \"^1\"\n",
		"__metadata:\n  version: 8\n\n\"a@npm:^1, a@npm:^1.0\":\n  version: 1.0.N\n  resolution: \"a@npm:1.0.N\"\n",
	} {
		before, after := strings.ReplaceAll(lock, "N", "1"), strings.ReplaceAll(lock, "N", "2")
		got, ok := Read("yarn.lock", before, after, func(string) string { return "" })
		if want := []Bump{{Name: "a", From: "1.0.1", To: "1.0.2"}}; !ok || !slices.Equal(got, want) {
			t.Errorf("got %v, %t from\n%s", got, ok, lock)
		}
	}
}
