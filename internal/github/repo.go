package github

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"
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

func userOf(u *gogithub.User) User {
	return User{ID: u.GetID(), Login: u.GetLogin(), Type: u.GetType()}
}

// Repository is what GitHub says of a repository.
type Repository struct {
	ID            int64
	FullName      string
	Owner         User
	HTMLURL       string
	DefaultBranch string
	Archived      bool
	SizeKB        int64
	// SignoffRequired is the setting that makes commits from the web carry Signed-off-by.
	SignoffRequired bool
	PushedAt        time.Time
	// OpenIssues counts open pull requests too.
	OpenIssues int
}

func repositoryOf(r *gogithub.Repository) Repository {
	return Repository{
		ID: r.GetID(), FullName: r.GetFullName(), Owner: userOf(r.GetOwner()), HTMLURL: r.GetHTMLURL(),
		DefaultBranch: r.GetDefaultBranch(), Archived: r.GetArchived(), SizeKB: int64(r.GetSize()),
		SignoffRequired: r.GetWebCommitSignoffRequired(),
		PushedAt:        r.GetPushedAt().Time, OpenIssues: r.GetOpenIssuesCount(),
	}
}

// Repo is a client for one repository, with a token for no other. It is safe for concurrent use.
type Repo struct {
	Repository
	app    *App
	client *gogithub.Client
	caller caller
	// owner and name are escaped, because go-github puts them into addresses as they are.
	owner, name string
}

func (a *App) repo(installation int64, repository Repository) *Repo {
	owner, name, _ := strings.Cut(repository.FullName, "/")
	return &Repo{
		Repository: repository,
		app:        a,
		client:     a.client,
		caller:     a.asInstallation(scope{installation: installation, repository: repository.ID}),
		owner:      escapeSegment(owner),
		name:       escapeSegment(name),
	}
}

// begin returns the context for an operation, which is named by its method and its route within the repository.
func (r *Repo) begin(ctx context.Context, method, route string) context.Context {
	return r.caller.begin(ctx, method+" /repos/{owner}/{repo}/"+route)
}

// address is where a raw request finds a path within the repository.
func (r *Repo) address(path string) string { return "repos/" + r.owner + "/" + r.name + "/" + path }

// CloneURL is the repository's address for git. It holds no credentials.
func (r *Repo) CloneURL() string { return r.app.host.Web + "/" + EscapePath(r.FullName) + ".git" }

// GitToken returns a password for git's user x-access-token that outlasts a long fetch. Pass
// the token that git last had refused, or "", and the result is another.
func (r *Repo) GitToken(ctx context.Context, rejected string) (string, error) {
	return r.caller.tokens.get(ctx, gitTokenLife, rejected)
}

// CanWrite reports whether an account has write access or more. Nothing less means anything:
// every stranger can read a public repository.
func (r *Repo) CanWrite(ctx context.Context, login string) (bool, error) {
	ctx = r.begin(ctx, "GET", "collaborators/{username}/permission")
	level, _, err := r.client.Repositories.GetPermissionLevel(ctx, r.owner, r.name, escapeSegment(login))
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return level.GetPermission() == "write" || level.GetPermission() == "admin", explain(ctx, err)
}

// Identity is the author of the App's commits, as a Signed-off-by line must name it.
func (r *Repo) Identity(ctx context.Context) (name, email string, err error) {
	self, err := r.app.Self(ctx)
	if err != nil {
		return "", "", err
	}
	ctx = r.caller.begin(ctx, "GET /users/{username}")
	bot, _, err := r.client.Users.Get(ctx, escapeSegment(self.BotLogin()))
	if errors.Is(err, ErrNotFound) {
		// Some servers hide a bot's account. GitHub also knows the address without the account's id.
		return self.BotLogin(), self.BotLogin() + "@users.noreply." + r.app.host.name(), nil
	}
	if err != nil {
		return "", "", explain(ctx, err)
	}
	return bot.GetLogin(), fmt.Sprintf("%d+%s@users.noreply.%s", bot.GetID(), bot.GetLogin(), r.app.host.name()), nil
}

// ErrNotFile reports a path that holds something other than a regular file of at most 1 MB.
var ErrNotFile = errors.New("not a regular file of at most 1 MB")

// File is a file's contents and the id of its blob.
type File struct {
	ID      string
	Content []byte
}

// File reads a file at a commit or branch without git. The error is ErrNotFound or ErrNotFile
// where there is no such file. go-github refuses a path with two dots in a row.
func (r *Repo) File(ctx context.Context, ref, path string) (File, error) {
	ctx = r.begin(ctx, "GET", "contents/{path}")
	at := &gogithub.RepositoryContentGetOptions{Ref: ref}
	file, _, _, err := r.client.Repositories.GetContents(ctx, r.owner, r.name, path, at)
	if err != nil {
		return File{}, explain(ctx, err)
	}
	if file.GetType() != "file" || file.GetEncoding() != "base64" {
		return File{}, fmt.Errorf("%s: %w", path, ErrNotFile)
	}
	content, err := file.GetContent()
	return File{ID: file.GetSHA(), Content: []byte(content)}, explain(ctx, err)
}
