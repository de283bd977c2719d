package java

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// MoveFiles implements [provider.FileMover]. A file takes the package of its new
// folder, and the type that is named after it takes its new name.
func (a *analysis) MoveFiles(ctx context.Context, request provider.MoveFilesQuery) (*provider.Patch, error) {
	r := a.newRelocation(ctx)
	var roots []syntax.Node
	for _, move := range request.Moves {
		if !isSource(move.From) {
			continue
		}
		root, err := a.RootOf(ctx, move.From)
		if err != nil {
			return nil, err
		}
		if r.Objection = r.planMove(root, move, request.Request); r.Objection != nil {
			return &r.Patch, nil
		}
		roots = append(roots, root)
	}
	for _, root := range roots {
		for _, d := range xslices.Filter(scopes.Of(root).Decls, isTopLevel) {
			if err := r.followType(ctx, d, request.Finder); err != nil {
				return nil, err
			}
		}
		if pkg, moves := r.packages[root.Path()]; moves {
			r.repackage(root, pkg)
			r.keepNeeds(root, root.Span())
			r.keepReachable(root, root.Span())
		}
	}
	r.followPackages()
	return r.finish(), nil
}

func (r *relocation) planMove(root syntax.Node, move, request provider.Move) *provider.Objection {
	own := unitOf(root.File())
	if !isSource(move.To) {
		return &provider.Objection{Kind: provider.BadRequest, Reason: move.To + " would no longer be Java source"}
	}
	if d := xslices.First(typesAtTop(root, stem(move.From))); d != nil && stem(move.To) != d.Name {
		if fault := nameFault(stem(move.To), typeNames); fault != "" {
			return &provider.Objection{Kind: provider.BadRequest, Reason: "the class takes the name of its file, but " + fault}
		}
		r.names[d.ID()] = stem(move.To)
	} else if name := stem(move.From); (name == "package-info" || name == "module-info") && stem(move.To) != name {
		return &provider.Objection{Kind: provider.BadRequest, Reason: "the compiler finds " + name + ".java by its name"}
	}
	// A folder that holds the whole source root takes its packages along.
	if stem(move.From) == "module-info" || strings.HasPrefix(sourceRoot(own)+"/", request.From+"/") {
		return nil
	}
	pkg, fault := r.packageFor(move.To, own)
	if pkg != own.pkg {
		r.packages[move.From] = pkg
	}
	return fault
}

func (r *relocation) repackage(root syntax.Node, pkg string) {
	source := sourceOf(root)
	switch header := root.ChildOfKind("package_declaration"); {
	case pkg == "":
		r.Splices = append(r.Splices, source.Delete(header.Span()))
	case header.Exists():
		r.replace(root, header.LastChild().Span(), pkg)
	case root.Child(0).Is("import_declaration"):
		r.Splices = append(r.Splices, source.Insert(root.Child(0).Start(), "package "+pkg+";\n\n"))
	case root.Child(0).Exists():
		r.Splices = append(r.Splices, source.Insert(withComments(root.Child(0)).Start, "package "+pkg+";\n\n"))
	}
	for _, line := range importsOf(root) {
		if d := xslices.First(r.meaningOf(line.name).decls); !line.star && d != nil && isTopLevel(d) && r.packageAfter(d.Node) == pkg && r.nameAfter(d) == qualifiedName(d) {
			r.Splices = append(r.Splices, source.Delete(line.node.Span()))
		}
	}
}

// followPackages adapts what names a package that files leave: star imports, a module's exports, and settings.
func (r *relocation) followPackages() {
	heirs := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(r.packages)) {
		from := packageOf(r.Syntax(name))
		heirs[from] = slices.Compact(append(heirs[from], r.packages[name]))
	}
	emptied := xslices.Filter(r.emptied(slices.Collect(maps.Keys(r.packages))), func(pkg string) bool {
		return !slices.Contains(slices.Collect(maps.Values(r.packages)), pkg)
	})
	for _, pkg := range emptied {
		for _, line := range r.starsOf(pkg) {
			r.Splices = append(r.Splices, sourceOf(line).Delete(line.Span()))
		}
		r.listPackageStrings(pkg)
	}
	for _, module := range r.SyntaxOfAll(r.files().byName["module-info"]) {
		r.followDirectives(module, heirs, emptied)
	}
}

// followDirectives makes a module export and open the packages that types move to, where those are new.
func (r *relocation) followDirectives(module syntax.Node, heirs map[string][]string, emptied []string) {
	directives := xslices.Filter(slices.Collect(module.Walk(nil)), func(n syntax.Node) bool { return n.FieldName() == "package" })
	for _, name := range directives {
		to := heirs[dotted(name)]
		listed := slices.ContainsFunc(directives, func(other syntax.Node) bool {
			return len(to) == 1 && dotted(other) == to[0] && other.Parent().Kind() == name.Parent().Kind()
		})
		switch gone := slices.Contains(emptied, dotted(name)); {
		case gone && listed:
			r.Splices = append(r.Splices, sourceOf(name).Delete(name.Parent().Span()))
		case gone && len(to) == 1:
			r.replace(name, name.Span(), to[0])
		case len(to) == 1 && !listed && r.packageUnits(to[0]) == nil:
			source, directive := sourceOf(name), name.Parent()
			twin := strings.Replace(directive.Text(), name.Text(), to[0], 1)
			r.Splices = append(r.Splices, source.Insert(directive.End(), "\n"+source.Indent(directive.Start())+twin))
		case to != nil && !listed:
			r.Hazards = append(r.Hazards, hazardAt(name, provider.UnresolvedImport, "the module does not do the same for the package that types move to"))
		}
	}
}

var findsPackages = regexp.MustCompile(`[pP]ackages?(Name)?\w*\s*\(|\b[sS]can|forName|loadClass|getResource|Reflections|JAXBContext|ApplicationContext|getLogger`)

// listPackageStrings lists the strings and the settings that spell a package which is no more.
func (r *relocation) listPackageStrings(pkg string) {
	r.Hazards = append(r.Hazards, jvm.Hazards(r.Task, jvm.Name{Text: pkg, Class: pkg}, ".java")...)
	for _, file := range r.filesHolding(`"`+pkg+`"`, isSource) {
		for _, hit := range file.Find(`"` + pkg + `"`) {
			// A single word is just a word, unless something here looks classes up.
			if !strings.Contains(pkg, ".") && !findsPackages.Match(file.Bytes()) && !r.Syntax(file.Path()).At(hit.Start).Enclosing("annotation").Exists() {
				continue
			}
			at := provider.Location{Path: file.Path(), Span: hit}
			r.Hazards = append(r.Hazards, provider.Hazard{Location: at, Doubt: provider.Reflection, Reason: "this string may name the package"})
		}
	}
}
