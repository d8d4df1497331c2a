// Package memo is the stored form of a model's judgement, from which its plan can be written out
// again without the model. The service keeps memos in its database, so every version stays readable.
package memo

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/testplan/testplan/diffscope"
	"github.com/testplan/testplan/planner/internal/outline"
)

// version rises with any change to the JSON of a Memo or of its outline, but for a new key that may be absent.
const version = 2

// Memo is an outline, and what the change touched when the model saw it.
type Memo struct {
	Outline *outline.Outline `json:"outline"`
	Changed []Changed        `json:"changed"`
	// Head is the commit that the model saw. The first release did not keep it.
	Head string `json:"head,omitempty"`
}

// Changed is a changed symbol or, with no name, a changed file.
type Changed struct {
	Path string `json:"path"`
	Name string `json:"name"`
}

type stored struct {
	Version int `json:"version"`
	Memo
}

// Encode writes a memo in the present version.
func Encode(m Memo) ([]byte, error) { return json.Marshal(stored{version, m}) }

// Decode reads a memo of this version or an earlier one.
func Decode(data []byte) (Memo, error) {
	var header struct {
		Version int `json:"version"`
	}
	err := json.Unmarshal(data, &header)
	if err != nil {
		return Memo{}, err
	}
	var m Memo
	switch header.Version {
	case 0:
		m, err = decodeVersion1(data)
	case version:
		err = json.Unmarshal(data, &m)
	default:
		err = fmt.Errorf("the memo has version %d, and this program reads up to %d", header.Version, version)
	}
	if err == nil && m.Outline == nil {
		err = errors.New("the memo holds no outline")
	}
	return m, err
}

// ChangedIn lists what a change touches.
func ChangedIn(scope *diffscope.Scope) []Changed {
	var all []Changed
	for _, file := range scope.Files {
		if file.Harmless == "" {
			all = append(all, Changed{Path: file.Path})
		}
	}
	for _, symbol := range scope.Symbols {
		all = append(all, Changed{symbol.Path, symbol.Name})
	}
	return all
}

// Paths lists the files that the change touched.
func (m Memo) Paths() []string {
	var paths []string
	for _, c := range m.Changed {
		paths = append(paths, c.Path)
	}
	return paths
}

// Unseen narrows a scope to the files in which something has changed that the memo lacks.
func (m Memo) Unseen(scope *diffscope.Scope) *diffscope.Scope {
	unseen := map[string]bool{}
	for _, c := range ChangedIn(scope) {
		unseen[c.Path] = unseen[c.Path] || !slices.Contains(m.Changed, c)
	}
	narrow := *scope
	narrow.Files = keep(scope.Files, func(f diffscope.File) bool { return unseen[f.Path] })
	narrow.Signals = keep(scope.Signals, func(s diffscope.Signal) bool { return unseen[s.Path] })
	narrow.Surfaces = keep(scope.Surfaces, func(s diffscope.Surface) bool { return unseen[s.Path] })
	narrow.Symbols = keep(scope.Symbols, func(s diffscope.Symbol) bool {
		return !slices.Contains(m.Changed, Changed{s.Path, s.Name})
	})
	var pitfalls []string
	for _, signal := range narrow.Signals {
		pitfalls = append(pitfalls, signal.Pitfalls...)
	}
	if len(pitfalls) > 0 {
		narrow.Pitfalls = keep(scope.Pitfalls, func(id string) bool { return slices.Contains(pitfalls, id) })
	}
	return &narrow
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}
