// Package memo computes values once, for concurrent callers.
package memo

import "sync"

// A Map computes the value of each key once. The zero value is ready for use.
type Map[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

// Get returns the value of key. compute must not ask for the same key.
func (m *Map[K, V]) Get(key K, compute func() V) V {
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
