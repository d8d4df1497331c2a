package dossier

import (
	"strings"
	"testing"
)

func TestNamesAndPathsExistOrAreMarked(t *testing.T) {
	skipIfShort(t)
	d := lazySync(t)
	for written, want := range map[string]string{
		"Call `Log.Append()` from `Put`.":      "Call `Log.Append()` from `Put`.",
		"Hold `flush` in file.go.":             "Hold `flush` in file.go.",
		"Assert `got == want` in Node.js.":     "Assert `got == want` in Node.js.",
		"See log.go:6 and `put.go:4`.":         "See wal/log.go:6 and `server/put.go:4`.",
		"See wal/log.go:6@base.":               "See wal/log.go:6@base.",
		"See wal/log.go:600.":                  "See wal/log.go.",
		"See `wal/segment.go:3`.":              "See wal/segment.go. (Not in the repository: wal/segment.go.)",
		"Use `killLeader` and `invented`.":     "Use killLeader and invented. (Not in the repository: killLeader, invented.)",
		"Set `l.maxBatchSize = 1`.":            "Set l.maxBatchSize = 1. (Not in the repository: maxBatchSize.)",
		"Use ghp_" + strings.Repeat("a1B2", 9): "Use [masked]",
	} {
		got := written
		if d.GroundNames(t.Context(), []*string{&got}); got != want {
			t.Errorf("%s\n got %s\nwant %s", written, got, want)
		}
	}
}

func TestGroundLeavesInstructionsUnbroken(t *testing.T) {
	skipIfShort(t)
	text := "Call `killLeader`, then `Put`."
	unfound := lazySync(t).Ground(t.Context(), []*string{&text})
	if text != "Call killLeader, then `Put`." || strings.Join(unfound, " ") != "killLeader" {
		t.Errorf("got %q and %q", text, unfound)
	}
}
