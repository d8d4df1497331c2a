package demo

import (
	_ "embed"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

//go:embed store.txtar
var storeArchive []byte

const (
	exampleTitle = "Sync the log outside the replica's lock"
	exampleBody  = "Reads stall behind every fsync, because Append holds the mutex across it. " +
		"Append still waits for the sync before it returns, and the tests pass."
	exampleBug = "The tests pass, and the pull request loses data. Append now advances lastIndex before its sync. " +
		"When a disk is slow or fails, the leader retries, and the retry is acknowledged as a duplicate " +
		"with nothing on disk. A power loss then takes a write that the client was promised."
)

// exampleFiles returns the store, and the files that the pull request changes.
func exampleFiles() (base, changed fakegithub.Files) {
	base, changed = fakegithub.Files{}, fakegithub.Files{}
	for _, file := range txtar.Parse(storeArchive).Files {
		if path, isChanged := strings.CutPrefix(file.Name, "pull/"); isChanged {
			changed[path] = string(file.Data)
		} else {
			base[path] = string(file.Data)
		}
	}
	return base, changed
}
