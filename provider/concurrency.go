package provider

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// onAllCores does work for each number below count. A panic is passed to the caller.
func onAllCores(ctx context.Context, count int, work func(int)) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	var failure atomic.Pointer[any]
	drain := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.Store(&cause)
			}
		}()
		for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	for range min(runtime.GOMAXPROCS(0), count) - 1 {
		workers.Go(drain)
	}
	drain()
	if workers.Wait(); failure.Load() != nil {
		panic(*failure.Load())
	}
	return ctx.Err()
}

// A onceMap computes the value of each key once.
type onceMap[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

func (m *onceMap[K, V]) get(key K, compute func() V) V {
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

// all returns the values asked for so far.
func (m *onceMap[K, V]) all() map[K]V {
	m.mu.Lock()
	pending := make(map[K]func() V, len(m.values))
	for key, value := range m.values {
		pending[key] = value
	}
	m.mu.Unlock()
	values := make(map[K]V, len(pending))
	for key, value := range pending {
		values[key] = value()
	}
	return values
}
