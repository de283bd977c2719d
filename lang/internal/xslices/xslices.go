// Package xslices has what the standard package slices lacks. An empty result is nil.
package xslices

import "slices"

// Map returns what f gives for each item.
func Map[In, Out any](items []In, f func(In) Out) []Out {
	if len(items) == 0 {
		return nil
	}
	results := make([]Out, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// Filter returns the items that pass a test, in a slice of their own.
func Filter[T any](items []T, test func(T) bool) (kept []T) {
	for _, item := range items {
		if test(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Every reports whether no item fails a test.
func Every[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// First returns the first item, or else the zero value.
func First[T any](items []T) (item T) {
	if len(items) > 0 {
		return items[0]
	}
	return item
}
