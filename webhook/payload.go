package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"
)

// payload is the little that is read of any event. Decoding no more keeps the rest,
// such as a repository's custom properties, from ever failing a delivery.
type payload struct {
	Action       string
	Sender       account
	Installation struct {
		ID      int64
		Account account
	}
	Repository struct {
		ID            int64
		Name          string
		Owner         account
		DefaultBranch string `json:"default_branch"`
	}

	PullRequest struct {
		Number    int
		CreatedAt time.Time `json:"created_at"`
		Base      struct{ Ref string }
	} `json:"pull_request"`
	Number int

	Issue struct {
		Number      int
		CreatedAt   time.Time `json:"created_at"`
		PullRequest *struct{} `json:"pull_request"`
	}
	Comment struct {
		ID        int64
		User      account
		Body      string
		CreatedAt time.Time `json:"created_at"`
	}

	CheckRun struct {
		HeadSHA    string `json:"head_sha"`
		ExternalID string `json:"external_id"`
	} `json:"check_run"`
	CheckSuite struct {
		HeadSHA string `json:"head_sha"`
	} `json:"check_suite"`
	RequestedAction struct{ Identifier string } `json:"requested_action"`

	MergeGroup struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`

	Ref     string
	Forced  bool
	Deleted bool
	Commits []struct {
		Message                  string
		Added, Modified, Removed []string
	}
}

type account struct{ Login, Type string }

func (a account) isBot() bool { return a.Type == "Bot" || strings.HasSuffix(a.Login, "[bot]") }

// parse reduces an event to a Delivery, whose Kind is empty where there is nothing to do.
func parse(id, event string, body []byte) (Delivery, error) {
	translate := translators()[event]
	if translate == nil {
		return Delivery{}, nil
	}
	var p payload
	if err := json.Unmarshal(body, &p); err != nil {
		return Delivery{}, fmt.Errorf("the payload is not the JSON of a %s event: %w", event, err)
	}
	// A repository's own webhook sends the same events, but names no installation to act as.
	if p.Installation.ID <= 0 {
		return Delivery{}, nil
	}
	d := translate(&p)
	d.ID, d.Event, d.Installation = id, event, p.Installation.ID
	if d.Command != nil && d.Command.Key == "" {
		d.Command.Key = id
	}
	switch d.Kind {
	case "":
		return Delivery{}, nil
	case Installation, Uninstalled:
		return d, nil
	}
	d.Owner, d.RepositoryID, d.Repository = p.Repository.Owner.Login, p.Repository.ID, p.Repository.Name
	return d, d.validate()
}

var (
	namePart = regexp.MustCompile(`^[\w.-]{1,100}$`)
	commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

func isName(name string) bool { return namePart.MatchString(name) && strings.Trim(name, ".") != "" }

// validate checks what goes on to be part of a URL or a git command.
func (d Delivery) validate() error {
	switch {
	case d.RepositoryID <= 0 || !isName(d.Owner) || !isName(d.Repository):
		return errors.New("the payload names no valid repository")
	case d.Kind == PullRequest && d.Number <= 0:
		return errors.New("the payload names no pull request")
	case (d.Kind == Commit || d.Kind == MergeGroup) && !commitID.MatchString(d.Head):
		return errors.New("the payload names no valid commit")
	case strings.ContainsFunc(d.Base+d.Ref, func(r rune) bool { return r <= ' ' || r == unicode.MaxASCII }):
		return errors.New("the payload names a branch that git would not accept")
	}
	return nil
}
