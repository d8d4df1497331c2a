package evidence_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/testkit/gittest"
	"github.com/testplan/testplan/planner/internal/evidence"
)

const log = `package wal

// Append guarantees that an acknowledged record survives a crash.
func Append(record []byte) error {
	return sync(record)
}
`

var ledger = gittest.Files{
	"README.md": "# Ledger\n\nLedger is a replicated store for small records.\n\n" +
		"A record is committed once a quorum of replicas has it from the leader.\n\nYou must always run the installer before a restart.\n",
	"docs/testing-plans/old.md": "# Test Plan: old\n\nAppend guarantees that no record is ever lost in a flood.\n",
	"wal/log.go":                log,
	"wal/key.go":                "package wal\n\nvar token = \"ghp_" + strings.Repeat("aB3", 12) + "\"\n",
}

func TestGatherFindsWhatTheRepositorySaysAndNoMore(t *testing.T) {
	repo := gittest.New(t)
	base := repo.Commit("Start", ledger)
	head := repo.Commit("Change", gittest.Files{"wal/log.go": strings.Replace(log, "sync(record)", "nil", 1)})
	c, err := change.Open(t.Context(), repo.Open(), git.Range{Base: base, Head: head}, change.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	found, err := evidence.Gather(t.Context(), evidence.Request{Change: c})
	if err != nil {
		t.Fatal(err)
	}
	if first := found.Claims[0]; first.Source.Location() != "wal/log.go:3" || first.Categories[0] != "durability" || first.Inferred {
		t.Errorf("the nearest claim is %+v", first)
	}
	if slices.ContainsFunc(found.Claims, func(c evidence.Claim) bool {
		return strings.Contains(c.Text, "flood") || strings.Contains(c.Text, "installer")
	}) {
		t.Errorf("an earlier plan, or advice, passed for a promise: %+v", found.Claims)
	}
	for _, aspect := range found.System.Aspects {
		if settled := aspect.Source.Quote != ""; settled != (aspect.Name == "replication") {
			t.Errorf("got %+v", aspect)
		}
	}
}
