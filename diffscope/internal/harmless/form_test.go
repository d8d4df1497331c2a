package harmless

import (
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/code/syntax"
)

func TestNothingIsHarmlessInALanguageWithNoReducer(t *testing.T) {
	formOf := func(code string) *Form {
		return Reduce(t.Context(), nil, "a.new", &syntax.File{Language: "new", Source: code}, syntax.Concrete{})
	}
	before := formOf("// a\nsync()\n")
	for _, edited := range []string{"// b\nsync()\n", "// a\n  sync()\n", "// a\n\nsync()\n", ""} {
		if proof := Compare(t.Context(), nil, before, formOf(edited)); proof != nil {
			t.Errorf("%q is harmless for %v", edited, proof.Reasons)
		}
	}
	if why := before.Inert(); why != "" {
		t.Errorf("the file is inert for %s", why)
	}
	if got := before.Spell(syntax.Lines{Line: 2, EndLine: 2}); strings.TrimSpace(got) != "sync()" {
		t.Errorf("a fingerprint would see %q on line 2", got)
	}
}
