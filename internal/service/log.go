package service

import (
	"io"
	"log/slog"

	"github.com/testplan/testplan/internal/github"
	"github.com/testplan/testplan/internal/secret"
	"github.com/testplan/testplan/internal/service/settings"
)

// NewLog returns the log that the settings ask for. It hides tokens and keys, which a server
// may have echoed into an error.
func NewLog(to io.Writer, s settings.Settings) *slog.Logger {
	options := &slog.HandlerOptions{Level: s.LogLevel, ReplaceAttr: redact}
	if s.LogFormat == "text" {
		return slog.New(slog.NewTextHandler(to, options))
	}
	return slog.New(slog.NewJSONHandler(to, options))
}

func redact(_ []string, attribute slog.Attr) slog.Attr {
	switch value := attribute.Value.Any().(type) {
	case error:
		return slog.String(attribute.Key, secret.Mask(github.Redact(value.Error())))
	case string:
		return slog.String(attribute.Key, github.Redact(value))
	default:
		return attribute
	}
}
