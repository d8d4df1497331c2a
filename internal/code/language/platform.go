package language

import (
	"go/build"
	"io"
	"path"
	"strings"
)

// IsForOnePlatform reports a Go file whose name acts as a build tag, as sync_windows_test.go does.
func IsForOnePlatform(file string) bool {
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	matches, _ := nowhere.MatchFile(".", path.Base(file)) // only reading can fail
	return Of(file) == Go && !matches
}
