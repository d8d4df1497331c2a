package fakegithub

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"slices"
	"sync"
)

// The logins that scripts use unless they name others.
const (
	// Author opens pull requests, and has write access only to those that are not from a fork.
	Author = "author"
	// Maintainer has write access to every repository.
	Maintainer = "maintainer"
	// Ghost is an account that has since been deleted. Lists of events give no actor for it.
	Ghost = "ghost"
	// Bot is the App's own account.
	Bot = appSlug + "[bot]"
)

const (
	appID   = 1
	appSlug = "testplan"
)

// App is the registration of the one App.
type App struct {
	ID            int64
	Name          string
	PrivateKey    *rsa.PrivateKey
	WebhookSecret string
	// WebhookURL is where deliveries go. While it is empty, they are lost.
	WebhookURL string
	// Permissions are what new installations grant: "read" or "write", by name.
	Permissions map[string]string
	Events      []string
}

// appKey is made once a process, as that takes longer than many tests.
var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

func defaultApp() App {
	return App{
		ID:            appID,
		Name:          appSlug,
		PrivateKey:    appKey(),
		WebhookSecret: rand.Text(),
		Permissions: map[string]string{
			"checks": "write", "contents": "write", "pull_requests": "write",
			"issues": "read", "merge_queues": "read", "metadata": "read",
		},
		Events: []string{
			"check_run", "check_suite", "issue_comment", "merge_group",
			"pull_request", "pull_request_review", "push", "repository",
		},
	}
}

// PEM is the private key as GitHub hands it out.
func (a App) PEM() string {
	block := &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(a.PrivateKey)}
	return string(pem.EncodeToMemory(block))
}

// App returns the App's registration, credentials included.
func (s *Server) App() App {
	defer s.lock()()
	app := s.app
	app.Permissions, app.Events = maps.Clone(app.Permissions), slices.Clone(app.Events)
	return app
}

// SetWebhookURL says where deliveries go from now on.
func (s *Server) SetWebhookURL(url string) {
	defer s.lock()()
	s.app.WebhookURL = url
}

// SetAccess changes what the App asks for. Existing installations keep what they granted.
func (s *Server) SetAccess(permissions map[string]string, events []string) {
	defer s.lock()()
	s.app.Permissions, s.app.Events = withMetadata(permissions), slices.Clone(events)
}

func withMetadata(permissions map[string]string) map[string]string {
	all := map[string]string{"metadata": "read"}
	maps.Copy(all, permissions)
	return all
}

// permissionFor names the permission without which an App cannot subscribe to an event.
func permissionFor(event string) string {
	switch event {
	case "check_run", "check_suite":
		return "checks"
	case "issue_comment":
		return "issues"
	case "merge_group":
		return "merge_queues"
	case "pull_request", "pull_request_review":
		return "pull_requests"
	case "workflow_run":
		return "actions"
	case "push":
		return "contents"
	default:
		return "metadata"
	}
}
