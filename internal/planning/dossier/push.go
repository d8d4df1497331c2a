package dossier

import (
	"context"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/code/source"
)

// maxPushedFiles bounds a command line. A change of more files is read again whole.
const maxPushedFiles = 200

// Push returns what has become of the change since an earlier head: in its present files, and in the
// earlier ones, where a push may have undone it. It reports false where that commit cannot be read.
func (d *Dossier) Push(ctx context.Context, earlierHead string, earlierPaths []string) ([]Piece, bool) {
	paths := slices.Clone(earlierPaths)
	for _, file := range d.scope.Files {
		if file.Harmless == "" || source.Role(file.Kind) == source.RoleTest {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	paths = slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		return !IsOwn(path) || isMachineMade(path, source.RoleOf(path))
	})
	earlier, err := d.repo.Resolve(ctx, earlierHead)
	if err != nil || earlierHead == "" || len(paths) == 0 || len(paths) > maxPushedFiles {
		return nil, false
	}
	names, err := d.diffSince(ctx, earlier, []string{"--name-only", "-z"}, paths...)
	if err != nil {
		return nil, false
	}
	var code, tests []Piece
	for path := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == 0 }) {
		text, err := d.diffSince(ctx, earlier, []string{"--patch", "--unified=12"}, path)
		if err != nil {
			return nil, false
		}
		_, hunks, found := strings.Cut(text, "\n@@")
		if !found {
			continue
		}
		list := &code
		if source.RoleOf(path) == source.RoleTest {
			list = &tests
		}
		for _, h := range parsePatch("@@" + hunks).hunks {
			*list = append(*list, Piece{
				Section: SectionPush, Label: "part of the push to " + oneLine(path),
				Path: path, Lines: h.lines, Divisible: true,
			})
		}
	}
	return append(code, tests...), true
}

func (d *Dossier) diffSince(ctx context.Context, commit string, options []string, paths ...string) (string, error) {
	out, err := d.repo.Run(ctx, slices.Concat(
		[]string{"-c", "diff.suppressBlankEmpty=false", "--literal-pathspecs", "diff-tree", "-r", "--no-renames"},
		options, []string{commit, d.scope.Head, "--"}, paths,
	)...)
	return string(out), err
}
