package checks

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/testkit/plantest"
	"github.com/testplan/testplan/plan"
)

// planOfSize returns a valid plan of about that many bytes.
func planOfSize(size int) string {
	const bytesPerClaim = 3000
	claims := size / bytesPerClaim
	claims = claims * size / len(plan.Render(plantest.Random(1, claims)))
	return string(plan.Render(plantest.Random(1, claims+1)))
}

func benchmark(b *testing.B, text string) {
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := Run(b.Context(), Request{Markdown: []byte(text)}); err != nil && !errors.Is(err, plan.ErrTooLarge) {
			b.Fatal(err)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, size := range []int{50, 500, 5000} {
		b.Run(fmt.Sprint(size, "KB"), func(b *testing.B) { benchmark(b, planOfSize(size*1000)) })
	}
	for name, text := range plantest.Plans(b) {
		b.Run(name, func(b *testing.B) { benchmark(b, text) })
	}
}

// floods repeat a piece of text at one place, in the shapes that could cost quadratic time. A # counts up.
var floods = []struct{ name, before, piece string }{
	{"backticks", "eight publishers", "` `` "},
	{"stars", "eight publishers", "**a "},
	{"brackets", "eight publishers", "([“"},
	{"comments", "eight publishers", "<!-- a "},
	{"ignores", "- **Workload:**", "<!-- testplan-ignore vague-oracle: so -->\n"},
	{"citations", "eight publishers", "a.go:# \""},
	{"ranges", "eight publishers", "C1-C499 "},
	{"unknown ids", "H1\n- **Technique", "H# "},
	{"labels", "- **Workload:**", "- **Oracle:** a\n"},
	{"wrapped lines", "eight publishers", "and so on\n  "},
	{"surfaces", "the publish call", "a#, "},
	{"headings", "## 9.", "## 7c. Residual\n\nsome\n\n"},
	{"claims", "| C1 |", "| C# | a | safety | | |\n"},
	{"columns", "| Inferred? |", "| a "},
	{"hypotheses and verdicts", "H1. **", "H#. **a**\n\nPitfalls: clock skew y.\n\n"},
	{"clauses", "correctness H3", "liveness H2; "},
	{"scenarios", "### Scenario S1", "### S#\n\n"},
	{"arms", "#### Arm S3/grpc", "#### S3/a#\n- Status: NOT-RUN\n\n"},
	{"listed arms", "S3/grpc, S3/http, S3/export", "S3/a#, "},
	{"fences", "**§7.M**", "```\nAUTO-GENERATED\n```\n"},
}

func flooded(t testing.TB, before, piece string, size int) string {
	var flood strings.Builder
	for n := 10; flood.Len() < size; n++ {
		if piece[0] == '#' {
			flood.WriteString(strings.Replace(strings.Replace(piece, "S#", fmt.Sprint("S", n), 1), "a#", fmt.Sprint("a", n), 1))
		} else {
			flood.WriteString(strings.ReplaceAll(piece, "#", fmt.Sprint(n)))
		}
	}
	return plantest.Edit(t, plantest.Change, before, flood.String()+before)
}

// The rate at both sizes is the same where time is linear.
func BenchmarkFlood(b *testing.B) {
	for _, flood := range floods {
		for _, size := range []int{100, 1000} {
			b.Run(fmt.Sprint(flood.name, "/", size, "KB"), func(b *testing.B) { benchmark(b, flooded(b, flood.before, flood.piece, size*1000)) })
		}
	}
}

func BenchmarkRefusal(b *testing.B) {
	b.Run("size", func(b *testing.B) { benchmark(b, strings.Repeat("a", plan.MaxSize+1)) })
	b.Run("nesting", func(b *testing.B) { benchmark(b, plantest.Change+strings.Repeat("> ", 1<<20)+"a") })
}
