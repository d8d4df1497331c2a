package app

import (
	"testing"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/testkit/gittest"
)

func TestChangeIsOpenedOnceUntilTheCommitsMove(t *testing.T) {
	repo := gittest.New(t)
	w := &workspace{
		mergeBase: repo.Commit("Base", gittest.Files{"wal.go": "package wal\n", "unread.go": "package wal\n"}),
		head:      repo.Commit("Change", gittest.Files{"wal.go": "package wal\n\nvar size = 1\n"}),
	}
	w.Repo = repo.Open()
	defer w.close()
	open := func() *change.Change {
		t.Helper()
		opened, err := w.openChange(t.Context(), change.Options{VerdictOnly: true})
		if err != nil {
			t.Fatal(err)
		}
		return opened
	}
	first := open()
	if open() != first {
		t.Error("the same commits were opened twice")
	}

	const planPath = "docs/testing-plans/wal-1.md"
	w.head = repo.Commit("Plan", gittest.Files{planPath: "# Test Plan\n"})
	w.carryScopeTo(w.head)
	withPlan := open()
	if !withPlan.Head.Has(planPath) || withPlan.Scope.Head != w.head {
		t.Error("the change did not follow the bot's commit")
	}
	if got := len(withPlan.Scope.Files); got != 1 {
		t.Errorf("the scope has %d files, so the bot's commit was analysed", got)
	}
	if _, err := first.Head.Read("unread.go"); err == nil {
		t.Error("the earlier change is still open")
	}

	w.head = repo.Commit("Push", gittest.Files{"wal.go": "package wal\n\nvar size = 2\n"})
	if open().Scope.Fingerprint == first.Scope.Fingerprint {
		t.Error("a push kept the old scope")
	}
}
