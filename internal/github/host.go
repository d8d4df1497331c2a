package github

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// ErrBadURL reports an address that cannot be a GitHub server's.
var ErrBadURL = errors.New("not a GitHub address such as https://github.example.com")

// Host holds the addresses of one GitHub server, none with a final slash.
type Host struct {
	// Web is where pages and git repositories are.
	Web     string
	API     string
	GraphQL string
}

// ParseHost derives a server's addresses from that of its home page, or of its REST API.
// An empty address means github.com.
func ParseHost(address string) (Host, error) {
	if address == "" {
		address = "https://github.com"
	}
	u, err := url.Parse(address)
	if err != nil || u.User != nil {
		// The address may hold a password, so the message leaves it out.
		return Host{}, ErrBadURL
	}
	if u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.RawQuery != "" || u.Fragment != "" {
		return Host{}, fmt.Errorf("%q is %w", address, ErrBadURL)
	}
	name := strings.TrimPrefix(strings.ToLower(u.Host), "api.")
	if name == "github.com" || strings.HasSuffix(name, ".ghe.com") {
		api := "https://api." + name
		return Host{Web: "https://" + name, API: api, GraphQL: api + "/graphql"}, nil
	}
	web := u.Scheme + "://" + u.Host + strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), "/api/v3")
	return Host{Web: web, API: web + "/api/v3", GraphQL: web + "/api/graphql"}, nil
}

// name is the server's host name, without a port.
func (h Host) name() string {
	u, err := url.Parse(h.Web)
	if err != nil {
		return ""
	}
	return u.Hostname()
}

// EscapePath makes a file path or a branch name safe as part of a URL's path.
func EscapePath(path string) string {
	return strings.Join(convert(strings.Split(path, "/"), escapeSegment), "/")
}

func escapeSegment(segment string) string {
	if segment == "." || segment == ".." {
		return strings.Repeat("%2E", len(segment))
	}
	return url.PathEscape(segment)
}
