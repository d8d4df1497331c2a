package actions

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/tool"
)

// The code under test can write the artifact, so its every size is bounded here, whatever run.sh keeps to.
const (
	maxArtifactBytes = 8 << 20
	maxEntryBytes    = 4 << 20
	maxInflatedBytes = 64 << 20
)

var errTooLarge = errors.New("it unpacks to too much")

// artifact is what one side's job uploaded. Its entries are read by name, and only into memory.
type artifact struct {
	entries []*zip.File
	// left is how many more bytes may be unpacked.
	left int64
}

func openArtifact(archive []byte, commit string) (*artifact, error) {
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, errors.New("it is not a zip file")
	}
	a := &artifact{entries: reader.File, left: maxInflatedBytes}
	// A container without git has no commit to tell.
	tested, err := a.optional("commit")
	if err == nil && tested != nil && strings.TrimSpace(string(tested)) != commit {
		return nil, errors.New("the workflow checked out another commit")
	}
	return a, err
}

func (a *artifact) read(name string) ([]byte, error) {
	at := slices.IndexFunc(a.entries, func(entry *zip.File) bool { return entry.Name == name })
	if at < 0 {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	entry, err := a.entries[at].Open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	defer entry.Close()
	limit := min(maxEntryBytes, a.left)
	content, err := io.ReadAll(io.LimitReader(entry, limit+1))
	a.left = max(a.left-int64(len(content)), 0)
	if int64(len(content)) > limit {
		return nil, errTooLarge
	}
	return content, err
}

func (a *artifact) optional(name string) ([]byte, error) {
	content, err := a.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// runs reads a test's runs, up to the first in which it did not run.
func (a *artifact) runs(index int, recipe tool.Recipe, times int) (runs proof.Runs, err error) {
	for n := 1; n <= times; n++ {
		raw, err := a.raw(fmt.Sprintf("%d.%d", index, n))
		if errors.Is(err, errTooLarge) {
			const reason = "the report is too large to read; make the test print less"
			return append(runs, proof.Run{Status: proof.Unready, Message: reason}), nil
		}
		if err != nil {
			return nil, err
		}
		run := recipe.Read(raw)
		runs = append(runs, run)
		if !run.Ran() || raw.Step != tool.Test {
			break
		}
	}
	return runs, nil
}

func (a *artifact) raw(name string) (raw tool.Raw, err error) {
	status, err := a.read(name + ".status")
	if err != nil {
		return raw, err
	}
	var seconds uint16
	_, err = fmt.Sscanf(string(status), "%s %d %t %d", &raw.Step, &raw.ExitCode, &raw.TimedOut, &seconds)
	if err != nil || !slices.Contains([]tool.Step{tool.Fetch, tool.Setup, tool.Build, tool.Test}, raw.Step) {
		return raw, fmt.Errorf("%s.status does not say how a step ended", name)
	}
	raw.Took = time.Duration(seconds) * time.Second
	raw.Output, err = a.optional(name + ".output")
	if err == nil {
		raw.Report, err = a.optional(name + ".report")
	}
	return raw, err
}

// results reads each side's artifact. As with any proof.Runner, a test that did not run on the change
// has no runs on the base.
func (r *Run) results(archives map[proof.Side][]byte) ([]proof.Result, error) {
	results := make([]proof.Result, len(r.Tests))
	for _, side := range []proof.Side{proof.Head, proof.Base} {
		if err := r.readSide(side, archives[side], results); err != nil {
			return nil, noResult("The run's result for the %s could not be read: %v.", side, err)
		}
	}
	for i := range results {
		if head := results[i].Head; len(head) > 0 && !head[0].Ran() {
			results[i].Base = nil
		}
	}
	return results, nil
}

func (r *Run) readSide(side proof.Side, archive []byte, results []proof.Result) (err error) {
	var uploaded *artifact
	if slices.Contains(r.sides(), side) {
		uploaded, err = openArtifact(archive, r.commit(side))
	}
	for i := 0; i < len(r.Tests) && err == nil; i++ {
		test, result := r.Tests[i], &results[i]
		result.Test = test.Test
		if refusal, ok := test.Refusals[side]; ok {
			*result.On(side) = proof.Runs{refusal}
		}
		if recipe, ok := test.Recipes[side]; ok {
			result.Command = cmp.Or(result.Command, recipe.Command)
			*result.On(side), err = uploaded.runs(i, recipe, r.Times)
		}
	}
	return err
}
