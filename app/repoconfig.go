package app

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"strings"

	"github.com/testplan/testplan/internal/config"
	"github.com/testplan/testplan/internal/github"
)

// repoConfig is a repository's config. With problems, it holds what could be read of it.
type repoConfig struct {
	config.Config
	// known is false until the config has been read.
	known bool
	// blobID is empty where there is no file, or it was read from git.
	blobID   string
	problems []config.Problem
}

func (c repoConfig) isBroken() bool { return !config.OnlyDoubts(c.problems) }

func (c repoConfig) neverBlocks(base string) bool {
	return c.known && c.StrictestLevel(base) == config.Advisory
}

// advisoryLine keeps an advisory gate from blocking when its file is not even YAML.
var advisoryLine = regexp.MustCompile(`(?m)^gate:[ \t]*["']?advisory\b`)

// configFromAPI reads the default branch's config without git, so that the gate's level is known
// when a fetch fails.
func configFromAPI(ctx context.Context, repo *github.Repo) (repoConfig, error) {
	var ids []string
	saysAdvisory := false
	read, err := asRepoConfig(config.Find(func(path string) ([]byte, error) {
		file, err := repo.File(ctx, repo.DefaultBranch, path)
		switch {
		case errors.Is(err, github.ErrNotFound):
			return nil, fs.ErrNotExist
		case errors.Is(err, github.ErrNotFile):
			ids = append(ids, "invalid")
			problem := config.Problem{Line: 1, Message: "this must be an ordinary file of at most 1 MB"}
			return nil, &config.Error{Problems: []config.Problem{problem}}
		}
		saysAdvisory = saysAdvisory || len(ids) == 0 && advisoryLine.Match(file.Content)
		ids = append(ids, file.ID)
		return file.Content, err
	}))
	if err != nil {
		return repoConfig{}, err
	}
	read.blobID = strings.Join(ids, "")
	if read.isBroken() && saysAdvisory {
		read.Gate = config.Advisory
	}
	return read, nil
}

// configOfBranch reads a branch's config from git.
func (w *workspace) configOfBranch(ctx context.Context, branch, head string) (repoConfig, error) {
	tips, err := w.fetchRefs(ctx, head, branchRef(branch))
	if err != nil {
		return repoConfig{}, err
	}
	return asRepoConfig(config.Load(ctx, w.Repo, tips[branchRef(branch)]))
}

// asRepoConfig tells an invalid config from one that could not be read.
func asRepoConfig(parsed config.Config, err error) (repoConfig, error) {
	var invalid *config.Error
	if errors.As(err, &invalid) {
		return repoConfig{Config: parsed, known: true, problems: invalid.Problems}, nil
	}
	return repoConfig{Config: parsed, known: err == nil}, err
}
