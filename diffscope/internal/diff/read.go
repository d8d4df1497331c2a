package diff

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/git"
)

// maxBulkBytes bounds what is read in one pass. The patches past it are asked for one by one.
const maxBulkBytes = 32 << 20

// Diff is the changed paths of a range, with their hunks.
type Diff struct {
	// Changes is in git's order.
	Changes []Change

	repo  *git.Repo
	hunks map[blobPair]string
}

type blobPair struct{ old, new string }

// Read compares two commits, as a rule with one git process. Files over maxFileSize count as binary.
func Read(ctx context.Context, repo *git.Repo, commits git.Range, maxFileSize int) (*Diff, error) {
	// Git calls a file over the threshold binary without loading it.
	args := []string{"-c", fmt.Sprintf("core.bigFileThreshold=%d", maxFileSize)}
	args = append(args, diffTree(commits, "--find-copies", "-l1000", "--patch", "--full-index")...)
	out, complete := readBounded(ctx, repo, patchCommand(args))

	// An empty record ends the list of paths, and the patches follow it.
	records, patches, listed := strings.Cut(out, "\x00\x00")
	if !listed && !complete {
		// Finding renames reads blobs, and a clone may lack one.
		plain, err := repo.Run(ctx, diffTree(commits, "--no-renames")...)
		if err != nil {
			return nil, fmt.Errorf("comparing %.12s with %.12s: %w", commits.Head, commits.Base, err)
		}
		records = string(plain)
	}
	changes, err := parseRecords(records)
	if err != nil {
		return nil, err
	}
	return &Diff{Changes: changes, repo: repo, hunks: splitSections(patches, complete)}, nil
}

func diffTree(commits git.Range, options ...string) []string {
	return slices.Concat(
		[]string{"diff-tree", "-r", "--raw", "-z", "--no-abbrev"},
		[]string{"--no-ext-diff", "--no-textconv", "--ignore-submodules=none"},
		options, []string{commits.Base, commits.Head, "--"})
}

// readBounded returns what git wrote before it ended, failed or reached maxBulkBytes.
func readBounded(ctx context.Context, repo *git.Repo, args []string) (out string, complete bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := repo.Command(ctx, args...)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return "", false
	}
	if err := cmd.Start(); err != nil {
		return "", false
	}
	var text strings.Builder
	n, readErr := io.Copy(&text, io.LimitReader(stdout, maxBulkBytes))
	if n == maxBulkBytes {
		stop()
	}
	exitErr := cmd.Wait()
	return text.String(), exitErr == nil && readErr == nil && n < maxBulkBytes
}

// patchCommand overrides the settings of a repository that reach even git's plumbing.
func patchCommand(args []string) []string {
	return append([]string{"-c", "diff.suppressBlankEmpty=false", "-c", "diff.indentHeuristic=true"}, args...)
}

// splitSections finds each file's hunks by its blob ids. The last file is left out of text that is not complete.
// go-diff's own splitting is not used, because it fails on a binary change that also changes the mode.
func splitSections(text string, complete bool) map[blobPair]string {
	sections := map[blobPair]string{}
	for text != "" {
		section := text
		if end := strings.Index(text, "\ndiff --git "); end >= 0 {
			section = text[:end+1]
		} else if !complete {
			break
		}
		text = text[len(section):]
		start := strings.Index(section, "\n@@ ")
		if start < 0 {
			continue
		}
		_, index, _ := strings.Cut(section[:start], "\nindex ")
		if end := strings.IndexAny(index, " \n"); end >= 0 {
			before, after, _ := strings.Cut(index[:end], "..")
			sections[blobPair{before, after}] = section[start+1:]
		}
	}
	return sections
}

// Patch returns the hunks between two versions of a text file, even where attributes call it binary.
func (d *Diff) Patch(ctx context.Context, change Change, before, after string) (Patch, error) {
	switch {
	case before == after:
		return Patch{}, nil
	case before == "" || after == "":
		return ParsePatch(wholeFile(before, after))
	}
	if hunks, ok := d.hunks[blobPair{change.Old.ID, change.New.ID}]; ok {
		return ParsePatch(hunks)
	}
	out, err := d.repo.Run(ctx, patchCommand([]string{
		"diff", "--text", "--no-ext-diff", "--no-textconv", "--no-color", "--unified=3", "--inter-hunk-context=0",
		"--diff-algorithm=myers", change.Old.ID, change.New.ID, "--",
	})...)
	if err != nil {
		return Patch{}, err
	}
	_, hunks, _ := strings.Cut(string(out), "\n@@ ")
	return ParsePatch("@@ " + hunks)
}

// wholeFile writes the one hunk of a file that is empty on one side.
func wholeFile(before, after string) string {
	header, prefix, text := "@@ -0,0 +1,%d @@\n", "+", after
	if after == "" {
		header, prefix, text = "@@ -1,%d +0,0 @@\n", "-", before
	}
	var hunk strings.Builder
	fmt.Fprintf(&hunk, header, strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1)
	for line := range strings.Lines(text) {
		hunk.WriteString(prefix)
		hunk.WriteString(line)
	}
	if !strings.HasSuffix(text, "\n") {
		hunk.WriteString("\n\\ No newline at end of file\n")
	}
	return hunk.String()
}

// IsBinary applies git's own test to content, whatever attributes say.
func IsBinary(content string) bool {
	const sniffed = 8000
	return strings.Contains(content[:min(len(content), sniffed)], "\x00")
}
