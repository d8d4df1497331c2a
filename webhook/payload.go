package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	gogithub "github.com/google/go-github/v60/github"
)

// parse reduces an event to a Delivery, whose Kind is empty where there is nothing to do.
func parse(id, name string, body []byte) (Delivery, error) {
	translate := translators[name]
	if translate == nil {
		return Delivery{}, nil
	}
	d, err := translate(body)
	if err != nil {
		return Delivery{}, fmt.Errorf("the payload is not the JSON of a %s event: %w", name, err)
	}
	if d.Kind == "" {
		return Delivery{}, nil
	}
	d.ID, d.Event = id, name
	if d.Command != nil && d.Command.Key == "" {
		d.Command.Key = id
	}
	if d.Kind == Installation || d.Kind == Uninstalled {
		return d, nil
	}
	return d, d.validate()
}

// translator reduces the body of one kind of event to a Delivery.
type translator func(body []byte) (Delivery, error)

// event is one of go-github's event types.
type event interface{ GetInstallation() *gogithub.Installation }

// decoding returns a translator for an event type. It does not use ParseWebHook, which fails on
// any field of an unexpected type, such as a repository's multi-select custom property. Here such
// a field stays empty, and validate refuses a delivery that needed it.
func decoding[E any, Pointer interface {
	*E
	event
}](translate func(Pointer) Delivery) translator {
	return func(body []byte) (Delivery, error) {
		e := Pointer(new(E))
		err := json.Unmarshal(body, e)
		mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
		canDoWithout := isMismatch && mismatch.Field != "" && mismatch.Field != "installation.id"
		if err != nil && !canDoWithout {
			return Delivery{}, err
		}
		installation := e.GetInstallation().GetID()
		// A repository's own webhook sends the same events, but names no installation to act as.
		if installation <= 0 {
			return Delivery{}, nil
		}
		d := translate(e)
		d.Installation = installation
		return d, nil
	}
}

// repository is what go-github's two types for a repository have in common.
type repository interface {
	GetID() int64
	GetName() string
	GetOwner() *gogithub.User
}

// in returns the delivery as one that concerns a repository.
func (d Delivery) in(repo repository) Delivery {
	d.Owner, d.RepositoryID, d.Repository = repo.GetOwner().GetLogin(), repo.GetID(), repo.GetName()
	return d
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
