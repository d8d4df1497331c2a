package fakegithub

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// deliveryTimeout is how long Enterprise Server waits for an App's answer.
const deliveryTimeout = 30 * time.Second

// Delivery is one webhook.
type Delivery struct {
	GUID         string
	Event        string
	Action       string
	Installation int64
	Repository   int64
	Payload      []byte
}

// Attempt is one try at a delivery.
type Attempt struct {
	Delivery
	// Status is the App's answer, or zero where none came.
	Status int
	At     time.Time
	Took   time.Duration
}

// Fate is what becomes of a delivery.
type Fate int

// The fates of a delivery.
const (
	Deliver Fate = iota
	Drop
	// Duplicate delivers it twice, with one GUID.
	Duplicate
	// Delay keeps it back until TakeDelayed.
	Delay
)

// OnDelivery decides the fate of each webhook from now on. Nil delivers them all again. The
// decision is made as the event happens, so decide must not call the Server.
func (s *Server) OnDelivery(decide func(Delivery) Fate) {
	s.outbox.update(func() { s.outbox.decide = decide })
}

// Every gives all deliveries one fate, for OnDelivery.
func Every(fate Fate) func(Delivery) Fate { return func(Delivery) Fate { return fate } }

// TakeDelayed hands over the delayed deliveries, oldest first, to be sent in any order.
func (s *Server) TakeDelayed() (delayed []Delivery) {
	s.outbox.update(func() { delayed, s.outbox.delayed = s.outbox.delayed, nil })
	return delayed
}

// Send delivers webhooks that were delayed, or again, whatever OnDelivery says.
func (s *Server) Send(deliveries ...Delivery) {
	s.outbox.update(func() { s.outbox.queue = append(s.outbox.queue, deliveries...) })
}

// Attempts returns every try at a delivery so far. As on GitHub, a failed one is not repeated.
func (s *Server) Attempts() []Attempt {
	s.outbox.mu.Lock()
	defer s.outbox.mu.Unlock()
	return append([]Attempt(nil), s.outbox.attempts...)
}

// Flush waits until every webhook that is due has been attempted, and returns the number of
// attempts so far.
func (s *Server) Flush(ctx context.Context) (attempts int, err error) {
	o := s.outbox
	err = o.await(ctx, func() bool {
		attempts = len(o.attempts)
		return len(o.queue) == 0
	})
	return attempts, err
}

// outbox delivers webhooks one at a time, in order.
type outbox struct {
	observe func(Delivery)

	mu       sync.Mutex
	changed  chan struct{}
	decide   func(Delivery) Fate
	queue    []Delivery // Its first is the one being delivered.
	delayed  []Delivery
	attempts []Attempt
}

func newOutbox(observe func(Delivery)) *outbox {
	return &outbox{observe: observe, changed: make(chan struct{})}
}

func (o *outbox) update(change func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	change()
	close(o.changed)
	o.changed = make(chan struct{})
}

func (o *outbox) await(ctx context.Context, done func() bool) error {
	for {
		o.mu.Lock()
		finished, changed := done(), o.changed
		o.mu.Unlock()
		if finished {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (o *outbox) add(d Delivery) {
	o.update(func() {
		fate := Deliver
		if o.decide != nil {
			fate = o.decide(d)
		}
		switch fate {
		case Deliver:
			o.queue = append(o.queue, d)
		case Duplicate:
			o.queue = append(o.queue, d, d)
		case Delay:
			o.delayed = append(o.delayed, d)
		case Drop:
		}
	})
}

func (o *outbox) run(ctx context.Context, app func() App) {
	client := &http.Client{Transport: &http.Transport{}, Timeout: deliveryTimeout}
	defer client.CloseIdleConnections()
	var next Delivery
	due := func() bool {
		if len(o.queue) > 0 {
			next = o.queue[0]
		}
		return len(o.queue) > 0
	}
	for o.await(ctx, due) == nil && ctx.Err() == nil {
		if o.observe != nil {
			o.observe(next)
		}
		start := time.Now()
		status := post(ctx, client, app(), next)
		attempt := Attempt{Delivery: next, Status: status, At: start, Took: time.Since(start)}
		o.update(func() { o.queue, o.attempts = o.queue[1:], append(o.attempts, attempt) })
	}
}

func post(ctx context.Context, client *http.Client, app App, d Delivery) (status int) {
	req, err := d.Request(ctx, app)
	if err != nil {
		return 0
	}
	resp, err := client.Do(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body)
	return resp.StatusCode
}

// Request is the signed request that carries the delivery to an App.
func (d Delivery) Request(ctx context.Context, to App) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to.WebhookURL, bytes.NewReader(d.Payload))
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, []byte(to.WebhookSecret))
	mac.Write(d.Payload)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "GitHub-Hookshot/stand-in")
	req.Header.Set("X-GitHub-Event", d.Event)
	req.Header.Set("X-GitHub-Delivery", d.GUID)
	req.Header.Set("X-GitHub-Hook-Installation-Target-ID", strconv.FormatInt(to.ID, 10))
	req.Header.Set("X-GitHub-Hook-Installation-Target-Type", "integration")
	req.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	return req, nil
}
