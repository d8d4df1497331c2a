package webhook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"time"

	gogithub "github.com/google/go-github/v60/github"
	"golang.org/x/sync/semaphore"
)

const (
	// maxBodyBytes is the most that GitHub sends.
	maxBodyBytes = 25 << 20
	// A body must be read before its signature can be checked, so anyone can make the handler
	// hold one. Those over largeBodyBytes take turns.
	largeBodyBytes = 256 << 10
	largeBodyTurns = 2
	// answerWithin leaves a refusal time to arrive within GitHub's ten seconds.
	answerWithin = 8 * time.Second
)

// Options configure a handler.
type Options struct {
	// Secret is the App's webhook secret. It is required.
	Secret string
	// Store is required. It makes a delivery durable, and an error from it is answered with 503.
	Store func(context.Context, Delivery) error
	// Serves, if set, says whose deliveries are stored. Others are acknowledged and dropped.
	Serves func(owner string) bool
	// Log, if set, gets a line for each delivery.
	Log *slog.Logger
}

type handler struct {
	Options
	largeBodies *semaphore.Weighted
}

// NewHandler returns the handler for an App's webhook URL. It answers 202 once a delivery is
// stored, and 200 to one that asks for nothing.
func NewHandler(options Options) (http.Handler, error) {
	if options.Secret == "" {
		return nil, errors.New("webhook: the secret is empty, so anyone could sign a delivery")
	}
	if options.Store == nil {
		return nil, errors.New("webhook: Options.Store is nil")
	}
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	return &handler{Options: options, largeBodies: semaphore.NewWeighted(largeBodyTurns)}, nil
}

// refusal is an answer other than success.
type refusal struct {
	status int
	reason string
}

func (r *refusal) Error() string { return r.reason }

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A sender that hangs up does not undo a delivery that arrived whole.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), answerWithin)
	defer cancel()

	id, event := deliveryID(r), gogithub.WebHookType(r)
	log := h.Log.With("delivery", id, "event", fmt.Sprintf("%.64s", event))
	delivery, err := h.receive(ctx, w, r, id)
	if err != nil {
		refused := &refusal{status: http.StatusBadRequest}
		errors.As(err, &refused)
		log.Warn("delivery refused", "status", refused.status, "error", err)
		answer(w, refused.status, err.Error())
		return
	}
	if delivery.Kind == "" {
		log.Debug("delivery ignored")
		answer(w, http.StatusOK, "ignored: nothing to do for this event")
		return
	}
	log = log.With(delivery.attributes()...)
	// Data is deleted even for an owner who has since left the allow-list.
	if h.Serves != nil && !h.Serves(delivery.Owner) && delivery.Kind != Uninstalled {
		log.Info("delivery ignored: the owner is not on the allow-list", "owner", delivery.Owner)
		answer(w, http.StatusOK, "ignored: this server does not serve that owner")
		return
	}
	if err := h.Store(ctx, delivery); err != nil {
		log.Error("delivery not stored", "error", err)
		answer(w, http.StatusServiceUnavailable, "the delivery could not be stored")
		return
	}
	log.Info("delivery stored")
	answer(w, http.StatusAccepted, "stored")
}

// sha256Signature is the only kind that is accepted. go-github would take SHA-1 as well.
var sha256Signature = regexp.MustCompile(`^sha256=[0-9a-fA-F]{64}$`)

func (h *handler) receive(ctx context.Context, w http.ResponseWriter, r *http.Request, id string) (Delivery, error) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return Delivery{}, &refusal{http.StatusMethodNotAllowed, "deliveries are sent with POST"}
	}
	signature := r.Header.Get(gogithub.SHA256SignatureHeader)
	if !sha256Signature.MatchString(signature) {
		return Delivery{}, &refusal{http.StatusUnauthorized, "X-Hub-Signature-256 is missing or malformed"}
	}
	if r.ContentLength > maxBodyBytes {
		return Delivery{}, readRefusal(&http.MaxBytesError{})
	}
	body, done, err := h.read(ctx, http.MaxBytesReader(w, r.Body, maxBodyBytes))
	defer done()
	if err != nil {
		return Delivery{}, err
	}
	if gogithub.ValidateSignature(signature, body, []byte(h.Secret)) != nil {
		return Delivery{}, &refusal{http.StatusUnauthorized, "the signature does not match the webhook secret"}
	}
	event := gogithub.WebHookType(r)
	if event == "" {
		return Delivery{}, errors.New("X-GitHub-Event is missing")
	}
	body, err = unwrapForm(r.Header.Get("Content-Type"), body)
	if err != nil {
		return Delivery{}, err
	}
	return parse(id, event, body)
}

// read takes a turn only once a body has proved large, so that slow clients delay no ordinary delivery.
func (h *handler) read(ctx context.Context, from io.Reader) (body []byte, done func(), err error) {
	done = func() {}
	body, err = io.ReadAll(io.LimitReader(from, largeBodyBytes))
	if err == nil && len(body) == largeBodyBytes {
		if h.largeBodies.Acquire(ctx, 1) != nil {
			return nil, done, &refusal{http.StatusServiceUnavailable, "too many large deliveries at once"}
		}
		done = func() { h.largeBodies.Release(1) }
		body, err = io.ReadAll(io.MultiReader(bytes.NewReader(body), from))
	}
	if err != nil {
		return nil, done, readRefusal(err)
	}
	return body, done, nil
}

func readRefusal(err error) error {
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &tooLarge):
		return &refusal{http.StatusRequestEntityTooLarge, "the body is over 25 MB"}
	case errors.Is(err, os.ErrDeadlineExceeded):
		return &refusal{http.StatusRequestTimeout, "the body arrived too slowly"}
	default:
		return fmt.Errorf("reading the body: %w", err)
	}
}

// unwrapForm returns the JSON of a hook whose content type is "form". JSON under that
// content type, which is what curl sends unless told otherwise, is taken as it is.
func unwrapForm(contentType string, body []byte) ([]byte, error) {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	if mediaType != "application/x-www-form-urlencoded" || (len(body) > 0 && body[0] == '{') {
		return body, nil
	}
	form, err := url.ParseQuery(string(body))
	if err != nil || !form.Has("payload") {
		return nil, errors.New("the form has no readable payload field")
	}
	return []byte(form.Get("payload")), nil
}

var guid = regexp.MustCompile(`^[!-~]{1,100}$`)

// deliveryID makes an id up where the request has none that is fit to store and log.
func deliveryID(r *http.Request) string {
	if id := gogithub.DeliveryID(r); guid.MatchString(id) {
		return id
	}
	return "local-" + rand.Text()
}

func (d Delivery) attributes() []any {
	attributes := []any{"installation", d.Installation}
	if d.Repository != "" {
		attributes = append(attributes, "repository", d.Owner+"/"+d.Repository)
	}
	if d.Number != 0 {
		attributes = append(attributes, "pull_request", d.Number)
	}
	return attributes
}

func answer(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintln(w, text)
}
