package service

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/testplan/testplan/app"
	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/service/actions"
	"github.com/testplan/testplan/internal/service/store"
)

// metrics name no owner and no repository, since /metrics shares its port with the webhook.
type metrics struct {
	registry *prometheus.Registry

	deliveries, passes, checks, tokens, requests, runs *prometheus.CounterVec
	drafts, modelCalls, modelOutages                   prometheus.Counter
	yieldedSweeps                                      prometheus.Counter
	answerTime, passTime                               *prometheus.HistogramVec
	timeToCheck                                        prometheus.Observer
	rateLimit                                          *prometheus.GaugeVec
	lastSweep                                          prometheus.Gauge

	// now is the clock that the store stamps a request for a pass with.
	now func() time.Time

	mu sync.Mutex
	// called holds the installations that this process has acted as.
	called map[int64]bool
}

func newMetrics(s *Service) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(stateCollector{s})
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return add.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return add.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	long := []float64{0.25, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800}
	m := &metrics{
		registry: registry, now: s.options.Now, called: map[int64]bool{},

		deliveries: counter("testplan_deliveries_total",
			"Webhook requests, by the status of the answer.", "code"),
		answerTime: histogram("testplan_delivery_duration_seconds",
			"Time to answer a webhook request.", prometheus.DefBuckets),
		passes: counter("testplan_passes_total",
			"Passes, by what they were on and how they ended.", "kind", "result"),
		passTime: histogram("testplan_pass_duration_seconds",
			"Time that a pass took.", long, "kind"),
		checks: counter("testplan_checks_total",
			"Check runs completed on pull requests.", "conclusion"),
		timeToCheck: histogram("testplan_time_to_check_seconds",
			"Time from a delivery to the completed check.", long).WithLabelValues(),
		drafts: counter("testplan_drafts_total",
			"Plans drafted, by a model or by rules.").WithLabelValues(),
		modelCalls: counter("testplan_model_calls_total",
			"Requests to the model.").WithLabelValues(),
		modelOutages: counter("testplan_model_outages_total",
			"Drafts in which rules stood in for a model that was down.").WithLabelValues(),
		tokens: counter("testplan_model_tokens_total",
			"Tokens that the model counted.", "direction"),
		requests: counter("testplan_github_requests_total",
			"Requests to GitHub's API. The code is 0 where no reply came.", "operation", "code"),
		rateLimit: gauge("testplan_github_rate_limit_remaining",
			"Requests left in an installation's hour, at its last reply.", "installation"),
		runs: counter("testplan_actions_runs_total",
			"Runs of tests in repositories' Actions, by what happened to them.", "event"),
		yieldedSweeps: counter("testplan_sweeps_yielded_total",
			"Sweeps of a repository that were put off because little of the rate limit was left.").WithLabelValues(),
		lastSweep: gauge("testplan_last_sweep_timestamp_seconds",
			"When this replica last read the list of installations.").WithLabelValues(),
	}
	m.startAtZero()
	return m
}

// startAtZero makes the series that alerts watch, as Prometheus sees no increase in a series' first value.
func (m *metrics) startAtZero() {
	for _, status := range []int{http.StatusAccepted, http.StatusUnauthorized, http.StatusServiceUnavailable} {
		m.deliveries.WithLabelValues(strconv.Itoa(status))
	}
	for _, kind := range []string{"pull_request", "merge_group", "sweep"} {
		for _, end := range []ending{done, postponed, failed, rateLimited, interrupted} {
			m.passes.WithLabelValues(kind, string(end))
		}
	}
	conclusions := []github.Conclusion{github.Success, github.Neutral, github.Failure, github.ActionRequired}
	for _, conclusion := range conclusions {
		m.checks.WithLabelValues(string(conclusion))
	}
	for _, event := range []actions.Event{actions.Dispatched, actions.Finished, actions.Fruitless, actions.Cancelled} {
		m.runs.WithLabelValues(string(event))
	}
	m.tokens.WithLabelValues("input")
	m.tokens.WithLabelValues("output")
}

func (m *metrics) instrument(deliveries http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(m.deliveries, promhttp.InstrumentHandlerDuration(m.answerTime, deliveries))
}

func (m *metrics) observePass(lease *store.Lease, outcome app.Outcome, end ending, took time.Duration) {
	m.passes.WithLabelValues(kindOf(lease.Subject), string(end)).Inc()
	m.passTime.WithLabelValues(kindOf(lease.Subject)).Observe(took.Seconds())
	if outcome.Conclusion != "" {
		m.checks.WithLabelValues(outcome.Conclusion).Inc()
		// A backlog waits by design, and nobody waits for it.
		if !lease.Inherited {
			m.timeToCheck.Observe(m.now().Sub(lease.WantedAt).Seconds())
		}
	}
	if outcome.Drafted {
		m.drafts.Inc()
		if outcome.Revisit {
			m.modelOutages.Inc()
		}
	}
	m.modelCalls.Add(float64(outcome.Usage.Calls))
	m.tokens.WithLabelValues("input").Add(float64(outcome.Usage.InputTokens))
	m.tokens.WithLabelValues("output").Add(float64(outcome.Usage.OutputTokens))
}

func (m *metrics) observeRun(event actions.Event) { m.runs.WithLabelValues(string(event)).Inc() }

func (m *metrics) observeCall(call github.Call) {
	m.requests.WithLabelValues(call.Operation, strconv.Itoa(call.Status)).Inc()
	if call.Installation == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.called[call.Installation] = true
	if call.Remaining >= 0 {
		m.rateLimit.WithLabelValues(strconv.FormatInt(call.Installation, 10)).Set(float64(call.Remaining))
	}
}

func (m *metrics) installations() []int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.called))
}

func (m *metrics) forget(installation int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.called, installation)
	m.rateLimit.DeleteLabelValues(strconv.FormatInt(installation, 10))
}

var (
	databaseUp = prometheus.NewDesc("testplan_database_up",
		"Whether the database answered this scrape.", nil, nil)
	queueLength = prometheus.NewDesc("testplan_queue_length",
		"Passes that are not done, across all replicas.", []string{"state"}, nil)
	queueFailing = prometheus.NewDesc("testplan_queue_failing",
		"Passes that have failed three times or more in a row.", nil, nil)
	queueAge = prometheus.NewDesc("testplan_queue_age_seconds",
		"How long the oldest due pass has waited for a worker.", nil, nil)
	cacheBytes = prometheus.NewDesc("testplan_git_cache_bytes",
		"Size of this replica's git cache.", nil, nil)
)

// stateCollector reads the queue and the cache at each scrape.
type stateCollector struct{ s *Service }

func (stateCollector) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{databaseUp, queueLength, queueFailing, queueAge, cacheBytes} {
		to <- desc
	}
}

func (c stateCollector) Collect(to chan<- prometheus.Metric) {
	report := func(desc *prometheus.Desc, value float64, labels ...string) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	report(cacheBytes, float64(c.s.cache.Bytes()))
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	backlog, err := c.s.store.Backlog(ctx)
	if err != nil {
		report(databaseUp, 0)
		return
	}
	report(databaseUp, 1)
	report(queueLength, float64(backlog.Running), "running")
	report(queueLength, float64(backlog.Due), "due")
	report(queueLength, float64(backlog.Waiting), "waiting")
	report(queueFailing, float64(backlog.Failing))
	report(queueAge, backlog.Age.Seconds())
}
