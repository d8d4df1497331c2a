package parallel

import "sync"

// Memo computes each key's value once, however many goroutines ask. The zero value is ready.
// A computation must not ask for its own key.
type Memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

// Get returns the key's value, and computes it if nobody has.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	m.mu.Lock()
	value, ok := m.values[key]
	if !ok {
		if m.values == nil {
			m.values = map[K]func() V{}
		}
		value = sync.OnceValue(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}

// Peek returns a key's value only if it has been asked for before.
func (m *Memo[K, V]) Peek(key K) (V, bool) {
	m.mu.Lock()
	value, ok := m.values[key]
	m.mu.Unlock()
	if !ok {
		var none V
		return none, false
	}
	return value(), true
}
