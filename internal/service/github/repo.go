package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// gitTokenLife is how long a token for git must outlast the moment it is handed out.
const gitTokenLife = 20 * time.Minute

// User is an account.
type User struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

// IsBot reports whether the account is an App's.
func (u User) IsBot() bool { return u.Type == "Bot" }

// Repository is what GitHub says of a repository.
type Repository struct {
	ID            int64  `json:"id"`
	FullName      string `json:"full_name"`
	Owner         User   `json:"owner"`
	HTMLURL       string `json:"html_url"`
	DefaultBranch string `json:"default_branch"`
	Private       bool   `json:"private"`
	Archived      bool   `json:"archived"`
	SizeKB        int64  `json:"size"`
	// SignoffRequired is the setting that makes commits from the web carry Signed-off-by.
	SignoffRequired bool `json:"web_commit_signoff_required"`
}

// Repo is a client for one repository, with a token for no other. It is safe for concurrent use.
type Repo struct {
	Repository
	app    *App
	caller caller
}

// Installation is the id of the installation that the client acts as.
func (r *Repo) Installation() int64 { return r.caller.scope.installation }

// CloneURL is the repository's address for git. It holds no credentials.
func (r *Repo) CloneURL() string { return r.caller.host.Web + "/" + EscapePath(r.FullName) + ".git" }

// GitToken returns a password for git's user x-access-token that outlasts a long fetch. Pass
// the token that git last had refused, or "", and the result is another.
func (r *Repo) GitToken(ctx context.Context, rejected string) (string, error) {
	token, err := r.caller.tokens.get(ctx, gitTokenLife, rejected)
	if err != nil {
		r.caller.limit.record(time.Now(), err)
	}
	return token, err
}

// CanWrite reports whether an account has write access or more. Nothing less means anything:
// every stranger can read a public repository.
func (r *Repo) CanWrite(ctx context.Context, login string) (bool, error) {
	type access struct {
		Permission string `json:"permission"`
	}
	got, err := get[access](ctx, r.caller, r.at("collaborators/{username}/permission", login))
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return got.Permission == "write" || got.Permission == "admin", err
}

// Identity is the author of the App's commits, as a Signed-off-by line must name it.
func (r *Repo) Identity(ctx context.Context) (name, email string, err error) {
	self, err := r.app.Self(ctx)
	if err != nil {
		return "", "", err
	}
	bot, err := get[User](ctx, r.caller, at("users/{username}", self.BotLogin()))
	if err != nil {
		return "", "", err
	}
	return bot.Login, fmt.Sprintf("%d+%s@users.noreply.%s", bot.ID, bot.Login, r.caller.host.name()), nil
}

// ErrNotFile reports a path that holds something other than a regular file of at most 1 MB.
var ErrNotFile = errors.New("not a regular file of at most 1 MB")

// File is a file's contents and the id of its blob.
type File struct {
	ID      string
	Content []byte
}

// File reads a file at a commit or branch without git. The error is ErrNotFound or ErrNotFile
// where there is no such file.
func (r *Repo) File(ctx context.Context, ref, path string) (File, error) {
	type content struct {
		Type     string `json:"type"`
		SHA      string `json:"sha"`
		Encoding string `json:"encoding"`
		Content  []byte `json:"content"`
	}
	got, err := get[content](ctx, r.caller, r.at("contents/{path}", path).with("ref", ref))
	var mismatch *json.UnmarshalTypeError
	switch isFolder := errors.As(err, &mismatch) && mismatch.Value == "array"; {
	case err != nil && !isFolder:
		return File{}, err
	case got.Type != "file" || got.Encoding != "base64":
		return File{}, fmt.Errorf("%s: %w", path, ErrNotFile)
	}
	return File{ID: got.SHA, Content: got.Content}, nil
}

func (r *Repo) at(template string, values ...string) route {
	owner, name, _ := strings.Cut(r.FullName, "/")
	return at("repos/{owner}/{repo}/"+template, append([]string{owner, name}, values...)...)
}
