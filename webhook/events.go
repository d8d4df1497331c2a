package webhook

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	configPath = ".github/testplan.yml"
	sideBranch = "testplan-plans"
	// maxListedCommits is where GitHub cuts a push's list of commits short.
	maxListedCommits = 2048
)

// Events lists the events that an App must subscribe to. GitHub sends the installation
// events to every App.
func Events() []string {
	return []string{
		"check_run", "check_suite", "issue_comment", "merge_group",
		"pull_request", "pull_request_review", "push", "repository",
	}
}

func translators() map[string]func(*payload) Delivery {
	return map[string]func(*payload) Delivery{
		"check_run":                 fromCheckRun,
		"check_suite":               fromCheckSuite,
		"installation":              fromInstallation,
		"installation_repositories": fromInstallation,
		"installation_target":       fromInstallation,
		"issue_comment":             fromComment,
		"merge_group":               fromMergeGroup,
		"pull_request":              fromPullRequest,
		"pull_request_review":       fromReview,
		"push":                      fromPush,
		"repository":                fromRepository,
	}
}

func fromPullRequest(p *payload) Delivery {
	switch p.Action {
	case "opened", "synchronize":
		d := p.aboutPullRequest()
		d.Pushed = true
		return d
	case "reopened", "closed", "edited", "ready_for_review", "converted_to_draft", "labeled", "unlabeled":
		return p.aboutPullRequest()
	}
	return Delivery{}
}

func fromReview(p *payload) Delivery {
	if p.Action != "submitted" && p.Action != "dismissed" {
		return Delivery{}
	}
	return p.aboutPullRequest()
}

func (p *payload) aboutPullRequest() Delivery {
	pull := p.PullRequest
	return Delivery{Kind: PullRequest, Number: cmp.Or(pull.Number, p.Number), OpenedAt: pull.CreatedAt, Base: pull.Base.Ref}
}

func fromComment(p *payload) Delivery {
	comment := p.Comment
	if p.Action != "created" || p.Issue.PullRequest == nil || comment.User.isBot() {
		return Delivery{}
	}
	command := CommentCommand(comment.ID, comment.User.Login, comment.Body, comment.CreatedAt)
	if command == nil {
		return Delivery{}
	}
	return Delivery{Kind: PullRequest, Number: p.Issue.Number, OpenedAt: p.Issue.CreatedAt, Command: command}
}

// CommentCommand returns a person's comment as a Command, or nil if it cannot hold one.
// It gives a comment that was found without a delivery the key that its delivery would have.
func CommentCommand(id int64, author, body string, written time.Time) *Command {
	if !strings.Contains(strings.ToLower(body), "/testplan") {
		return nil
	}
	return &Command{Key: "comment-" + strconv.FormatInt(id, 10), CommentID: id, Author: author, Body: body, Written: written}
}

var pullRequestRun = regexp.MustCompile(`^pr-([1-9][0-9]{0,8})\b`)

func fromCheckRun(p *payload) Delivery {
	var d Delivery
	switch button := p.RequestedAction.Identifier; {
	case p.Action == "rerequested", p.Action == "requested_action" && button == "check":
		d = p.button(p.CheckRun.HeadSHA, "/testplan check")
	case p.Action == "requested_action" && button == "draft":
		d = p.button(p.CheckRun.HeadSHA, "/testplan")
	default:
		return Delivery{}
	}
	// For a fork, the run's external id is the only thing in the event that names the pull request.
	if match := pullRequestRun.FindStringSubmatch(p.CheckRun.ExternalID); match != nil {
		d.Kind = PullRequest
		d.Number, _ = strconv.Atoi(match[1])
	}
	return d
}

func fromCheckSuite(p *payload) Delivery {
	if p.Action != "rerequested" {
		return Delivery{}
	}
	return p.button(p.CheckSuite.HeadSHA, "/testplan check")
}

func (p *payload) button(head, words string) Delivery {
	return Delivery{Kind: Commit, Head: head, Command: &Command{Author: p.Sender.Login, Body: words}}
}

func fromMergeGroup(p *payload) Delivery {
	if p.Action != "checks_requested" {
		return Delivery{}
	}
	return Delivery{Kind: MergeGroup, Head: p.MergeGroup.HeadSHA, Ref: p.MergeGroup.HeadRef}
}

func fromPush(p *payload) Delivery {
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	switch {
	case !isBranch:
		return Delivery{}
	case branch == sideBranch && !p.isOwnPush():
		return Delivery{Kind: SideBranch}
	case branch == p.Repository.DefaultBranch && p.mayChangeConfig():
		return Delivery{Kind: OpenPullRequests}
	case p.Forced && !p.Deleted:
		// Rewriting a branch moves the merge base of the pull requests that target it.
		return Delivery{Kind: OpenPullRequests, Base: branch}
	}
	return Delivery{}
}

var ownSubject = regexp.MustCompile(`^(Add|Update|Remove) the test plan of pull request \d+ \[skip ci\]`)

// isOwnPush knows the App's commit to the side branch by its message, as the handler does not know
// the App's login. Another bot may be pushing a person's edit.
func (p *payload) isOwnPush() bool {
	return p.Sender.isBot() && !p.Forced && len(p.Commits) == 1 && ownSubject.MatchString(p.Commits[0].Message)
}

func (p *payload) mayChangeConfig() bool {
	if p.Forced || len(p.Commits) == 0 || len(p.Commits) >= maxListedCommits {
		return true
	}
	for _, commit := range p.Commits {
		if slices.Contains(slices.Concat(commit.Added, commit.Modified, commit.Removed), configPath) {
			return true
		}
	}
	return false
}

func fromRepository(p *payload) Delivery {
	switch p.Action {
	case "renamed", "transferred", "deleted", "archived", "unarchived", "edited":
		return Delivery{Kind: Installation, Owner: p.Repository.Owner.Login}
	}
	return Delivery{}
}

func fromInstallation(p *payload) Delivery {
	d := Delivery{Kind: Installation, Owner: p.Installation.Account.Login}
	if p.Action == "deleted" {
		d.Kind = Uninstalled
	}
	return d
}
