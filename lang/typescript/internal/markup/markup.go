// Package markup finds the code in a Vue or Svelte component: its script blocks, and
// the expressions of its template, joined so that their scopes nest as in the markup.
//
//	<li v-for="row in rows">{{ row.id }}</li>   →   for (const row of (rows)) { (row.id); }
//
// What it cannot place for certain is no code, but a region that says so.
package markup

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A Component is what a file's markup says of its code.
type Component struct {
	Pieces  []syntax.Piece
	Scripts []provider.Span
	// Regions are the text outside the pieces that is more than prose.
	Regions []Region
	// Shorthands says how to rename the variable at an offset, where it names an attribute too.
	Shorthands map[int]provider.Rewrite

	IsVue, IsTypeScript bool
	// SharesScope is true if the template sees the scripts' top-level names.
	SharesScope bool
}

// A Region is text that may stand for a name.
type Region struct {
	provider.Span
	Kind RegionKind
}

// A RegionKind is the way in which text may stand for a name.
type RegionKind uint8

// The kinds of region.
const (
	Opaque     RegionKind = iota // any name: it may be code
	Attribute                    // a prop, an event or a slot of another component
	Value                        // a string that a component is given, which may be a key
	Registered                   // a component or a directive, in kebab case
)

// Owns reports whether a path is that of a component.
func Owns(name string) bool { return path.Ext(name) == ".vue" || path.Ext(name) == ".svelte" }

var components provider.Fact[*Component]

// Of returns the markup of a file, or nil if it is no component.
func Of(file *provider.File) *Component {
	if file == nil || !Owns(file.Path()) {
		return nil
	}
	c, _ := components.Of(file, func() (*Component, error) { // scanning cannot fail
		isVue := path.Ext(file.Path()) == ".vue"
		s := &scanner{text: string(file.Bytes()), Component: &Component{IsVue: isVue, SharesScope: !isVue, Shorthands: map[int]provider.Rewrite{}}}
		s.scan()
		return s.Component, nil
	})
	return c
}

// InTemplate reports whether an offset is outside the script blocks.
func (c *Component) InTemplate(offset int) bool {
	return c != nil && !slices.ContainsFunc(c.Scripts, func(s provider.Span) bool { return s.Start <= offset && offset < s.End })
}

// RegionAt returns the region that a span lies in.
func (c *Component) RegionAt(span provider.Span) (Region, bool) {
	i := slices.IndexFunc(c.Regions, func(r Region) bool { return r.Overlaps(span) })
	if i < 0 {
		return Region{}, false
	}
	return c.Regions[i], true
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// Kebab returns a name as markup may spell it: my-list for MyList.
func Kebab(name string) string { return strings.ToLower(wordStart.ReplaceAllString(name, "-$0")) }
