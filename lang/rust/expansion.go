package rust

import (
	"slices"
	"sort"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/rust/internal/macro"
	"github.com/tenon-refactor/tenon/provider"
)

// An expansion is code that is put together from the text of other code: the
// output of a macro, an included file, a doc test. It is parsed as a file of its
// own, whose top stands in the place of the call.
type expansion struct {
	// call is none for a doc test, and the definition itself for a sketch.
	call node
	// definition is a macro_rules! item, or the root of the file that has the text.
	definition node
	top        node
	pieces     []macro.Piece
	// bySource orders the pieces by where they come from.
	bySource func() []macro.Piece
	offset   int // of the pieces in top's file
	depth    int
}

const expansionPath = "<expansion>"

// A frame is the text that makes an expansion a whole program.
type frame struct{ before, after string }

var (
	blockFrame   = frame{"{", "\n}"}
	typeFrame    = frame{"type T=", "\n;"}
	patternFrame = frame{"let ", "\n=0;"}
)

var expansionNotes syntax.Note[*expansion]

func (r resolver) newExpansion(call, definition node, output macro.Output, f frame) *expansion {
	file := provider.NewFile(expansionPath, []byte(f.before+output.Text+f.after))
	if call.Exists() {
		_, _ = rustGrammar.ParseDerived(r.Context(), file, host(call).File()) // SyntaxOf finds the tree, or meets the error again
	}
	root := r.SyntaxOf(file)
	if !root.Exists() {
		return nil
	}
	e := &expansion{call: call, definition: definition, pieces: output.Pieces, offset: len(f.before), top: root.Child(0)}
	switch {
	case root.HasError() && (e.top.IsError() || e.top.Next().Exists()):
		e.top = root
	case f == blockFrame:
		e.top = e.top.Child(0)
	case f == typeFrame:
		e.top = e.top.Field("type")
	default:
		e.top = e.top.Field("pattern")
	}
	if outer := expansionOf(call); outer != nil {
		e.depth = outer.depth + 1
	}
	e.bySource = sync.OnceValue(func() []macro.Piece {
		return slices.SortedStableFunc(slices.Values(e.pieces), func(a, b macro.Piece) int { return a.From - b.From })
	})
	return expansionNotes.Of(root, func() *expansion { return e })
}

func isExpanded(n node) bool { return n.Path() == expansionPath }

// expansionOf returns the expansion that n is in, or nil if n is in a real file.
func expansionOf(n node) *expansion {
	if !isExpanded(n) {
		return nil
	}
	return expansionNotes.Of(n.Root(), func() *expansion { return nil })
}

// toppedBy returns the expansion whose top n is, or nil.
func toppedBy(n node) *expansion {
	if n.Start() > len(typeFrame.before)+1 {
		return nil
	}
	if e := expansionOf(n); e != nil && e.top == n {
		return e
	}
	return nil
}

// up returns the node around n, going from an expansion to its call.
func up(n node) node {
	if e := toppedBy(n); e != nil {
		return e.call
	}
	return n.Parent()
}

// enclosing returns the innermost node of one of the kinds around n, across expansions.
func enclosing(n node, kinds ...string) node {
	for n = up(n); n.Exists() && !n.Is(kinds...); {
		n = up(n)
	}
	return n
}

// listOf returns the module, block or other list that an item belongs to, which
// for the output of a macro is that of the call.
func listOf(item node) node {
	list := item.Parent()
	switch e := toppedBy(list); {
	case list.Is("expression_statement"):
		return listOf(list)
	case list.Parent().Is("foreign_mod_item"):
		return listOf(list.Parent())
	case e != nil && isStatement(e.call):
		return listOf(e.call)
	}
	return list
}

// ownerOf returns the impl, trait, struct or other item that has a member.
func ownerOf(member node) node { return listOf(member).Parent() }

// isStatement reports whether a macro call stands where items may.
func isStatement(call node) bool {
	return call.Parent().Is("source_file", "declaration_list", "block", "expression_statement")
}

// A place is an offset in the file of a node.
type place struct {
	in     node
	offset int
}

func placeOf(n node) place { return place{n, n.Start()} }

// source returns where the text at p was copied from, one step back.
func (e *expansion) source(offset int) (from place, inDefinition bool) {
	offset -= e.offset
	i := sort.Search(len(e.pieces), func(i int) bool { return e.pieces[i].At > offset }) - 1
	if i < 0 || offset >= e.pieces[i].At+e.pieces[i].Length {
		return place{}, false
	}
	piece, in := e.pieces[i], e.call
	if piece.InDefinition {
		in = e.definition
	}
	return place{in, piece.From + offset - piece.At}, piece.InDefinition
}

// written returns where a person wrote the text that starts n.
func written(n node) place {
	p := placeOf(n)
	for e := expansionOf(p.in); e != nil; e = expansionOf(p.in) {
		p, _ = e.source(p.offset)
	}
	return p
}

func (p place) node() node { return p.in.Root().At(p.offset) }

// author returns the expansion whose macro's body supplied the text at p, and the
// place there. It is nil for text that only passed through arguments. Hygiene
// lets a local be named only by text of the same author.
func author(p place) (*expansion, place) {
	for e := expansionOf(p.in); e != nil; e = expansionOf(p.in) {
		from, inDefinition := e.source(p.offset)
		if p = from; inDefinition {
			return e, from
		}
	}
	return nil, p
}

// copiesOf returns the places in the expansion that were copied from p.
func (e *expansion) copiesOf(p place, inDefinition bool) (copies []place) {
	pieces := e.bySource()
	end := sort.Search(len(pieces), func(i int) bool { return pieces[i].From > p.offset })
	for i := end - 1; i >= 0 && pieces[i].From == pieces[end-1].From; i-- {
		if piece := pieces[i]; piece.InDefinition == inDefinition && p.offset < piece.From+piece.Length {
			copies = append(copies, place{e.top, e.offset + piece.At + p.offset - piece.From})
		}
	}
	slices.Reverse(copies)
	return copies
}

// host returns the node of a real file that n is in, or was expanded at.
func host(n node) node {
	for e := expansionOf(n); e != nil; e = expansionOf(n) {
		if n = e.call; !n.Exists() {
			n = e.definition
		}
	}
	return n
}

// surface returns a declaration as the engine sees it: at the text that a person wrote.
func surface(d *decl) *decl {
	if !isExpanded(d.Node) {
		return d
	}
	p := written(d.Ident)
	if !p.in.Exists() {
		return nil
	}
	token := p.node()
	return &decl{Name: d.Name, Kind: d.Kind, Space: d.Space, Ident: token, Node: token, Offset: p.offset, Traits: fromMacro}
}

// fromMacro is the trait of a declaration that [surface] made.
const fromMacro = 1

// beneath undoes [surface]: one token may declare something in many expansions.
func (r resolver) beneath(d *decl) []*decl {
	if d.Traits&fromMacro == 0 {
		return []*decl{d}
	}
	return r.declaredBy(d.Ident)
}

// declaredBy returns the declarations whose name is a token.
func (r resolver) declaredBy(token node) (decls []*decl) {
	for _, image := range r.images(placeOf(token)) {
		if d := declAt(image.node()); d != nil {
			decls = append(decls, d)
		}
	}
	return decls
}

// tokenAt returns the token at a place, taking a string as one.
func tokenAt(p place) node {
	n := p.node()
	if isString(n.Parent()) {
		return n.Parent()
	}
	return n
}

// images returns the places in code that the text at p ends up in once macros are
// expanded. Text outside macros is its own image, as is text in a macro that
// cannot be expanded; text that a macro matches or drops has none.
func (r resolver) images(p place) (images []place) {
	if !r.Enter() {
		return []place{p}
	}
	defer r.Leave()
	project := func(expansions []*expansion, inDefinition bool) {
		for _, e := range expansions {
			for _, copied := range e.copiesOf(p, inDefinition) {
				images = append(images, r.images(copied)...)
			}
		}
	}
	if inclusions := r.inclusionsOf(p.in.Root()); len(inclusions) > 0 {
		project(inclusions, true)
		return images
	}
	switch holder := tokenHolder(tokenAt(p)); {
	case holder.Is("macro_invocation") && len(r.expand(holder)) > 0:
		project(r.expand(holder), false)
	case holder.Is("macro_rule") && p.offset < holder.Field("right").Start():
	case holder.Is("macro_rule"):
		if project(r.expansionsOf(holder.Parent()), true); len(images) == 0 {
			project(r.sketch(holder), true)
		}
		if len(images) == 0 && !isMetavariable(p) {
			return []place{p}
		}
	default:
		return []place{p}
	}
	return images
}

func isMetavariable(p place) bool { return p.node().Is("metavariable") }
