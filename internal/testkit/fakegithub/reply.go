package fakegithub

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

const (
	defaultPageSize = 30
	maxPageSize     = 100
)

// Reply is the answer to a request. The zero Reply cuts the connection instead.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// object is a JSON object. GitHub's have dozens of fields that only the contract tests read.
type object = map[string]any

type request struct {
	*http.Request
	body  []byte
	token *token
	repo  *Repo
}

func (r *request) decode(into any) bool { return json.Unmarshal(r.body, into) == nil }

func (r *request) query(name string) string { return r.URL.Query().Get(name) }

// number is zero where the path parameter is not one.
func (r *request) number(name string) int64 {
	n, _ := strconv.ParseInt(r.PathValue(name), 10, 64)
	return n
}

func (r *request) repoName() string {
	return r.PathValue("owner") + "/" + strings.TrimSuffix(r.PathValue("repo"), ".git")
}

func encode(value any) []byte {
	body, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return body
}

func reply(status int, value any) Reply {
	header := http.Header{"Content-Type": {"application/json; charset=utf-8"}}
	return Reply{Status: status, Header: header, Body: encode(value)}
}

func ok(value any) Reply { return reply(http.StatusOK, value) }

func failure(status int, message string) Reply {
	return reply(status, object{"message": message, "documentation_url": "https://docs.github.com/rest"})
}

func notFound() Reply { return failure(http.StatusNotFound, "Not Found") }

func badJSON() Reply { return failure(http.StatusBadRequest, "Problems parsing JSON") }

func invalid(message string) Reply { return failure(http.StatusUnprocessableEntity, message) }

func broken(err error) Reply { return failure(http.StatusInternalServerError, err.Error()) }

// paged answers with the requested page of items, as an array.
func paged[T any](r *request, items []T, render func(T) object) Reply {
	return pagedIn(r, "", items, render)
}

// pagedIn answers with the requested page of items, under a key if one is given.
func pagedIn[T any](r *request, key string, items []T, render func(T) object) Reply {
	size, err := strconv.Atoi(r.query("per_page"))
	if err != nil || size < 1 {
		size = defaultPageSize
	}
	size = min(size, maxPageSize)
	page, _ := strconv.Atoi(r.query("page"))
	page = min(max(page, 1), len(items)+1)
	rendered := []object{}
	for _, item := range items[min((page-1)*size, len(items)):min(page*size, len(items))] {
		rendered = append(rendered, render(item))
	}
	var body any = rendered
	if key != "" {
		body = object{"total_count": len(items), key: rendered}
	}
	answer := ok(body)
	if last := (len(items) + size - 1) / size; page < last {
		answer.Header.Set("Link", pageLink(r, page+1, "next")+", "+pageLink(r, last, "last"))
	}
	return answer
}

func pageLink(r *request, page int, relation string) string {
	query := r.URL.Query()
	query.Set("page", strconv.Itoa(page))
	return fmt.Sprintf("<http://%s%s?%s>; rel=%q", r.Host, r.URL.EscapedPath(), query.Encode(), relation)
}
