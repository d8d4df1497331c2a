package github

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"

	gogithub "github.com/google/go-github/v60/github"
)

const pageSize = 100

var errBadNextPage = errors.New("refusing a link to the next page that has no later page number")

// allPages reads a list to its end.
func allPages[T any](
	ctx context.Context, read func(gogithub.ListOptions) ([]T, *gogithub.Response, error),
) ([]T, error) {
	var all []T
	for page := 1; ; {
		items, resp, err := read(gogithub.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, explain(ctx, err)
		}
		all = append(all, items...)
		switch {
		case resp.NextPage > page:
			page = resp.NextPage
		case strings.Contains(resp.Header.Get("Link"), `rel="next"`):
			return nil, explain(ctx, errBadNextPage)
		case len(items) >= pageSize && resp.Header.Get(fromCacheHeader) != "":
			// A full last page keeps its ETag when another page is added after it.
			page++
		default:
			return all, nil
		}
	}
}

// pageQuery adds a page to the query of a raw request.
func pageQuery(query url.Values, page gogithub.ListOptions) string {
	query.Set("page", strconv.Itoa(page.Page))
	query.Set("per_page", strconv.Itoa(page.PerPage))
	return "?" + query.Encode()
}

func convert[From, To any](items []From, each func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, each(item))
	}
	return converted
}
