package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/testplan/testplan/internal/git"
	"github.com/testplan/testplan/internal/service/names"
)

// Path is where a repository keeps its config, and LongPath is the other spelling that is read.
const (
	Path     = names.ConfigPath
	LongPath = names.LongConfigPath
)

// Paths lists the places where a config may be.
func Paths() []string { return []string{Path, LongPath} }

// IsPath reports whether a file is a config.
func IsPath(file string) bool { return slices.Contains(Paths(), file) }

// Find parses the config that read finds at one of the Paths. read returns fs.ErrNotExist for a file
// that is absent, and may return an *Error. With neither file the defaults apply. With both, the
// settings are those of the first, and the *Error has a doubt about the second.
func Find(read func(path string) ([]byte, error)) (Config, error) {
	c, found := Default(), false
	var problems []Problem
	for _, path := range Paths() {
		content, err := read(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var mistakes *Error
		if err != nil && !errors.As(err, &mistakes) {
			return Default(), fmt.Errorf("reading %s: %w", path, err)
		}
		if found {
			message := fmt.Sprintf("this file is not read, since %s exists too; keep one of them", Path)
			problems = append(problems, Problem{Path: path, Line: 1, Message: message, IsDoubt: true})
			break
		}
		if err == nil {
			c, err = Parse(content)
		}
		found = true
		if errors.As(err, &mistakes) {
			for _, problem := range mistakes.Problems {
				problem.Path = path
				problems = append(problems, problem)
			}
		}
	}
	if problems != nil {
		return c, &Error{Problems: problems}
	}
	return c, nil
}

// Load reads the config of a commit. A commit without one has the defaults, and an invalid one
// gives an *Error. Any other error means that it could not be read, which is not the same as absent.
func Load(ctx context.Context, repo *git.Repo, commit string) (Config, error) {
	blobs, err := repo.Blobs(ctx)
	if err != nil {
		return Default(), err
	}
	defer blobs.Close()
	return Find(func(path string) ([]byte, error) {
		entry, err := blobs.Entry(commit, path)
		if err != nil {
			return nil, err
		}
		if !entry.Mode.Regular() {
			return nil, invalid(1, "this must be an ordinary file, not a link or a folder")
		}
		content, err := blobs.Read(entry.ID, maxBytes)
		switch {
		case errors.Is(err, git.ErrTooLarge):
			return nil, errTooLarge()
		case errors.Is(err, fs.ErrNotExist): // a lost object is no absent file
			return nil, fmt.Errorf("the repository lacks the object %s", entry.ID)
		}
		return content, err
	})
}
