package github

import (
	"bytes"
	"compress/flate"
	"container/list"
	"io"
	"net/http"
	"sync"
)

const (
	replyCacheBytes = 16 << 20
	// entryOverhead is roughly what the map and the list spend on one entry.
	entryOverhead = 256
	// fromCacheHeader marks a reply that GitHub has said is unchanged.
	fromCacheHeader = "X-From-Cache"
)

// cacheTransport makes each read conditional, and answers from the cache where GitHub says 304.
type cacheTransport struct {
	next    http.RoundTripper
	replies *replyCache
}

func (t cacheTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet {
		return t.next.RoundTrip(req)
	}
	key := replyKey{scope: infoOf(req.Context()).scope, url: req.URL.String()}
	known := t.replies.get(key)
	if known.etag != "" {
		req = req.Clone(req.Context())
		req.Header.Set("If-None-Match", known.etag)
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	switch etag := resp.Header.Get("ETag"); {
	case resp.StatusCode == http.StatusNotModified && known.etag != "":
		resp.StatusCode, resp.Status = http.StatusOK, "200 OK"
		resp.Header.Set("Link", known.link)
		resp.Header.Set(fromCacheHeader, "1")
		resp.Body, resp.ContentLength = flate.NewReader(bytes.NewReader(known.compressed)), -1
	case resp.StatusCode == http.StatusOK && etag != "":
		body, err := io.ReadAll(resp.Body)
		if err != nil {
			return nil, err
		}
		setBody(resp, body)
		t.replies.put(key, cachedReply{etag: etag, link: resp.Header.Get("Link"), compressed: compress(body)})
	}
	return resp, nil
}

// compressors are reused because each is far larger than a usual reply.
var compressors = sync.Pool{New: func() any {
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // Only an unknown level fails.
	return compressor
}}

// compress lets the cache hold many more replies, which are mostly the same addresses over again.
func compress(body []byte) []byte {
	compressor := compressors.Get().(*flate.Writer)
	defer compressors.Put(compressor)
	var compressed bytes.Buffer
	compressor.Reset(&compressed)
	_, _ = compressor.Write(body) // A write to memory cannot fail.
	_ = compressor.Close()
	return bytes.Clone(compressed.Bytes())
}

// replyKey includes the scope, so that no installation is ever served another's reply.
type replyKey struct {
	scope scope
	url   string
}

type cachedReply struct {
	etag       string
	link       string
	compressed []byte
}

type cacheEntry struct {
	key   replyKey
	reply cachedReply
}

func (e cacheEntry) size() int {
	return entryOverhead + len(e.key.url) + len(e.reply.etag) + len(e.reply.link) + len(e.reply.compressed)
}

// replyCache keeps the most recently used replies, up to a number of bytes.
type replyCache struct {
	mu      sync.Mutex
	free    int
	entries map[replyKey]*list.Element
	byUse   list.List
}

func newReplyCache(size int) *replyCache {
	return &replyCache{free: size, entries: map[replyKey]*list.Element{}}
}

// get returns the zero reply where there is none.
func (c *replyCache) get(key replyKey) cachedReply {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.entries[key]
	if !ok {
		return cachedReply{}
	}
	c.byUse.MoveToFront(element)
	return element.Value.(cacheEntry).reply
}

func (c *replyCache) put(key replyKey, reply cachedReply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, ok := c.entries[key]; ok {
		c.remove(old)
	}
	entry := cacheEntry{key: key, reply: reply}
	c.entries[key] = c.byUse.PushFront(entry)
	c.free -= entry.size()
	for c.free < 0 {
		c.remove(c.byUse.Back())
	}
}

func (c *replyCache) forget(installation int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, element := range c.entries {
		if key.scope.installation == installation {
			c.remove(element)
		}
	}
}

func (c *replyCache) remove(element *list.Element) {
	entry := c.byUse.Remove(element).(cacheEntry)
	delete(c.entries, entry.key)
	c.free += entry.size()
}
