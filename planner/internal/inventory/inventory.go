// Package inventory reads a whole repository for a project-wide plan: its subsystems, its surfaces,
// and its tests, each with the code that it reaches, the faults that it injects and its oracle.
// It runs nothing. Calls and test cases are those that internal/code finds.
package inventory

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
)

// Request names a commit and the part of it to plan.
type Request struct {
	Tree *source.Tree
	// Include and Exclude hold folders or globs. They choose production code; every test is read.
	Include, Exclude []string
	// Ignore is excluded too, but may match nothing.
	Ignore []string
	// Progress, if set, is called from several goroutines.
	Progress func(done, total int)
}

// Inventory is what a repository holds.
type Inventory struct {
	// Files is the production code in scope, and Left what is out, by reason.
	Files []string
	Left  []Exclusion
	// Subsystems come largest first.
	Subsystems []*Subsystem
	// Functions is the production code in scope, in order of path and line.
	Functions  []*Function
	Surfaces   []Surface
	Tests      []*Test
	Automation []Automation
	Failpoints []source.FaultTool
	// Unread lists the code that could not be parsed.
	Unread []string

	byKey map[string]*Subsystem
}

// ErrNoCode reports a commit in which there is nothing to plan.
var ErrNoCode = errors.New("no production code in scope could be read; " +
	"testplan reads Go, and in a build with cgo Rust, Java, Python, TypeScript, JavaScript, C and C++")

// Read takes the inventory of a commit.
func Read(ctx context.Context, request Request) (*Inventory, error) {
	chosen, err := selectFiles(request)
	if err != nil {
		return nil, err
	}
	inv := &Inventory{Left: chosen.left}
	files := slices.Concat(chosen.production, chosen.tests)
	read := make([]*file, len(files))
	var done atomic.Int64
	parallel.Each(len(files), func(i int) {
		if ctx.Err() != nil {
			return
		}
		read[i] = readFile(ctx, request.Tree, files[i], i >= len(chosen.production))
		if request.Progress != nil {
			request.Progress(int(done.Add(1)), len(files))
		}
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	inv.setHarnessesApart(ctx, request, read)
	var all []*Function
	var production []*file
	for i, f := range read {
		if f == nil {
			inv.Unread = append(inv.Unread, files[i])
			continue
		}
		all = append(all, f.functions...)
		if f.role == source.RoleSource {
			production = append(production, f)
			inv.Files = append(inv.Files, f.path)
			inv.Failpoints = append(inv.Failpoints, f.failpoints...)
		}
	}
	inv.divide(production)
	if len(inv.Functions) == 0 {
		return nil, ErrNoCode
	}
	link(all)
	inv.findSurfaces(request.Tree, production, chosen.schemas)
	inv.findTests(all)
	inv.findScripts(request.Tree)
	return inv, nil
}

// FunctionAt returns the production function that holds a line, or nil.
func (inv *Inventory) FunctionAt(file string, line int) *Function {
	for _, f := range inv.Functions {
		if f.Path == file && f.Line <= line && line <= f.EndLine {
			return f
		}
	}
	return nil
}
