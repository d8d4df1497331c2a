// Package take cuts lists short.
package take

// First returns the first n items, or all of them where there are fewer. It shares their memory.
func First[T any](items []T, n int) []T { return items[:min(n, len(items))] }
