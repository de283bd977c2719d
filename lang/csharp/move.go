package csharp

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func objection(kind provider.ObjectionKind, reason string) *provider.Patch {
	return &provider.Patch{Objection: &provider.Objection{Kind: kind, Reason: reason}}
}

func fileHazard(name, reason string) provider.Hazard {
	return provider.Hazard{Location: provider.Location{Path: name}, Doubt: provider.UnresolvedImport, Reason: reason}
}

func isBuildFile(name string) bool {
	return hasWord(".csproj .props .targets .projitems .sln .slnx", path.Ext(name))
}

// MoveFiles implements [provider.FileMover]. A namespace does not depend on its folder, so no source changes.
func (a *analysis) MoveFiles(ctx context.Context, request provider.MoveFilesQuery) (*provider.Patch, error) {
	q, patch := a.query(ctx), &provider.Patch{}
	for _, move := range request.Moves {
		home := q.projectOf(move.From)
		movesAlong := home != nil && (home.dir == request.Request.From || strings.HasPrefix(home.dir, request.Request.From+"/"))
		switch {
		case isProjectFile(move.From):
			patch.Hazards = append(patch.Hazards, fileHazard(move.From, "the paths in this project file, and those that lead to it, are not rewritten"))
		case isSource(move.From) && !isSource(move.To):
			patch.Hazards = append(patch.Hazards, fileHazard(move.From, "it would no longer be compiled"))
		case isSource(move.From) && !movesAlong && home != q.projectOf(move.To):
			patch.Hazards = append(patch.Hazards, fileHazard(move.From, "it moves to another project, which has other references and its own internals"))
		case isSource(move.From) && !movesAlong:
			q.keepCompiled(patch, move, false)
		}
	}
	word := path.Base(request.Request.From)
	paths, err := q.Search(ctx, word, isBuildFile)
	for _, name := range paths {
		if file, err := q.Read(name); err == nil {
			for _, hit := range file.Find(word) {
				if slices.ContainsFunc(patch.Splices, func(s provider.Splice) bool { return s.Path == name && s.Contains(hit) }) || q.namesOtherFile(file, hit, request.Request.From) {
					continue
				}
				patch.Hazards = append(patch.Hazards, provider.Hazard{
					Location: provider.Location{Path: name, Span: hit}, Doubt: provider.EmbeddedSource, Reason: "this may name " + request.Request.From + " by its old path",
				})
			}
		}
	}
	return patch, err
}

// namesOtherFile reports whether a hit in a project file is within the plain path of another source that stays.
func (q query) namesOtherFile(file *provider.File, hit provider.Span, moved string) bool {
	return slices.ContainsFunc(elementsOf(file), func(e element) bool {
		listed := path.Join(path.Dir(file.Path()), slashed(e.attributes["Include"]))
		return e.name == "Compile" && e.span.Contains(hit) && len(e.attributes) == 1 && q.IsFile(listed) && listed != moved && !strings.HasPrefix(listed, moved+"/")
	})
}

// MoveSymbols implements [provider.SymbolMover]. A type keeps its namespace, so its users stay as they are.
func (a *analysis) MoveSymbols(ctx context.Context, request provider.MoveSymbolsQuery) (*provider.Patch, error) {
	q, patch := a.query(ctx), &provider.Patch{CyclesAreSafe: true}
	var moved []*binder.Decl
	for _, symbol := range request.Symbols {
		_, d, err := a.open(ctx, symbol.ID)
		switch {
		case err != nil:
			return nil, err
		case d.Space != topSpace || d.Kind == provider.Alias:
			return objection(provider.WrongTarget, "only a type of a namespace can move to another file"), nil
		case has(d, "file") || conditionsAt(d.Node) != nil || len(moved) > 0 && holderAround(d.Node) != holderAround(moved[0].Node):
			return objection(provider.Unsupported, "a type cannot move if it is local to its file, under an #if, or in another namespace block than the others"), nil
		}
		if left := q.fileLocalIn(d.Node); left != "" {
			return objection(provider.Conflicting, d.Name+" uses "+left+", which is local to its file"), nil
		}
		moved = append(moved, d)
		patch.Splices = append(patch.Splices, sourceOf(d.Node).Delete(withComments(d.Node)))
	}
	holder := holderAround(moved[0].Node)
	if q.projectOf(request.To) != q.projectOf(holder.Path()) {
		patch.Hazards = append(patch.Hazards, fileHazard(holder.Path(), "the type moves to another project, which has other references and its own internals"))
	}
	if strings.Contains(holder.Root().Text(), "#define") || strings.Contains(holder.Root().Text(), "extern alias") {
		patch.Hazards = append(patch.Hazards, fileHazard(holder.Path(), "its #define and extern alias lines do not follow"))
	}
	q.keepCompiled(patch, provider.Move{From: holder.Path(), To: request.To}, true)
	if q.IsFile(request.To) {
		return q.moveInto(patch, moved, q.Syntax(request.To)), nil
	}
	patch.Splices = append(patch.Splices, provider.Splice{Location: provider.Location{Path: request.To}, Parts: q.framed(holder, moved, copiesOf(moved))})
	return patch, nil
}

// fileLocalIn returns the name of a type with the modifier "file" that some code spells, or "".
func (query) fileLocalIn(code syntax.Node) string {
	for _, d := range tableOf(code).types {
		if has(d, "file") && slices.ContainsFunc(code.File().Find(d.Name), code.Span().Contains) {
			return d.Name
		}
	}
	return ""
}

// usingLines returns the text of directives, each within the branches of #if that it is in.
func usingLines(directives []syntax.Node, indent string) (text string) {
	for at, n := range directives {
		opening, depth := "", 0
		for _, g := range slices.Backward(groupsIn(n.File())) {
			if i := slices.IndexFunc(g.branches, func(b branch) bool { return b.body.Contains(n.Span()) }); i >= 0 {
				for _, b := range g.branches[:i+1] {
					opening += sourceOf(n).Text(b.directive) + "\n"
				}
				depth++
			}
		}
		if before, continues := strings.CutSuffix(text, "#endif\n"); continues && depth == 1 && slices.Equal(conditionsAt(n), conditionsAt(directives[at-1])) {
			text, opening = before, ""
		}
		text += opening + indent + n.Text() + "\n" + strings.Repeat("#endif\n", depth)
	}
	return text
}

func copiesOf(moved []*binder.Decl) (parts []provider.Part) {
	for i, d := range moved {
		source, span := sourceOf(d.Node), withComments(d.Node)
		if source.EndsLine(span.End) {
			span.End = source.LineEnd(span.End)
		}
		gap := strings.Repeat("\n", min(i, 1)) + source.Indent(span.Start)
		parts = append(parts, provider.Part{Text: gap}, provider.Part{Copy: source.At(span.Start, span.End)}, provider.Part{Text: "\n"})
	}
	return parts
}

// neededUsings returns the directives of one level that the types may need.
func (q query) neededUsings(holder syntax.Node, moved []*binder.Decl) []syntax.Node {
	var all []needs
	for _, d := range moved {
		found := q.needsOf(d.Node)
		if withComments(d.Node).Start < d.Node.Start() && strings.Contains(sourceOf(d.Node).Text(withComments(d.Node)), "cref") {
			found.doubt = "its comment names something"
		}
		all = append(all, found)
	}
	return xslices.Filter(directivesOf(holder), func(n syntax.Node) bool {
		u := q.fork().usingAt(n)
		return !n.HasToken("global") && slices.ContainsFunc(all, func(found needs) bool { return found.doubt != "" || u.isThirdParty() || q.fork().serves(u, found) })
	})
}

// framed puts the namespaces and the usings around parts, as a holder has them.
func (q query) framed(holder syntax.Node, moved []*binder.Decl, parts []provider.Part) []provider.Part {
	source := sourceOf(holder)
	if needed := q.neededUsings(holder, moved); needed != nil {
		usings := usingLines(needed, source.Indent(needed[0].Start()))
		parts = slices.Concat([]provider.Part{{Text: usings + "\n"}}, parts)
	}
	switch indent := source.Indent(holder.Start()); {
	case holder.Is("namespace_declaration"):
		head := source.Text(provider.Span{Start: holder.Start(), End: holder.Field("body").Start() + 1})
		parts = slices.Concat([]provider.Part{{Text: indent + strings.ReplaceAll(head, "\r", "") + "\n"}}, parts, []provider.Part{{Text: indent + "}\n"}})
	case isNamespace(holder):
		parts = slices.Concat([]provider.Part{{Text: holder.Text() + "\n\n"}}, parts)
	default:
		if strings.Contains(holder.Text(), "#nullable enable") {
			parts = slices.Concat([]provider.Part{{Text: "#nullable enable\n"}}, parts)
		}
		return parts
	}
	return q.framed(holderAround(holder), moved, parts)
}

func (q query) moveInto(patch *provider.Patch, moved []*binder.Decl, target syntax.Node) *provider.Patch {
	namespace, source, parts := namespaceOf(moved[0].Node), sourceOf(target), copiesOf(moved)
	holder := holderFor(target, namespace)
	if !holder.Exists() {
		if tableOf(target).fileScoped.Exists() {
			return objection(provider.Unsupported, "all of that file is in another namespace, and a move keeps a type's own")
		}
		holder, parts = target, slices.Concat([]provider.Part{{Text: "namespace " + namespace + "\n{\n"}}, parts, []provider.Part{{Text: "}\n"}})
	}
	q.addUsings(patch, moved, holder)
	splice := source.Append(1, parts...)
	if end := holder.Field("body").End() - 1; holder.Is("namespace_declaration") {
		if source.StartsLine(end) {
			end = source.LineStart(end)
		}
		splice = provider.Splice{Location: source.At(end, end), Parts: append([]provider.Part{{Text: "\n"}}, parts...)}
	}
	patch.Splices, patch.Recheck = append(patch.Splices, splice), []string{target.Path()}
	return patch
}

// holderFor returns the declaration of a namespace in a file, or the file for the global one, or none.
func holderFor(root syntax.Node, namespace string) syntax.Node {
	if namespace == "" && !tableOf(root).fileScoped.Exists() {
		return root
	}
	for _, d := range namespaceDecls(root, namespace) {
		if wholeName(d.Ident) == d.Node.Field("name") && conditionsAt(d.Node) == nil {
			return d.Node
		}
	}
	return syntax.Node{}
}

// addUsings gives a file the usings that moved types need, and that do not apply in their new holder yet.
func (q query) addUsings(patch *provider.Patch, moved []*binder.Decl, holder syntax.Node) {
	var present []*using
	var added []syntax.Node
	for _, l := range q.levelsOf(holder) {
		present = append(present, q.usingsOf(l)...)
	}
	doubt := func(n syntax.Node, reason string) {
		patch.Hazards = append(patch.Hazards, provider.Hazard{Location: n.Location(), Doubt: provider.UnresolvedImport, Reason: reason})
	}
	for _, l := range slices.Backward(q.levelsOf(holderAround(moved[0].Node))) {
		added = append(added, xslices.Filter(q.neededUsingsOf(l, moved), func(n syntax.Node) bool {
			return !slices.ContainsFunc(present, func(u *using) bool { return u.node.Text() == n.Text() && isAlwaysWith(u.node, n) })
		})...)
	}
	for _, n := range added {
		switch u := q.fork().usingAt(n); {
		case u.isThirdParty():
			doubt(n, "what this using brings in is not known, and may clash with names in the other file")
		case isNamespace(holderAround(n)) && (!u.target.isNamespace || u.target.namespace != dotted(n.LastChild())):
			doubt(n, "this using leaves the namespace in which its name is looked up")
		case u.alias != "" && slices.ContainsFunc(present, func(other *using) bool { return other.alias == u.alias }):
			patch.Objection = &provider.Objection{Kind: provider.Conflicting, Reason: "the other file has another alias called " + u.alias}
		}
	}
	for _, u := range present {
		if u.isThirdParty() && u.node.Exists() && !slices.ContainsFunc(q.usingsAround(moved[0].Node), func(own *using) bool { return own.node.Text() == u.node.Text() }) {
			doubt(u.node, "what this using brings in is not known, and may clash with names in the moved code")
		}
	}
	root, text := holder.Root(), usingLines(added, "")
	source := sourceOf(root)
	if existing := xslices.Filter(directivesOf(root), func(n syntax.Node) bool { return conditionsAt(n) == nil }); existing != nil {
		patch.Splices = append(patch.Splices, source.Insert(source.NextLine(existing[len(existing)-1].End()), text))
	} else if text != "" {
		patch.Splices = append(patch.Splices, source.Insert(startOfCode(root), text+"\n"))
	}
}

// startOfCode returns the line before which usings can go in a file that has none outside an #if.
func startOfCode(root syntax.Node) int {
	first := root.Child(0)
	for isTrivia(first) || first.Is("extern_alias_directive") || first.HasToken("global") {
		first = first.Next()
	}
	if !first.Exists() {
		return root.End()
	}
	start := first.Start()
	if isTypeDeclaration(first) {
		start = withComments(first).Start
	}
	for _, g := range groupsIn(root.File()) {
		if g.branches[0].directive.Start < start && start < g.end.End {
			start = g.branches[0].directive.Start
		}
	}
	return sourceOf(root).LineStart(start)
}

func (q query) neededUsingsOf(l level, moved []*binder.Decl) []syntax.Node {
	if !l.holder.Exists() {
		return nil
	}
	return q.neededUsings(l.holder, moved)
}
