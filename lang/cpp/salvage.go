package cpp

import (
	"bytes"
	"context"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// parse sets the unit's tree. The parser may lose the rest of a file to one declaration
// that it cannot read, so such declarations are then blanked, and the rest is read without them.
func (u *unit) parse(grammar *syntax.Grammar, origin *provider.File) {
	read := func(text []byte) (root syntax.Node) {
		// The unit is shared by all questions, so none of them may cancel it.
		if tree, err := grammar.ParseDerived(context.Background(), provider.NewFile(origin.Path(), text), origin); err == nil {
			root = tree.Root()
		}
		return root
	}
	if u.root = read(u.Text); !u.root.HasError() {
		return
	}
	parts := u.Declarations()
	if !spills(u.root, parts) {
		return
	}
	var unreadable, flawed []provider.Span
	for _, part := range parts {
		switch root := read(u.Text[part.Start:part.End]); {
		case root.IsError() || root.ChildOfKind("ERROR").Exists() || root.HasError() && root.Child(0) != root.LastChild():
			unreadable = append(unreadable, part)
		case root.HasError():
			flawed = append(flawed, part)
		}
	}
	for _, blanks := range [][]provider.Span{unreadable, slices.Concat(unreadable, flawed)} {
		text := bytes.Clone(u.Text)
		for _, blank := range blanks {
			copy(text[blank.Start:], bytes.Repeat([]byte(" "), blank.End-blank.Start))
		}
		if root := read(text); root.Exists() && !spills(root, parts) {
			u.root, u.blanks = root, blanks
			return
		}
	}
}

// spills reports whether an error takes in a whole declaration and more.
func spills(root syntax.Node, parts []provider.Span) bool {
	for n := range root.Walk(syntax.Node.HasError) {
		if n.IsError() && slices.ContainsFunc(parts, func(part provider.Span) bool { return n.Span().Contains(part) && n.Span() != part }) {
			return true
		}
	}
	return false
}

func (u *unit) isBlanked(offset int) bool {
	return slices.ContainsFunc(u.blanks, func(blank provider.Span) bool { return blank.Start <= offset && offset < blank.End })
}
