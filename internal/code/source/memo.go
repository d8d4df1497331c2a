package source

import (
	"reflect"

	"github.com/testplan/testplan/internal/code/parallel"
)

// memo is a parallel.Memo of computations that can fail.
type memo[K comparable, V any] struct {
	results parallel.Memo[K, result[V]]
}

type result[V any] struct {
	value V
	err   error
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	got := m.results.Get(key, func() result[V] {
		value, err := compute()
		return result[V]{value, err}
	})
	return got.value, got.err
}

// peek returns a key's value only if it has been computed, without an error.
func (m *memo[K, V]) peek(key K) (V, bool) {
	got, ok := m.results.Peek(key)
	return got.value, ok && got.err == nil
}

// Index returns the tree's one index of type T, and builds it the first time.
// With it a higher package keeps what it learns for as long as the tree lives.
func Index[T any](t *Tree, build func() T) T {
	return t.indexes.Get(reflect.TypeFor[T](), func() any { return build() }).(T)
}
