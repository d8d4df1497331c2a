package github

import (
	"net/url"
	"strconv"
	"strings"
)

// route is an address in the REST API, with the template that names it in errors and metrics.
type route struct {
	template string
	path     string
	query    url.Values
}

// at fills a template's parameters in order. Values are escaped, and only {ref} and {path} may
// span several segments.
func at(template string, values ...string) route {
	segments := strings.Split(template, "/")
	for i, segment := range segments {
		if !strings.HasPrefix(segment, "{") {
			continue
		}
		if segment == "{ref}" || segment == "{path}" {
			segments[i] = EscapePath(values[0])
		} else {
			segments[i] = escapeSegment(values[0])
		}
		values = values[1:]
	}
	return route{template: "/" + template, path: "/" + strings.Join(segments, "/"), query: url.Values{}}
}

func (r route) with(key, value string) route {
	r.query.Set(key, value)
	return r
}

func (r route) on(host Host) string {
	if len(r.query) == 0 {
		return host.API + r.path
	}
	return host.API + r.path + "?" + r.query.Encode()
}

// EscapePath makes a file path or a branch name safe as part of a URL's path.
func EscapePath(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = escapeSegment(segment)
	}
	return strings.Join(segments, "/")
}

func escapeSegment(segment string) string {
	if segment == "." || segment == ".." {
		return strings.Repeat("%2E", len(segment))
	}
	return url.PathEscape(segment)
}

func number[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }
