package github

import (
	lru "container/list"
	"sync"
)

const (
	replyCacheBytes = 16 << 20
	// entryOverhead is roughly what the map and the list spend on one entry.
	entryOverhead = 256
)

// replyKey includes the scope, so that no installation is ever served another's reply.
type replyKey struct {
	scope scope
	url   string
}

type cachedReply struct {
	etag string
	next string
	body []byte
}

type cacheEntry struct {
	key   replyKey
	reply cachedReply
}

func (e cacheEntry) size() int {
	return entryOverhead + len(e.key.url) + len(e.reply.etag) + len(e.reply.next) + len(e.reply.body)
}

// replyCache keeps the most recently used replies, up to a number of bytes.
type replyCache struct {
	mu      sync.Mutex
	free    int
	entries map[replyKey]*lru.Element
	byUse   lru.List
}

func newReplyCache(bytes int) *replyCache {
	return &replyCache{free: bytes, entries: map[replyKey]*lru.Element{}}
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
	for c.free -= entry.size(); c.free < 0; {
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

func (c *replyCache) remove(element *lru.Element) {
	entry := c.byUse.Remove(element).(cacheEntry)
	delete(c.entries, entry.key)
	c.free += entry.size()
}
