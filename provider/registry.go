package provider

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

var registry struct {
	sync.Mutex
	byName map[string]Provider
}

// Register makes a language available to workspaces that are opened without a
// list of their own. It replaces an earlier provider of the same name.
func Register(p Provider) {
	registry.Lock()
	defer registry.Unlock()
	if registry.byName == nil {
		registry.byName = map[string]Provider{}
	}
	registry.byName[p.Name()] = p
}

// Registered returns the registered providers, sorted by name.
func Registered() []Provider {
	registry.Lock()
	defer registry.Unlock()
	return slices.SortedFunc(maps.Values(registry.byName), func(a, b Provider) int {
		return cmp.Compare(a.Name(), b.Name())
	})
}
