package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/testplan/testplan/internal/testkit/fakegithub"
)

var restDescription = sync.OnceValues(func() (*description, error) { return readDescription(restPackage) })

// endpoint is an operation with its address.
type endpoint struct {
	operation
	method  string
	address *regexp.Regexp
}

var endpoints sync.Map // Of fakegithub.Op to endpoint.

func (d *description) endpoint(op fakegithub.Op) (endpoint, bool) {
	if known, ok := endpoints.Load(op); ok {
		return known.(endpoint), true
	}
	for template, methods := range d.Paths {
		for method, described := range methods {
			if described.OperationID == string(op) {
				found := endpoint{
					operation: described, method: strings.ToUpper(method), address: addressPattern(template),
				}
				endpoints.Store(op, found)
				return found, true
			}
		}
	}
	return endpoint{}, false
}

func addressPattern(template string) *regexp.Regexp {
	groups := strings.NewReplacer("{ref}", "(?P<ref>.+)", "{path}", "(?P<path>.+)", "{", "(?P<", "}", ">[^/]+)")
	return regexp.MustCompile("^/api/v3" + groups.Replace(template) + "$")
}

func checkREST(e fakegithub.Exchange) error {
	d, err := restDescription()
	if err != nil {
		return err
	}
	to, found := d.endpoint(e.Op)
	if !found || to.method != e.Request.Method || !to.address.MatchString(e.Request.URL.EscapedPath()) {
		return fmt.Errorf("%s %s is not GitHub's operation %q", e.Request.Method, e.Request.URL.Path, e.Op)
	}
	if err := errors.Join(d.checkParameters(to, e.Request), d.checkRequestBody(to, e.Body)); err != nil {
		return fmt.Errorf("%s: request: %w", e.Op, err)
	}
	if err := d.checkReply(to, e.Reply); err != nil {
		return fmt.Errorf("%s: reply %d: %w", e.Op, e.Reply.Status, err)
	}
	return nil
}

func (d *description) checkParameters(to endpoint, r *http.Request) error {
	given, segments := r.URL.Query(), to.address.FindStringSubmatch(r.URL.EscapedPath())
	for _, p := range to.Parameters {
		if p.Ref != "" {
			p = d.Components.Parameters[path.Base(p.Ref)]
		}
		values := given[p.Name]
		if delete(given, p.Name); p.In == "path" {
			values = []string{segments[to.address.SubexpIndex(p.Name)]}
		}
		if p.Required && len(values) == 0 {
			return fmt.Errorf("parameter %s is missing", p.Name)
		}
		for _, value := range values {
			if err := d.checkParameter(p, value); err != nil {
				return fmt.Errorf("parameter %s: %w", p.Name, err)
			}
		}
	}
	if len(given) > 0 {
		return fmt.Errorf("unknown parameters %s", given.Encode())
	}
	return nil
}

// checkParameter takes a value as a string or as a number, since a URL does not say which.
func (d *description) checkParameter(p parameter, value string) error {
	if _, err := strconv.Atoi(value); err == nil && d.validate(p.Schema, strict, []byte(value)) == nil {
		return nil
	}
	quoted, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return d.validate(p.Schema, strict, quoted)
}

func (d *description) checkRequestBody(to endpoint, body []byte) error {
	switch schema := to.RequestBody.schema(); {
	case len(body) == 0 && !to.RequestBody.Required:
		return nil
	case schema == nil:
		return errors.New("the operation takes no body")
	default:
		return d.validate(schema, strict, body)
	}
}

// basicError is the shape of failures that any request can meet, which few operations list.
var basicError = json.RawMessage(`{"$ref": "#/components/schemas/basic-error"}`)

// issueEvents is how GitHub describes a whole repository's events, where an actor may be null.
// The list for one issue holds the same events, but its description does not allow for that.
var issueEvents = json.RawMessage(`{"type": "array", "items": {"$ref": "#/components/schemas/issue-event"}}`)

func (d *description) checkReply(to endpoint, reply fakegithub.Reply) error {
	described, listed := to.Responses[strconv.Itoa(reply.Status)]
	if described.Ref != "" {
		described = d.Components.Responses[path.Base(described.Ref)]
	}
	switch schema := described.schema(); {
	case to.OperationID == string(fakegithub.OpListEvents) && bytes.Contains(reply.Body, []byte(`"actor":null`)):
		return d.validate(issueEvents, lenient, reply.Body)
	case schema != nil:
		return d.validate(schema, lenient, reply.Body)
	case listed && reply.Status == http.StatusFound:
		return nil
	case reply.Status >= http.StatusMultipleChoices && reply.Status != http.StatusNotModified:
		return d.validate(basicError, lenient, reply.Body)
	case !listed && reply.Status != http.StatusNotModified:
		return errors.New("the operation has no such status")
	case len(reply.Body) > 0:
		return errors.New("this status has no body")
	}
	return nil
}
