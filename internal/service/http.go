package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/testplan/testplan/webhook"
)

const (
	headerTimeout = 5 * time.Second
	// readTimeout is GitHub's own deadline for a delivery.
	readTimeout    = 10 * time.Second
	writeTimeout   = 20 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 32 << 10
	// probeTimeout bounds the database's part in /readyz and /metrics.
	probeTimeout = 3 * time.Second
)

// Handler answers the service's routes.
func (s *Service) Handler() http.Handler { return s.handler }

func (s *Service) routes() (http.Handler, error) {
	deliveries, err := webhook.NewHandler(webhook.Options{
		Secret: s.settings.WebhookSecret, Store: s.receive, Serves: s.settings.Serves, Log: s.log,
	})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/webhook", s.metrics.instrument(deliveries))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.answerReady)
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	return mux, nil
}

func (s *Service) receive(ctx context.Context, delivery webhook.Delivery) error {
	if err := s.store.Receive(ctx, delivery); err != nil || delivery.Kind != webhook.Uninstalled {
		return err
	}
	return s.forgetRemoved(ctx)
}

func (s *Service) answerReady(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
	defer cancel()
	if err := s.store.Ping(ctx); err != nil {
		s.log.Warn("not ready", "error", err)
		http.Error(w, "the database takes no writes", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}

// Serve answers on the listener until ctx ends. It then finishes the requests that have begun
// and closes the service.
func (s *Service) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s.handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, s.Close())
	case <-ctx.Done():
	}
	s.log.Info("draining", "timeout", s.settings.DrainTimeout.String())
	lastAnswers, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
	defer cancel()
	if server.Shutdown(lastAnswers) != nil {
		_ = server.Close() // Those still connected have been promised nothing.
	}
	return s.Close()
}
