package actions

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"errors"
	"strings"
	"testing"

	"github.com/testplan/testplan/internal/proof"
)

var someCommit = Commit{ID: strings.Repeat("a", 40), Files: files{}}

func prepareOne(laid ...proof.File) (*Run, error) {
	request := proof.Request{Tests: []proof.Test{{Path: "a", Name: "it"}}, Files: laid, Times: 1, Only: proof.Head}
	return Prepare(Change{1, someCommit, someCommit}, request, proof.Settings{Commands: []proof.Command{{Test: "true"}}})
}

func TestAnArtifactIsReadAsUntrusted(t *testing.T) {
	const passed = `<testsuite><testcase name="it"/></testsuite>`
	for want, entries := range map[string]files{
		"passed 1 of 1":     {"0.1.status": "test 0 false 1", "0.1.report": passed, "../../other": "x"},
		"does not exist":    {"0.1.report": passed},
		"how a step ended":  {"0.1.status": "<b>deploy</b> 0 false 1"},
		"another commit":    {"commit": "bbbb", "0.1.status": "test 0 false 1", "0.1.report": passed},
		"too large to read": {"0.1.status": "test 0 false 1", "0.1.report": passed + strings.Repeat(" ", maxEntryBytes)},
		"set-up ended":      {"0.1.status": "setup 1 false 1", "0.1.report": passed},
	} {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for name, content := range entries {
			entry, _ := archive.Create(name)
			_, _ = entry.Write([]byte(content))
		}
		run, err := prepareOne()
		if err := errors.Join(err, archive.Close()); err != nil {
			t.Fatal(err)
		}
		var got string
		if results, err := run.results(map[proof.Side][]byte{proof.Head: packed.Bytes()}); err != nil {
			got = err.Error()
		} else {
			got = results[0].Head.Summary() + results[0].Head.Telling().Message
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFilesThatCannotBeSentAreRefused(t *testing.T) {
	noise := make([]byte, 50_000)
	rand.Read(noise)
	for _, file := range []proof.File{
		{Path: "../a"}, {Path: "/etc/a"}, {Path: ".GIT/config"}, {Path: ""}, {Path: "a\nb"},
		{Path: "large", Content: string(noise)},
	} {
		if _, err := prepareOne(file); !isNoResult(err) {
			t.Errorf("%q gives %v", file.Path, err)
		}
	}
}
