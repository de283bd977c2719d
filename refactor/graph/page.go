package graph

import (
	"cmp"

	"github.com/tenon-refactor/tenon/refactor"
)

// A Page is the part of each long list that an answer holds.
type Page struct {
	Limit  int `json:"limit"`
	Offset int `json:"offset"`
	// Truncated is true if a list goes on past the page.
	Truncated bool `json:"truncated"`
}

const (
	defaultPage = 100
	maxPage     = 10_000
)

func newPage(limit, offset int) (*Page, error) {
	limit, err := bounded("limit", limit, defaultPage, maxPage)
	if err == nil && offset < 0 {
		err = refuse(refactor.StatusInvalidArgs, "offset cannot be negative")
	}
	return &Page{Limit: limit, Offset: offset}, err
}

// bounded returns a number from 1 to most, where zero stands for the usual one.
func bounded(name string, given, usual, most int) (int, error) {
	if given < 0 || given > most {
		return 0, refuse(refactor.StatusInvalidArgs, "%s must be from 1 to %d, not %d", name, most, given)
	}
	return cmp.Or(given, usual), nil
}

func cut[T any](p *Page, items []T) []T {
	items = items[min(p.Offset, len(items)):]
	p.Truncated = p.Truncated || len(items) > p.Limit
	return items[:min(p.Limit, len(items))]
}

// orNil returns nil for a page that holds everything.
func (p *Page) orNil() *Page {
	if !p.Truncated && p.Offset == 0 {
		return nil
	}
	return p
}
