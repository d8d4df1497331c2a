package github

import (
	"context"
	"net/http"
	"time"
)

// Credentials is a newly registered App. GitHub shows its secrets only this once.
type Credentials struct {
	Registration
	PrivateKey    string `json:"pem"`
	WebhookSecret string `json:"webhook_secret"`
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
	var created Credentials
	anonymous := caller{host: h, transport: http.DefaultTransport, limit: &limiter{}}
	err := anonymous.write(ctx, http.MethodPost, at("app-manifests/{code}/conversions", code), nil, &created)
	return created, err
}

// Delivery is one attempt to deliver a webhook.
type Delivery struct {
	GUID        string    `json:"guid"`
	Event       string    `json:"event"`
	Action      string    `json:"action"`
	DeliveredAt time.Time `json:"delivered_at"`
	// Status is GitHub's word on the attempt, such as "timed out".
	Status string `json:"status"`
	// StatusCode is zero where no reply came.
	StatusCode int `json:"status_code"`
}

// FailedDeliveries returns the newest attempt at each delivery, among the last 100 attempts,
// that none got through. GitHub's own filter is no use: it leaves out attempts with no reply.
func (a *App) FailedDeliveries(ctx context.Context) ([]Delivery, error) {
	attempts, err := get[[]Delivery](ctx, a.asApp(), at("app/hook/deliveries").with("per_page", number(pageSize)))
	settled := map[string]bool{}
	for _, attempt := range attempts {
		if attempt.StatusCode/100 == 2 {
			settled[attempt.GUID] = true
		}
	}
	var failed []Delivery
	for _, attempt := range attempts {
		if !settled[attempt.GUID] {
			settled[attempt.GUID] = true
			failed = append(failed, attempt)
		}
	}
	return failed, err
}
