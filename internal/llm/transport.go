package llm

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
)

// longestBody bounds what is read of a server's answer.
const longestBody = 32 << 20

// extraFields is the context key of the fields to add to a request's body.
type extraFields struct{}

// fields are members of a JSON object.
type fields map[string]json.RawMessage

// transport does the two things that go-openai cannot: it sends fields that the library leaves out,
// such as `store: false`, and it gives an error that arrives with status 200 its real status.
type transport struct{ client *http.Client }

func newTransport() transport {
	return transport{&http.Client{
		// Code goes to the configured server and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirected },
	}}
}

func (t transport) Do(request *http.Request) (*http.Response, error) {
	if extra, _ := request.Context().Value(extraFields{}).(fields); len(extra) > 0 {
		if err := addFields(request, extra); err != nil {
			return nil, err
		}
	}
	response, err := t.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, longestBody))
	if err != nil {
		return nil, err
	}
	read := *response
	read.Body = io.NopCloser(bytes.NewReader(body))
	var inBand struct{ Error struct{ Code int } }
	if read.StatusCode == http.StatusOK && json.Unmarshal(body, &inBand) == nil && inBand.Error.Code >= 400 {
		read.StatusCode = inBand.Error.Code
	}
	return &read, nil
}

func addFields(request *http.Request, extra fields) error {
	var object fields
	if err := json.NewDecoder(request.Body).Decode(&object); err != nil {
		return err
	}
	maps.Copy(object, extra)
	body, err := json.Marshal(object)
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return err
}
