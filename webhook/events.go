package webhook

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/testplan/testplan/internal/service/names"
)

const (
	recheck = names.Command + " check"
	// maxListedCommits is where GitHub cuts a push's list of commits short.
	maxListedCommits = 2048
)

// Events lists the events that an App must subscribe to. GitHub sends the installation
// events to every App. One that proves warnings in Actions should subscribe to workflow_run too.
func Events() []string {
	return []string{
		"check_run", "check_suite", "issue_comment", "merge_group",
		"pull_request", "pull_request_review", "push", "repository",
	}
}

var translators = map[string]translator{
	"check_run":                 decoding(fromCheckRun),
	"check_suite":               decoding(fromCheckSuite),
	"installation":              decoding(fromInstallation),
	"installation_repositories": decoding(aboutInstallation[*gogithub.InstallationRepositoriesEvent]),
	"installation_target":       decoding(aboutInstallation[*gogithub.InstallationTargetEvent]),
	"issue_comment":             decoding(fromComment),
	"merge_group":               decoding(fromMergeGroup),
	"pull_request":              decoding(fromPullRequest),
	"pull_request_review":       decoding(fromReview),
	"push":                      decoding(fromPush),
	"repository":                decoding(fromRepository),
	"workflow_run":              decoding(fromWorkflowRun),
}

func fromPullRequest(e *gogithub.PullRequestEvent) Delivery {
	d := aboutPullRequest(e.PullRequest).in(e.Repo)
	d.Number = cmp.Or(d.Number, e.GetNumber())
	switch e.GetAction() {
	case "opened", "synchronize":
		d.Pushed = true
		return d
	case "reopened", "closed", "edited", "ready_for_review", "converted_to_draft", "labeled", "unlabeled",
		"stacked":
		return d
	}
	return Delivery{}
}

func fromReview(e *gogithub.PullRequestReviewEvent) Delivery {
	if e.GetAction() != "submitted" && e.GetAction() != "dismissed" {
		return Delivery{}
	}
	return aboutPullRequest(e.PullRequest).in(e.Repo)
}

func aboutPullRequest(p *gogithub.PullRequest) Delivery {
	base := p.GetBase().GetRef()
	return Delivery{Kind: PullRequest, Number: p.GetNumber(), OpenedAt: p.GetCreatedAt().Time, Base: base}
}

func fromComment(e *gogithub.IssueCommentEvent) Delivery {
	issue, comment, author := e.Issue, e.Comment, e.Comment.GetUser()
	if e.GetAction() != "created" || issue.GetPullRequestLinks() == nil || isBot(author) {
		return Delivery{}
	}
	command := CommentCommand(comment.GetID(), author.GetLogin(), comment.GetBody(), comment.GetCreatedAt().Time)
	if command == nil {
		return Delivery{}
	}
	d := Delivery{Kind: PullRequest, Number: issue.GetNumber(), OpenedAt: issue.GetCreatedAt().Time, Command: command}
	return d.in(e.Repo)
}

func isBot(u *gogithub.User) bool {
	return u.GetType() == "Bot" || strings.HasSuffix(u.GetLogin(), "[bot]")
}

// CommentCommand returns a person's comment as a Command, or nil if it cannot hold one.
// It gives a comment that was found without a delivery the key that its delivery would have.
func CommentCommand(id int64, author, body string, written time.Time) *Command {
	if !strings.Contains(strings.ToLower(body), names.Command) {
		return nil
	}
	key := "comment-" + strconv.FormatInt(id, 10)
	return &Command{Key: key, CommentID: id, Author: author, Body: body, Written: written}
}

// checkEvent is a check_run or a check_suite event. The run and the suite are not read into
// go-github's types, which fail on the form that their App's times have in GitHub's own examples.
type checkEvent struct {
	gogithub.CheckRunEvent
	CheckRun struct {
		HeadSHA    string `json:"head_sha"`
		ExternalID string `json:"external_id"`
	} `json:"check_run"`
	CheckSuite struct {
		HeadSHA string `json:"head_sha"`
	} `json:"check_suite"`
}

func fromCheckRun(e *checkEvent) Delivery {
	var button, words string
	if e.GetAction() == "requested_action" && e.RequestedAction != nil {
		button = e.RequestedAction.Identifier
	}
	switch {
	case e.GetAction() == "rerequested", button == names.CheckButton:
		words = recheck
	case button == names.DraftButton:
		words = names.Command
	default:
		return Delivery{}
	}
	d := pressed(e.Sender, e.CheckRun.HeadSHA, words).in(e.Repo)
	// For a fork, the run's external id is the only thing in the event that names the pull request.
	if number, ok := names.PullRequestOf(e.CheckRun.ExternalID); ok {
		d.Kind, d.Number = PullRequest, number
	}
	return d
}

func fromCheckSuite(e *checkEvent) Delivery {
	if e.GetAction() != "rerequested" {
		return Delivery{}
	}
	return pressed(e.Sender, e.CheckSuite.HeadSHA, recheck).in(e.Repo)
}

// pressed is a button on a commit's check, as the command that it stands for.
func pressed(by *gogithub.User, head, words string) Delivery {
	return Delivery{Kind: Commit, Head: head, Command: &Command{Author: by.GetLogin(), Body: words}}
}

func fromMergeGroup(e *gogithub.MergeGroupEvent) Delivery {
	if e.GetAction() != "checks_requested" {
		return Delivery{}
	}
	return Delivery{Kind: MergeGroup, Head: e.MergeGroup.GetHeadSHA(), Ref: e.MergeGroup.GetHeadRef()}.in(e.Repo)
}

func fromPush(e *gogithub.PushEvent) Delivery {
	branch, isBranch := strings.CutPrefix(e.GetRef(), "refs/heads/")
	switch {
	case !isBranch:
		return Delivery{}
	case branch == names.SideBranch && (e.GetForced() || e.GetDeleted()):
		// Which plans it has dropped cannot be told from what is left.
		return Delivery{Kind: OpenPullRequests}.in(e.Repo)
	case branch == names.SideBranch && !isOwnPush(e):
		return Delivery{Kind: SideBranch}.in(e.Repo)
	case branch == e.Repo.GetDefaultBranch() && mayChangeConfig(e):
		return Delivery{Kind: OpenPullRequests}.in(e.Repo)
	case e.GetForced() && !e.GetDeleted():
		// Rewriting a branch moves the merge base of the pull requests that target it.
		return Delivery{Kind: OpenPullRequests, Base: branch}.in(e.Repo)
	}
	return Delivery{}
}

// isOwnPush knows the App's commit to the side branch by its message, as the handler does not know
// the App's login. Another bot may be pushing a person's edit.
func isOwnPush(e *gogithub.PushEvent) bool {
	return isBot(e.Sender) && len(e.Commits) == 1 && names.HasSideSubject(e.Commits[0].GetMessage())
}

func mayChangeConfig(e *gogithub.PushEvent) bool {
	if e.GetForced() || len(e.Commits) == 0 || len(e.Commits) >= maxListedCommits {
		return true
	}
	return slices.ContainsFunc(e.Commits, func(c *gogithub.HeadCommit) bool {
		return c != nil && slices.ContainsFunc(slices.Concat(c.Added, c.Modified, c.Removed), isConfig)
	})
}

func isConfig(path string) bool { return path == names.ConfigPath || path == names.LongConfigPath }

// workflowRunEvent is not read into go-github's type, which lacks the workflow's path.
type workflowRunEvent struct {
	gogithub.WorkflowRunEvent
	WorkflowRun struct {
		Path  string `json:"path"`
		Title string `json:"display_title"`
	} `json:"workflow_run"`
}

// fromWorkflowRun drops the runs of the repository's other workflows, which GitHub sends too.
func fromWorkflowRun(e *workflowRunEvent) Delivery {
	path, _, _ := strings.Cut(e.WorkflowRun.Path, "@")
	number, ok := names.PullRequestOfRun(e.WorkflowRun.Title)
	if e.GetAction() != "completed" || path != names.ProveWorkflow || !ok {
		return Delivery{}
	}
	return Delivery{Kind: PullRequest, Number: number}.in(e.Repo)
}

func fromRepository(e *gogithub.RepositoryEvent) Delivery {
	switch e.GetAction() {
	case "renamed", "transferred", "deleted", "archived", "unarchived", "edited":
		return Delivery{Kind: Installation, Owner: e.Repo.GetOwner().GetLogin()}
	}
	return Delivery{}
}

func fromInstallation(e *gogithub.InstallationEvent) Delivery {
	d := aboutInstallation(e)
	if e.GetAction() == "deleted" {
		d.Kind = Uninstalled
	}
	return d
}

func aboutInstallation[E event](e E) Delivery {
	return Delivery{Kind: Installation, Owner: e.GetInstallation().GetAccount().GetLogin()}
}
