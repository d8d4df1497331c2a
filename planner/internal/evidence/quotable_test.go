package evidence

import (
	"slices"
	"testing"

	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/plan"
)

func TestOnlyASentenceThatCommitsIsAPromise(t *testing.T) {
	for text, want := range map[string]bool{
		"An acknowledged write survives a crash of its node.":                true,
		"When strict mode is on, a stale replica will never be promoted.":    true,
		"The leader answers a read only after a quorum has confirmed it.":    true,
		"The writes of one batch are applied atomically.":                    true,
		"Replication for stronger durability guarantees":                     false,
		"A crash can violate the ordering invariant.":                        false,
		"Sometimes it is necessary to add many entries atomically.":          false,
		"Use strict mode to guarantee that each write is durable.":           false,
		"The handle lets a caller wait until the write is durable.":          false,
		"A lock is taken so that the writer never blocks the others.":        false,
		"Clients should retry, and a retry will never lose data.":            false,
		"Once this flag is set, the node will not vote.":                     false,
		"Append returns only after the entry is durable on disk.":            true,
		"Commit succeeds only if a quorum has the entry.":                    true,
		"Takes effect only after a restart of the node.":                     false,
		"Active only when the quorum is fixed.":                              false,
		"timeout: the wait for a vote, which counts only if it is positive.": false,
	} {
		if isPromise(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestClaimsAreQuotedOnlyFromWhatUsersRead(t *testing.T) {
	promise := func(who string) string { return who + " guarantees that each write survives a crash.\n" }
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{
		"README.md": promise("The log"), "rfcs/0001-tiers.md": promise("A tier"), ".notes/review.md": promise("A note"),
		"wal.go": "package wal\n\n// " + promise("Append") + "func Append() {}\n\n// " + promise("flush") +
			"func flush() {}\n\ntype ring struct{}\n\n// " + promise("Push") + "func (ring) Push() {}\n",
		"internal/disk/disk.go": "package disk\n\n// " + promise("Sync") + "func Sync() {}\n",
	})
	tree, err := source.Open(t.Context(), repo.Open(), head)
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	code := []string{"wal.go", "internal/disk/disk.go"}
	found := GatherProject(t.Context(), tree, code, "", func(plan.Citation) bool { return false })
	var got []string
	for _, claim := range found.Claims {
		got = append(got, claim.Source.Location())
	}
	if want := []string{"README.md:1", "wal.go:3"}; !slices.Equal(got, want) {
		t.Errorf("the claims come from %q, want %q", got, want)
	}
}
