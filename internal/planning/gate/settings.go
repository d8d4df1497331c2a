package gate

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/testplan/testplan/internal/change"
	"github.com/testplan/testplan/internal/code/source"
	"github.com/testplan/testplan/internal/config"
)

// Settings is a change to the files that say how later changes are judged: the config, the claims
// file and any workflow that mentions testplan. No plan covers them, so no fingerprint does.
type Settings struct {
	Paths []string
	// Digest is that of their new contents. It is empty where there are no Paths.
	Digest string
}

// ChangedSettings finds those that a change adds, edits, renames or deletes.
func ChangedSettings(opened *change.Change) (Settings, error) {
	var changed Settings
	hash := sha256.New()
	for _, file := range opened.Scope.Files {
		for _, name := range []string{file.OldPath, file.Path} {
			is, err := isSetting(opened, name)
			if err != nil {
				return Settings{}, err
			}
			if is {
				changed.Paths = append(changed.Paths, name)
				fmt.Fprintf(hash, "%q %s\n", name, contentID(opened.Head, name))
			}
		}
	}
	if len(changed.Paths) > 0 {
		changed.Digest = fmt.Sprintf("%.12x", hash.Sum(nil))
	}
	changed.Paths = slices.Compact(slices.Sorted(slices.Values(changed.Paths)))
	return changed, nil
}

func isSetting(opened *change.Change, file string) (bool, error) {
	if config.IsPath(file) || file == path.Clean(opened.ClaimsFile) {
		return true, nil
	}
	if path.Dir(file) != ".github/workflows" {
		return false, nil
	}
	text := file
	for _, side := range []*source.Tree{opened.Base, opened.Head} {
		content, err := side.Read(file)
		if err != nil && !isUnreadable(err) {
			return false, err
		}
		text += content
	}
	return strings.Contains(strings.ToLower(text), "testplan"), nil
}

func contentID(tree *source.Tree, file string) string {
	for _, entry := range tree.Entries() {
		if entry.Path == file {
			return fmt.Sprint(entry.Mode, entry.ID)
		}
	}
	return ""
}
