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
	exampleFix = "Apply an entry only after its sync"
)

// exampleFiles returns the files of one folder of the archive: the store, the pull request or its fix.
func exampleFiles(folder string) fakegithub.Files {
	files := fakegithub.Files{}
	for _, file := range txtar.Parse(storeArchive).Files {
		if path, ok := strings.CutPrefix(file.Name, folder+"/"); ok {
			files[path] = string(file.Data)
		}
	}
	return files
}
