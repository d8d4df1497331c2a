// Package setup registers the GitHub App through GitHub's manifest flow.
package setup

import (
	"errors"
	"net/url"
	"strings"

	"github.com/testplan/testplan/webhook"
)

// Manifest is the App as GitHub is asked to create it.
type Manifest struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	URL         string            `json:"url"`
	Hook        Hook              `json:"hook_attributes"`
	RedirectURL string            `json:"redirect_url,omitempty"`
	Public      bool              `json:"public"`
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events"`
}

// Hook is where GitHub sends deliveries.
type Hook struct {
	URL    string `json:"url"`
	Active bool   `json:"active"`
}

// Permissions returns all that the App cannot do without. They are asked for at once, because one
// added later stays off until each installation's owner accepts it.
func Permissions() map[string]string {
	return map[string]string{
		"checks":        "write",
		"contents":      "write",
		"issues":        "read", // only to subscribe to comments
		"merge_queues":  "read",
		"metadata":      "read",
		"pull_requests": "write",
	}
}

// NewManifest describes an App whose service GitHub reaches at serviceURL.
func NewManifest(name, serviceURL string, public bool) (Manifest, error) {
	address, err := url.Parse(serviceURL)
	if err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http") ||
		address.RawQuery != "" || address.Fragment != "" {
		return Manifest{}, errors.New("is not an address such as https://testplan.example.com")
	}
	home := strings.TrimSuffix(strings.TrimRight(address.String(), "/"), "/webhook")
	return Manifest{
		Name:        name,
		Description: "Drafts and checks a test plan for each pull request that needs one.",
		URL:         home,
		Hook:        Hook{URL: home + "/webhook", Active: true},
		Public:      public,
		Permissions: Permissions(),
		Events:      webhook.Events(),
	}, nil
}

// What an App needs besides, to run tests in a repository's Actions.
const (
	ActionsPermission = "actions"
	ActionsEvent      = "workflow_run"
)

// AskForActions lets the App run tests in the Actions of the repositories that it is installed on.
func (m *Manifest) AskForActions() {
	m.Permissions[ActionsPermission] = "write"
	m.Events = append(m.Events, ActionsEvent)
}
