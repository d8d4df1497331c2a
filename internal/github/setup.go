package github

import (
	"context"
	"net/http"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// Credentials is a newly registered App. GitHub shows its secrets only this once.
type Credentials struct {
	Registration
	PrivateKey    string
	WebhookSecret string
}

// NewAppURL is where a browser posts an App's manifest, for a user or, if named, an organization.
func (h Host) NewAppURL(organization string) string {
	if organization == "" {
		return h.Web + "/settings/apps/new"
	}
	return h.Web + "/organizations/" + escapeSegment(organization) + "/settings/apps/new"
}

// ConvertManifest trades the code that ends the manifest flow for the App's credentials. A code
// works once, within an hour; after that the error is ErrNotFound.
func (h Host) ConvertManifest(ctx context.Context, code string) (Credentials, error) {
	client, err := newClient(h, replyTransport{next: http.DefaultTransport})
	if err != nil {
		return Credentials{}, err
	}
	ctx = caller{}.begin(ctx, "POST /app-manifests/{code}/conversions")
	app, _, err := client.Apps.CompleteAppManifest(ctx, escapeSegment(code))
	self := Registration{ID: app.GetID(), Slug: app.GetSlug(), Name: app.GetName(), HTMLURL: app.GetHTMLURL()}
	created := Credentials{Registration: self, PrivateKey: app.GetPEM(), WebhookSecret: app.GetWebhookSecret()}
	return created, explain(ctx, err)
}

// Delivery is one attempt to deliver a webhook.
type Delivery struct {
	Event       string
	DeliveredAt time.Time
	// Status is GitHub's word on the attempt, such as "timed out".
	Status string
	// StatusCode is zero where no reply came.
	StatusCode int
}

// FailedDeliveries returns the newest attempt at each delivery, among the last 100 attempts,
// that none got through. GitHub's own filter is no use: it leaves out attempts with no reply.
func (a *App) FailedDeliveries(ctx context.Context) ([]Delivery, error) {
	ctx = a.asApp().begin(ctx, "GET /app/hook/deliveries")
	attempts, _, err := a.client.Apps.ListHookDeliveries(ctx, &gogithub.ListCursorOptions{PerPage: pageSize})
	settled := map[string]bool{}
	for _, attempt := range attempts {
		if attempt.GetStatusCode()/100 == 2 {
			settled[attempt.GetGUID()] = true
		}
	}
	var failed []Delivery
	for _, attempt := range attempts {
		if !settled[attempt.GetGUID()] {
			settled[attempt.GetGUID()] = true
			failed = append(failed, Delivery{
				Event: attempt.GetEvent(), DeliveredAt: attempt.GetDeliveredAt().Time,
				Status: attempt.GetStatus(), StatusCode: attempt.GetStatusCode(),
			})
		}
	}
	return failed, explain(ctx, err)
}
