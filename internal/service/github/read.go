package github

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

const pageSize = 100

// get reads one object.
func get[T any](ctx context.Context, c caller, from route) (T, error) {
	value, _, err := readPage(ctx, c, from.template, from.on(c.host), func(T) bool { return false })
	return value, err
}

// list reads every page of an array.
func list[T any](ctx context.Context, c caller, from route) ([]T, error) {
	return listIn(ctx, c, from, func(page []T) []T { return page })
}

// listIn reads every page of a list whose items lie inside each reply.
func listIn[P, T any](ctx context.Context, c caller, from route, items func(P) []T) ([]T, error) {
	var all []T
	full := func(page P) bool { return len(items(page)) >= pageSize }
	seen := map[string]bool{}
	for address := from.with("per_page", number(pageSize)).on(c.host); address != ""; {
		if seen[address] || !strings.HasPrefix(address, c.host.API+"/") {
			return nil, fmt.Errorf("GitHub: GET %s: refusing the next page at %s", from.template, address)
		}
		seen[address] = true
		page, next, err := readPage(ctx, c, from.template, address, full)
		if err != nil {
			return nil, err
		}
		all, address = append(all, items(page)...), next
	}
	return all, nil
}

// readPage makes a conditional request, and returns the value and the next page's address.
func readPage[P any](ctx context.Context, c caller, template, address string, full func(P) bool) (P, string, error) {
	var page P
	key := replyKey{scope: c.scope, url: address}
	known := c.replies.get(key)
	got, err := c.do(ctx, request{
		operation: "GET " + template, method: http.MethodGet, url: address, etag: known.etag, result: &page,
	})
	if err != nil {
		return page, "", err
	}
	if got.notModified {
		err := json.Unmarshal(known.body, &page)
		return page, known.next, err
	}
	fresh := cachedReply{etag: got.header.Get("ETag"), next: nextPage(got.header)}
	// A full last page keeps its ETag when another is added after it, so it is never cached.
	if fresh.etag == "" || fresh.next == "" && full(page) {
		return page, fresh.next, nil
	}
	// Encoded again, the page is a small part of what GitHub sent.
	if fresh.body, err = json.Marshal(page); err == nil {
		c.replies.put(key, fresh)
	}
	return page, fresh.next, err
}

func nextPage(header http.Header) string {
	for link := range strings.SplitSeq(header.Get("Link"), "<") {
		if address, params, ok := strings.Cut(link, ">"); ok && strings.Contains(params, `rel="next"`) {
			return address
		}
	}
	return ""
}
