package diff

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/testplan/testplan/internal/code/git"
)

// maxBulkBytes bounds the patches that are read in one pass. Others are asked for one by one.
const maxBulkBytes = 32 << 20

// Patches holds the hunks of a change.
type Patches struct {
	repo *git.Repo
	bulk map[blobPair]string
}

type blobPair struct{ old, new string }

// ReadPatches reads what one pass of git can give. It cannot fail: Of makes up for what is missing.
func ReadPatches(ctx context.Context, repo *git.Repo, change git.Range, maxFileSize int) Patches {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	patches := Patches{repo: repo}
	// Git calls a file over the threshold binary without loading it.
	threshold := []string{"-c", fmt.Sprintf("core.bigFileThreshold=%d", maxFileSize)}
	cmd := repo.Command(ctx, patchCommand(append(threshold, diffTree(change, "--patch", "--full-index")...))...)
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return patches
	}
	var text strings.Builder
	n, err := io.Copy(&text, io.LimitReader(out, maxBulkBytes))
	if n == maxBulkBytes {
		stop()
	}
	whole := cmd.Wait() == nil && err == nil && n < maxBulkBytes
	patches.bulk = splitSections(text.String(), whole)
	return patches
}

// patchCommand overrides the settings of a repository that reach even git's plumbing.
func patchCommand(args []string) []string {
	return append([]string{"-c", "diff.suppressBlankEmpty=false", "-c", "diff.indentHeuristic=true"}, args...)
}

// splitSections finds each file's hunks. No line of content can be mistaken for a header, as each has a prefix.
func splitSections(text string, whole bool) map[blobPair]string {
	sections := map[blobPair]string{}
	for text != "" {
		section := text
		if end := strings.Index(text, "\ndiff --git "); end >= 0 {
			section = text[:end+1]
		} else if !whole {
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

// Of returns the hunks between two versions of a text file, even where attributes call it binary.
func (p Patches) Of(ctx context.Context, change Change, before, after string) (Patch, error) {
	switch {
	case before == after:
		return Patch{}, nil
	case before == "" || after == "":
		return ParsePatch(wholeFile(before, after))
	}
	if hunks, ok := p.bulk[blobPair{change.Old.ID, change.New.ID}]; ok {
		return ParsePatch(hunks)
	}
	out, err := p.repo.Run(ctx, patchCommand([]string{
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
