package diffscope

import (
	"context"
	"errors"
	"slices"

	"github.com/testplan/testplan/diffscope/internal/bump"
	"github.com/testplan/testplan/diffscope/internal/diff"
	"github.com/testplan/testplan/diffscope/internal/harmless"
	"github.com/testplan/testplan/internal/code/language"
	"github.com/testplan/testplan/internal/code/parallel"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/code/syntax"
	"github.com/testplan/testplan/internal/git"
)

// limits bound one analysis. Files past them are listed, and those that ship need a plan.
type limits struct {
	// files and bytes count what is read, and parsedBytes what is parsed, over both sides.
	files, bytes, parsedBytes int
}

var defaultLimits = limits{files: 10_000, bytes: 256 << 20, parsedBytes: 96 << 20}

// changedFile is all that is known of one changed path.
type changedFile struct {
	diff.Change
	role source.Role
	// oldText and newText are empty for a side that is absent, binary or unread.
	oldText, newText string
	// readable is set where each side that exists is text and was read.
	readable bool
	// before and after are nil for a side that is absent or was not parsed.
	before, after *syntax.File
	patch         diff.Patch
	// harmless holds the reasons why the change needs no plan. It is empty where it does.
	harmless []string
	// shallow says why the analysis of a file that ships fell short.
	shallow string
	// changeHash is what the file adds to the fingerprint, and formerHash to the former one.
	changeHash, formerHash string
	// renamed is set while harmless rests on renames that the whole change has yet to bear out.
	renamed *harmless.Renamed
	// releases holds the release numbers that the code moves, which a manifest has to bear out.
	releases     map[string]string
	bumps        []bump.Bump
	critical     bool
	weakensTests bool
}

func (f *changedFile) needsPlan() bool { return len(f.harmless) == 0 }

// Why an analysis is shallow. Each completes "3 files …".
const (
	pastTheLimits = "lay past the limits on the size of a change"
	tooLarge      = "had over 8 MB"
	unreadable    = "could not be read from the repository"
	noParser      = "had no parser, so only the changed lines were read"
	noCgo         = "had no parser in this build, which was made without cgo, so only the changed lines were read"
	notParsed     = "had changed code that did not parse"
)

// examine reads the changed files, within the limits, and judges each.
func (a *analysis) examine(ctx context.Context) {
	// What may need a plan gets the budget first.
	files := slices.Clone(a.files)
	slices.SortStableFunc(files, func(x, y *changedFile) int { return len(x.harmless) - len(y.harmless) })
	mayParse := make([]bool, len(files))
	left := a.limits
	for i, f := range files {
		if i >= left.files || left.bytes <= 0 {
			f.shallow = pastTheLimits
			continue
		}
		a.read(f)
		size := len(f.oldText) + len(f.newText)
		left.bytes -= size
		if f.needsPlan() && language.Of(f.Path()) != "" {
			left.parsedBytes -= size
		}
		mayParse[i] = left.parsedBytes >= 0
	}
	parallel.Each(len(files), func(i int) { a.examineFile(ctx, files[i], mayParse[i]) })
	a.confirmRenames(ctx)
	a.confirmVersions()
}

func (a *analysis) examineFile(ctx context.Context, f *changedFile, mayParse bool) {
	var err error
	f.patch, err = a.diff.Patch(ctx, f.Change, f.oldText, f.newText)
	if err != nil {
		f.readable, f.shallow = false, unreadable
	}
	f.hashLines()
	switch {
	case !f.readable:
	case !f.needsPlan():
		if f.role == source.RoleTest {
			f.weakensTests = weakensTests(f.Path(), joinLines(f.patch.Removed), joinLines(f.patch.Added))
		}
	case language.Of(f.Path()) == "":
		a.examineText(f)
	case mayParse:
		a.examineCode(ctx, f)
	default:
		f.shallow = pastTheLimits
	}
}

func (a *analysis) read(f *changedFile) {
	var texts [2]string
	for i, side := range []git.Entry{f.Old, f.New} {
		if side.ID == "" {
			continue
		}
		if side.Mode == git.ModeSubmodule {
			return
		}
		text, err := a.head.ReadEntry(side)
		switch {
		case errors.Is(err, git.ErrTooLarge):
			f.shallow = tooLarge
			return
		case err != nil:
			f.shallow = unreadable
			return
		case diff.IsBinary(text):
			return
		}
		texts[i] = text
	}
	f.oldText, f.newText = texts[0], texts[1]
	f.readable = f.Old.Mode != git.ModeSymlink && f.New.Mode != git.ModeSymlink
}

// inPlace reports whether only the content changed. A name or a mode has meaning too, as store_linux.go has.
func (f *changedFile) inPlace() bool { return f.Status == diff.Modified && f.Old.Mode == f.New.Mode }
