package harness

import (
	"fmt"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

// LogPath is the one source file of Base.
const LogPath = "wal/log.go"

// Base is a tiny repository: a write-ahead log, and a README that makes a promise about it.
func Base() fakegithub.Files {
	return fakegithub.Files{
		"go.mod":    "module example.com/store\n\ngo 1.22\n",
		"README.md": "# store\n\nAn acknowledged append is never lost, even if the process crashes.\n",
		LogPath:     logSource("return l.file.Sync()"),
	}
}

// Risky is a change to Log.Append in which the rules see a risk. Each n has a fingerprint of its own.
func Risky(n int) fakegithub.Files {
	syncsSometimes := fmt.Sprintf("if l.size%%%d == 0 {\n\t\tgo l.file.Sync()\n\t}\n\treturn nil", n+100)
	return fakegithub.Files{LogPath: logSource(syncsSometimes)}
}

// Harmless is a change to the docs alone. Each n is another.
func Harmless(n int) fakegithub.Files {
	return fakegithub.Files{"docs/notes.md": fmt.Sprintf("# Notes\n\nRevision %d.\n", n)}
}

func logSource(ending string) string {
	return `// Package wal is a write-ahead log.
package wal

import (
	"os"
	"sync"
)

// Log is safe for concurrent use.
type Log struct {
	mu   sync.Mutex
	file *os.File
	size int
}

// Append stores a record.
func (l *Log) Append(record []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, err := l.file.Write(record); err != nil {
		return err
	}
	l.size++
	` + ending + `
}
`
}
