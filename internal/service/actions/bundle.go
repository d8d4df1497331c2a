package actions

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/proof"
	"github.com/testplan/testplan/internal/proof/tool"
	"github.com/testplan/testplan/internal/shell"
)

// maxWork is what is left for the bundle of the 65,535 characters that GitHub allows a run's inputs.
const maxWork = 65_000

// driver travels with each run, so that a repository's workflow need not change when it does.
//
//go:embed run.sh
var driver string

// bundle is what the workflow unpacks: the driver, each side's steps, and the texts that those name.
type bundle struct {
	// texts are scripts and the contents of files. Each is there once, however often it is used.
	texts []string
	steps map[proof.Side]string
}

func newBundle() *bundle { return &bundle{steps: map[proof.Side]string{}} }

// store returns the name under which a text is unpacked.
func (b *bundle) store(text string) string {
	if !slices.Contains(b.texts, text) {
		b.texts = append(b.texts, text)
	}
	return textName(slices.Index(b.texts, text))
}

func textName(index int) string { return fmt.Sprint("texts/", index) }

// lay has a side's job put files over its commit, which holds the old ones.
func (b *bundle) lay(side proof.Side, files map[string]string, old tool.Files) error {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if !proof.IsTreePath(path) || strings.Contains(path, "\n") {
			return noResult("%q is not the path of a file in the repository.", path)
		}
		before, _ := old.Read(path) // A new file is sent whole.
		above, middle, below := differingLines(before, files[path])
		if above == 0 {
			b.steps[side] += fmt.Sprintf("lay %s %s\n", b.store(files[path]), shell.Quote(path))
		} else {
			b.steps[side] += fmt.Sprintf("splice %s %s %d %d\n", b.store(middle), shell.Quote(path), above, below)
		}
	}
	return nil
}

// differingLines returns the new text without the lines that it shares with the old at either end, and
// counts those. A fix of a few lines can then be sent, however large its file.
func differingLines(old, text string) (above int, middle string, below int) {
	before, after := slices.Collect(strings.Lines(old)), slices.Collect(strings.Lines(text))
	shortest := min(len(before), len(after))
	for above < shortest && before[above] == after[above] {
		above++
	}
	for above+below < shortest && before[len(before)-1-below] == after[len(after)-1-below] {
		below++
	}
	return above, strings.Join(after[above:len(after)-below], ""), below
}

func (b *bundle) addTest(side proof.Side, index int, recipe tool.Recipe, times int) {
	var calls []string
	prepare := func(step tool.Step, script string) {
		if script != "" {
			calls = append(calls, fmt.Sprintf("prepare %d %s %s", index, step, b.store(script)))
		}
	}
	for _, program := range recipe.Programs {
		lacking := program + " is not installed; add it to the toolchain in the workflow"
		complain := "echo " + shell.Quote(lacking)
		prepare(tool.Fetch, fmt.Sprintf("command -v %s || { %s; exit 1; }", shell.Quote(program), complain))
	}
	for _, step := range []tool.Step{tool.Fetch, tool.Setup, tool.Build} {
		prepare(step, recipe.Scripts[step])
	}
	seconds := int(math.Ceil(recipe.Timeout.Seconds()))
	calls = append(calls, fmt.Sprintf("repeat %d %s %d %d", index, b.store(recipe.Scripts[tool.Test]), seconds, times))
	b.steps[side] += strings.Join(calls, " && ") + "\n"
}

// encode returns the bundle as a .tar.gz in base64.
func (b *bundle) encode() (string, error) {
	files := map[string]string{"run.sh": driver}
	for side, steps := range b.steps {
		files[string(side)+"/steps.sh"] = steps
	}
	for i, text := range b.texts {
		files[textName(i)] = text
	}
	var packed bytes.Buffer
	compressor, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return "", err
	}
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return "", err
		}
		if _, err := archive.Write([]byte(files[name])); err != nil {
			return "", err
		}
	}
	if err := errors.Join(archive.Close(), compressor.Close()); err != nil {
		return "", err
	}
	work := base64.StdEncoding.EncodeToString(packed.Bytes())
	if len(work) > maxWork {
		return "", noResult("The files are too large to send to a workflow: "+
			"they pack into %d characters, and GitHub has room for %d.", len(work), maxWork)
	}
	return work, nil
}
