// Package webhook receives GitHub's deliveries. It verifies one, reduces it to a hint about
// what to look at, has that stored, and only then answers. It calls nothing remote.
package webhook

import "time"

// Kind says what a delivery asks the App to look at.
type Kind string

// The kinds of delivery.
const (
	// PullRequest concerns the pull request Number.
	PullRequest Kind = "pull_request"
	// Commit concerns every pull request and merge group whose head is Head.
	Commit Kind = "commit"
	// MergeGroup concerns the merge group at Head, on the branch Ref.
	MergeGroup Kind = "merge_group"
	// OpenPullRequests concerns those that target the branch Base, or all where Base is empty.
	OpenPullRequests Kind = "open_pull_requests"
	// SideBranch is a push, other than the App's own, to the branch that holds plans for pull requests.
	SideBranch Kind = "side_branch"
	// Installation is a change to the installation, or to the repositories that it covers.
	Installation Kind = "installation"
	// Uninstalled is the end of the installation.
	Uninstalled Kind = "uninstalled"
)

// Delivery is a verified delivery. It says where to look, not what is true there:
// deliveries arrive late, twice and out of order.
type Delivery struct {
	// ID is GitHub's GUID, which a redelivery keeps.
	ID    string
	Event string
	Kind  Kind

	Installation int64
	// Owner is the account that the App is installed on.
	Owner string
	// RepositoryID and Repository, its name within Owner, are zero for the kinds
	// Installation and Uninstalled.
	RepositoryID int64
	Repository   string

	Number int
	// OpenedAt is when the pull request was opened, where the event says.
	OpenedAt time.Time
	// Pushed reports that the pull request was opened or got a new head.
	Pushed bool
	Base   string
	Head   string
	Ref    string

	// Command, if not nil, is for each pull request that the delivery concerns.
	Command *Command
}

// Command is a comment that may hold a command, or a button on the check put in those words.
// Nothing about it is parsed or authorized yet.
type Command struct {
	// Key is the same however often and by whatever route the command is seen.
	Key string
	// CommentID is zero for a button.
	CommentID int64
	Author    string
	Body      string
	Written   time.Time
}
