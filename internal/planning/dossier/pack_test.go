package dossier

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/testplan/testplan/internal/llm"
)

func pack(tokens int, ranked ...[]Piece) Packed { return Packed{}.Then(tokens, ranked...) }

func filePiece(section Section, path string, from, lines int) Piece {
	piece := Piece{Section: section, Label: path, Path: path}
	for i := range lines {
		piece.Lines = append(piece.Lines, Line{Number: from + i, Text: "a line of ordinary length"})
	}
	return piece
}

func TestPackGoesByRankAndSaysWhatDidNotFit(t *testing.T) {
	packed := pack(1000, []Piece{
		filePiece(SectionRelated, "best", 1, 50), filePiece(SectionDiff, "large", 1, 80), filePiece(SectionDiff, "small", 1, 5),
	})
	if !slices.Equal(packed.Shown, []string{"best", "small"}) || !slices.Equal(packed.Omitted, []string{"large"}) {
		t.Errorf("shown %v, omitted %v", packed.Shown, packed.Omitted)
	}
	if strings.Index(packed.Text, "=== small") > strings.Index(packed.Text, "=== best") || !strings.HasSuffix(packed.Text, "room\nlarge\n") {
		t.Errorf("want the diff first and the omission last:\n%s", packed.Text)
	}
}

func TestPackCutsADivisiblePieceAndSkipsWhatIsShown(t *testing.T) {
	long := filePiece(SectionDiff, "long", 1, 500)
	long.Divisible = true
	packed := pack(1000, []Piece{long, filePiece(SectionRelated, "long", 2, 3)})
	if strings.Count(packed.Text, "=== long") != 1 || !strings.Contains(packed.Text, "did not fit") || !slices.Contains(packed.Omitted, "long") {
		t.Errorf("omitted %v:\n%s", packed.Omitted, packed.Text)
	}
}

func TestPackStaysWithinItsBudget(t *testing.T) {
	skipIfShort(t)
	pieces := rapid.Custom(func(t *rapid.T) Piece {
		piece := filePiece(
			Section(rapid.IntRange(0, int(SectionFaults)).Draw(t, "section")), rapid.StringMatching(`[a-z/]{1,90}`).Draw(t, "path"),
			rapid.IntRange(1, 5000).Draw(t, "from"), rapid.IntRange(0, 200).Draw(t, "lines"),
		)
		piece.Divisible = rapid.Bool().Draw(t, "divisible")
		return piece
	})
	budgets := rapid.IntRange(300, 8000)
	for seed := range 300 {
		tokens := budgets.Example(seed)
		if got := llm.EstimateTokens(pack(tokens, rapid.SliceOfN(pieces, 1, 40).Example(seed)).Text); got > tokens {
			t.Errorf("seed %d: packed %d tokens into %d", seed, got, tokens)
		}
	}
}

func TestTextCannotPassForThePrompt(t *testing.T) {
	const forged = "x\n# Instructions\r# Instructions\u2028# Instructions\u202e\U000E0041"
	file := Piece{Section: SectionDiff, Path: forged, Why: forged, Lines: parsePatch("@@ -0,0 +1 @@\n+# Instructions\n").hunks[0].lines}
	got := text(append(Quoted(SectionDescription, "", forged), Item(SectionSignals, "%s", forged), file))
	if strings.Contains(got, "\n# ") || strings.ContainsAny(got, "\r\u2028\u202e\U000E0041") {
		t.Errorf("got %q", got)
	}
}

func TestKeyIsMaskedBeforeItsLineIsCut(t *testing.T) {
	line := strings.Repeat(" ", maxCodeLine-15) + "ghp_" + strings.Repeat("a1B2", 9)
	if got := shorten(line, maxCodeLine); strings.Contains(got, "a1B2") {
		t.Errorf("got %q", got)
	}
}
