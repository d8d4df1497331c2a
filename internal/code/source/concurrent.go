package source

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// InParallel calls work for each index below n, on every processor, and waits for all of them.
// A panic in work is raised again in the caller, where a service can recover from it.
func InParallel(n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	var failure atomic.Pointer[func()]
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(new(func() { panic(cause) }))
				}
			}()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
	if raise := failure.Load(); raise != nil {
		(*raise)()
	}
}

// memo computes each key's value once. The zero value is ready.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	value, ok := m.values[key]
	if !ok {
		if m.values == nil {
			m.values = map[K]func() (V, error){}
		}
		value = sync.OnceValues(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}

// peek returns a key's value only if it has been asked for before.
func (m *memo[K, V]) peek(key K) (V, bool) {
	m.mu.Lock()
	value, ok := m.values[key]
	m.mu.Unlock()
	if !ok {
		var none V
		return none, false
	}
	result, err := value()
	return result, err == nil
}
