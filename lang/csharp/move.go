package csharp

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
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
		}
	}
	word := path.Base(request.Request.From)
	paths, err := q.Search(ctx, word, isBuildFile)
	for _, name := range paths {
		if file, err := q.Read(name); err == nil {
			for _, hit := range file.Find(word) {
				patch.Hazards = append(patch.Hazards, provider.Hazard{
					Location: provider.Location{Path: name, Span: hit}, Doubt: provider.EmbeddedSource, Reason: "this may name " + request.Request.From + " by its old path",
				})
			}
		}
	}
	if slices.ContainsFunc(request.Moves, func(m provider.Move) bool { return isSource(m.From) }) {
		patch.Hazards = append(patch.Hazards, q.listedSources(request.Moves[0].To)...)
	}
	return patch, err
}

// listedSources finds the project files that list their sources, and so may not take in a new path.
func (q query) listedSources(name string) (hazards []provider.Hazard) {
	home := q.projectOf(name)
	for _, projectFile := range q.Files(isProjectFile) {
		if home != nil && path.Dir(projectFile) == home.dir && slices.ContainsFunc(q.settingsOf(projectFile), func(e element) bool { return e.name == "Compile" && e.attributes["Update"] == "" }) {
			hazards = append(hazards, fileHazard(projectFile, "this project chooses its sources, and may not compile "+name))
		}
	}
	return hazards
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
	if q.IsFile(request.To) {
		return q.moveInto(patch, moved, q.Syntax(request.To)), nil
	}
	patch.Hazards = append(patch.Hazards, q.listedSources(request.To)...)
	patch.Splices = append(patch.Splices, provider.Splice{Location: provider.Location{Path: request.To}, Parts: q.framed(holder, moved, copiesOf(moved))})
	return patch, nil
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
	return keep(directivesOf(holder), func(n syntax.Node) bool {
		u := q.fork().usingAt(n)
		return !n.HasToken("global") && slices.ContainsFunc(all, func(found needs) bool { return found.doubt != "" || u.isThirdParty() || q.fork().serves(u, found) })
	})
}

// framed puts the namespaces and the usings around parts, as a holder has them.
func (q query) framed(holder syntax.Node, moved []*binder.Decl, parts []provider.Part) []provider.Part {
	source, usings := sourceOf(holder), ""
	for _, n := range q.neededUsings(holder, moved) {
		usings += source.Indent(n.Start()) + n.Text() + "\n"
	}
	if usings != "" {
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
	from, source := holderAround(moved[0].Node), sourceOf(target)
	i := slices.IndexFunc(tableOf(target).types, func(d *binder.Decl) bool {
		return namespaceOf(d.Node) == namespaceOf(moved[0].Node) && conditionsAt(d.Node) == nil
	})
	if i < 0 {
		return objection(provider.Unsupported, "the file declares no type in the same namespace; move it to a new file")
	}
	holder, added := holderAround(tableOf(target).types[i].Node), ""
	for _, l := range q.levelsOf(from) {
		for _, n := range keep(q.neededUsingsOf(l, moved), func(n syntax.Node) bool {
			return !slices.ContainsFunc(q.usingsAround(tableOf(target).types[i].Node), func(u *using) bool { return u.node.Text() == n.Text() })
		}) {
			if added += n.Text() + "\n"; isNamespace(l.holder) {
				patch.Hazards = append(patch.Hazards, provider.Hazard{Location: n.Location(), Doubt: provider.UnresolvedImport, Reason: "this using leaves its namespace block"})
			}
		}
	}
	if existing := keep(directivesOf(target), func(n syntax.Node) bool { return conditionsAt(n) == nil }); existing != nil {
		patch.Splices = append(patch.Splices, source.Insert(source.NextLine(existing[len(existing)-1].End()), added))
	} else if added != "" {
		patch.Splices = append(patch.Splices, source.Insert(source.LineStart(withComments(target.Child(0)).Start), added+"\n"))
	}
	splice := source.Append(1, copiesOf(moved)...)
	if end := holder.Field("body").End() - 1; holder.Is("namespace_declaration") {
		if source.StartsLine(end) {
			end = source.LineStart(end)
		}
		splice = provider.Splice{Location: source.At(end, end), Parts: append([]provider.Part{{Text: "\n"}}, copiesOf(moved)...)}
	}
	patch.Splices, patch.Recheck = append(patch.Splices, splice), []string{target.Path()}
	return patch
}

func (q query) neededUsingsOf(l level, moved []*binder.Decl) []syntax.Node {
	if !l.holder.Exists() {
		return nil
	}
	return q.neededUsings(l.holder, moved)
}
