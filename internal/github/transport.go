package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	// requestTimeout is well over the 10 seconds after which GitHub gives up on a request itself.
	requestTimeout = 30 * time.Second
	maxReplyBytes  = 64 << 20
)

// replyTransport reads a whole reply in time, and turns a failure into an *Error. So go-github
// sees no failure: it takes a 429 for an ordinary error, and after one secondary limit it would
// refuse every installation's requests for up to an hour.
type replyTransport struct{ next http.RoundTripper }

func (t replyTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(req.Context(), requestTimeout)
	defer cancel()
	resp, err := t.next.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes))
	_ = resp.Body.Close() // All that is wanted of it has been read.
	setBody(resp, hideCustomProperties(body))

	operation := infoOf(ctx).operation
	hasContent := resp.StatusCode == http.StatusOK || resp.StatusCode == http.StatusCreated
	switch {
	case resp.StatusCode >= http.StatusBadRequest:
		err = failure(operation, resp)
	case err != nil:
		err = fmt.Errorf("reading the reply: %w", err)
	case hasContent && !json.Valid(body):
		// An empty body would pass through go-github as an empty list.
		err = errors.New("the reply is not JSON")
	case hasContent && operation == graphQLOperation:
		err = commitFailure(resp.Header, body)
	}
	if err != nil {
		return nil, err
	}
	return resp, nil
}

// hideCustomProperties renames the field that go-github cannot decode once a repository has a
// multi-select property. Nobody's text is touched, as a quotation mark within a string is escaped.
func hideCustomProperties(body []byte) []byte {
	return bytes.ReplaceAll(body, []byte(`"custom_properties":`), []byte(`"hidden_properties":`))
}

func setBody(resp *http.Response, body []byte) {
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
}
