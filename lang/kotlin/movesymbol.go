package kotlin

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// MoveSymbols implements [provider.SymbolMover].
func (a *analysis) MoveSymbols(ctx context.Context, request provider.MoveSymbolsQuery) (*provider.Patch, error) {
	r := a.newRelocation(ctx, request.Finder)
	decls, err := r.DeclsOf(xslices.Map(request.Symbols, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	if err != nil {
		return nil, err
	}
	if d := xslices.First(xslices.Filter(decls, func(d *decl) bool { return !isTopLevel(d) || !standsOnItsOwn(d) })); d != nil {
		return &provider.Patch{Objection: objection(provider.WrongTarget, d.Ident, "%s is not declared at the top of its file", d.Name)}, nil
	}
	root, target := decls[0].Scope, r.Syntax(request.To)
	to := home{request.To, r.packageFor(request.To, root)}
	if target.Exists() {
		to.pkg = packageOf(target)
	}
	for _, d := range decls {
		r.homes[d.Node] = to
	}
	for _, d := range decls {
		if err := r.follow(d); err != nil {
			return nil, err
		}
		r.confirmImports(d)
		r.keepNeeds(d.Node)
		r.copyImports(d.Node, to)
	}
	r.widenPrivates(root)
	r.widenSetters(root)
	r.checkSourceSet(decls[0].Ident, request.To)
	r.followFacade(root, decls, qualify(to.pkg, facadeOf(target, request.To)))
	r.carry(decls, target, to)
	return r.finish(r.Deletes), nil
}

// confirmImports writes again, as they are, the imports of a declaration that stays in its package.
// That changes no byte, and says that they are meant to lead to another file now.
func (r *relocation) confirmImports(d *decl) {
	if r.packageAfter(d) != packageOf(d.Node) {
		return
	}
	for _, root := range r.Holding(qualifiedName(d)) {
		for _, line := range importsOf(root) {
			if start := line.node.Child(0).Child(0); strings.HasPrefix(line.path()+".", qualifiedName(d)+".") && !slices.ContainsFunc(r.Splices, func(s provider.Splice) bool { return s.Location == start.Location() }) {
				r.Splices = append(r.Splices, provider.Replace(start.Location(), start.Text()))
			}
		}
	}
}

// copyImports gives moving text the imports that it uses. Those of what moves along are retargeted with it.
func (r *relocation) copyImports(moved node, to home) {
	for _, line := range importsOf(moved.Root()) {
		given := r.importedBy(line)
		switch d := xslices.First(given); {
		case line.star && (line.path() == to.pkg || !r.usesStar(line, moved)):
		case !line.star && !r.usesImport(line, moved, withComments(moved)):
		case d != nil && line.text() == qualify(to.pkg, d.Name):
		case isOurs(d) && r.packageAfter(d) != packageOf(d.Node):
			if line.name != line.last || !isTopLevel(d) {
				r.imports[to.path] = append(r.imports[to.path], qualify(escaped(to.pkg), strings.TrimPrefix(line.text(), escaped(packageOf(d.Node))+".")))
			}
		default:
			r.imports[to.path] = append(r.imports[to.path], line.text())
		}
	}
}

// usesStar reports whether a name or an operator under a node may come from a star import.
func (r *relocation) usesStar(line importLine, under node) bool {
	isUnread := !r.isPackage(line.path()) && r.importedBy(line) == nil
	gives := func(name string) []*decl {
		return r.pathMeaning(append(strings.Split(line.path(), "."), name), under.Root())
	}
	for n := range under.Walk(nil) {
		part := r.fork()
		if n.Is("identifier") && isLookedUp(n) {
			m := part.meaningOf(n)
			if isUnread && m.callees == nil && m.pkg == "" || slices.ContainsFunc(gives(nameOf(n)), func(d *decl) bool { return d.In(m.targets()) }) {
				return true
			}
		} else if names, _ := part.operatorsAt(n); slices.ContainsFunc(names, func(name string) bool {
			return name != "" && (isUnread || gives(name) != nil) && part.operatorUses(n, name) != nil
		}) {
			return true
		}
	}
	return slices.ContainsFunc(r.linkedIn(under), func(d *decl) bool { return d.In(gives(d.Name)) })
}

// widenPrivates makes internal what is private to the file, and would be used from the other one.
func (r *relocation) widenPrivates(root node) {
	privates := xslices.Filter(scopes.Of(root).Decls, func(d *decl) bool { return isTopLevel(d) && has(d.Node, "private") })
	widened := xslices.Filter(privates, func(d *decl) bool {
		uses := xslices.Filter(r.usesOfName(root, d.Name), func(name node) bool { return d.In(r.fork().meaningOf(name).targets()) })
		if has(d.Node, "operator") {
			uses = append(uses, r.operatorUses(root, d.Name)...)
		}
		return slices.ContainsFunc(uses, func(use node) bool { return r.homeOf(root, use.Start()) != r.homeOf(root, d.Offset) })
	})
	for i := 0; i < len(widened); i++ {
		d := widened[i]
		widened = append(widened, xslices.Filter(privates, func(class *decl) bool { return !class.In(widened) && r.exposes(d, class) })...)
		r.widen(d.Node)
		r.Recheck = []string{root.Path()} // it may now clash with what is private to another file
	}
}

// widenSetters does the same for the private setter of a property that the other file assigns.
func (r *relocation) widenSetters(root node) {
	for _, d := range scopes.Of(root).Decls {
		if setter := d.Node.ChildOfKind("setter"); has(setter, "private") && slices.ContainsFunc(r.usesOfName(root, d.Name), func(name node) bool {
			return roleOf(name) == provider.Write && r.homeOf(root, name.Start()) != r.homeOf(root, d.Offset)
		}) {
			r.widen(setter)
		}
	}
}

func (r *relocation) widen(n node) {
	for modifier := range modifiersOf(n).Children() {
		if modifierText(modifier) == "private" {
			r.Splices = append(r.Splices, provider.Replace(sourceOf(n).At(modifier.Start(), modifier.Start()+len("private")), "internal"))
		}
	}
}

// exposes reports whether the signature of a declaration, or of one of its members, holds a class.
func (r *relocation) exposes(d, class *decl) bool {
	if class.Space != classes {
		return false
	}
	for n := range d.Node.Walk(func(n node) bool { return n == d.Node || !n.Is("function_body") && !has(n, "private") }) {
		isInferred := n.Is("function_declaration", "property_declaration") && !writtenType(n).Exists()
		if n.Is("user_type") && n.Child(0).Text() == class.Name || isInferred && mentions(r.fork().declaredType(n), func(t *typ) bool { return class.Same(t.Decl) }) {
			return true
		}
	}
	return false
}

// carry writes the declarations to their new file, and takes them out of the old one.
func (r *relocation) carry(decls []*decl, target node, to home) {
	root := decls[0].Scope
	source := sourceOf(root)
	var parts []provider.Part
	for _, d := range decls {
		span := withComments(d.Node)
		if source.EndsLine(span.End) {
			span.End = source.LineEnd(span.End)
		}
		parts = append(parts, provider.Part{Text: "\n"}, provider.Part{Copy: source.At(span.Start, span.End)}, provider.Part{Text: "\n"})
		if !empties(root, decls) {
			r.Splices = append(r.Splices, source.Delete(withComments(d.Node)))
		}
	}
	if empties(root, decls) {
		r.Deletes = []string{root.Path()}
	}
	optIns := xslices.Filter(childrenOfKind(root, "file_annotation"), func(n node) bool { return strings.Contains(n.Text(), "OptIn") })
	for _, optIn := range optIns {
		if !strings.Contains(target.Text(), strings.TrimSpace(optIn.Text())) {
			r.Hazards = append(r.Hazards, hazardAt(optIn, provider.Unproven, "the text that moves may need this annotation in its new file"))
		}
	}
	if target.Exists() {
		r.Splices = append(r.Splices, sourceOf(target).Append(1, parts[1:]...))
		return
	}
	var head []string
	if to.pkg != "" {
		head = append(head, "package "+escaped(to.pkg)+"\n")
	}
	if r.imports[to.path] != nil {
		head = append(head, importBlock(r.imports[to.path]))
	}
	parts[0].Text = strings.TrimPrefix(strings.Join(head, "\n")+"\n", "\n")
	r.Splices = append(r.Splices, provider.Splice{Location: provider.Location{Path: to.path}, Parts: parts})
}
