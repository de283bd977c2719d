package cpp

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// Family implements [provider.Analysis]. Redeclarations and overrides bind to each other, so the engine joins them.
func (a *analysis) Family(ctx context.Context, ids []provider.SymbolID) (*provider.Family, error) {
	q := a.query(ctx)
	about, err := q.subjectOf(ids)
	if err != nil || len(ids) == 0 {
		return &provider.Family{}, err
	}
	family := &provider.Family{}
	for _, id := range ids {
		s := q.project().source(id.Path)
		word := s.tokenAt(id.Offset)
		family.Members = append(family.Members, q.fork().describe(s, word, q.fork().meaningOf(s, word)))
	}
	name := family.Members[0].Name
	family.Scope, family.Fixed = scopeOf(about), fixedName(about, name)
	for _, d := range about.decls {
		family.Hazards = slices.Concat(family.Hazards, q.fork().hazardsOf(d), q.fork().mixinsOf(d))
	}
	if about.parameters == nil {
		family.Hazards = slices.Concat(family.Hazards, q.pastings(name, family.Scope), q.macroHazards(about), q.otherFormats(name, about, family.Scope))
	}
	return family, ctx.Err()
}

// scopeOf returns where locals can be named: in their function, and in the macros that it uses.
func scopeOf(about subject) (scope []provider.Location) {
	for _, m := range about.parameters {
		scope = append(scope, provider.Location{Path: m.File.Path(), Span: m.Span})
	}
	for _, d := range about.decls {
		if !d.has(local) || d.isLinked() || d.isMember() || about.macros != nil {
			return nil
		}
		outer := d.holder
		for n := range d.ident.Ancestors() {
			if n.Is("function_definition", "template_declaration") || !outer.Exists() {
				outer = n
			}
		}
		if d.origin.File.DirectiveAt(d.origin.Start) == nil {
			scope = union(scope, locate(outer))
		}
		for _, item := range d.u.In(outer.Span()) {
			if item.Text != d.name || item.File == nil || item.File.Path() == "" {
				continue
			} else if directive := item.File.DirectiveAt(item.Start); directive != nil {
				scope = union(scope, provider.Location{Path: item.File.Path(), Span: directive.Span})
			} else if item.Written {
				scope = union(scope, provider.Location{Path: item.File.Path(), Span: item.Call})
			}
		}
	}
	return withoutNested(scope)
}

func withoutNested(places []provider.Location) []provider.Location {
	return xslices.Filter(places, func(p provider.Location) bool {
		return !slices.ContainsFunc(places, func(outer provider.Location) bool {
			return outer != p && outer.Path == p.Path && outer.Contains(p.Span)
		})
	})
}

var (
	entryPoints  = pp.Set("main wmain WinMain wWinMain DllMain _start LLVMFuzzerTestOneInput LLVMFuzzerInitialize JNI_OnLoad")
	entryPattern = regexp.MustCompile(`^(Java_|PyInit_|luaopen_|Init_|R_init_)`)
	switchMacro  = regexp.MustCompile(`^(_[A-Z_]\w*|NDEBUG|NOMINMAX|UNICODE|WIN32_LEAN_AND_MEAN|PY_SSIZE_T_CLEAN)$`)
)

func fixedName(about subject, name string) string {
	switch {
	case entryPoints[name] && slices.ContainsFunc(about.decls, func(d *decl) bool { return d.kind == provider.Function && d.namespace == "" }):
		return "the program is entered by this name"
	case about.macros != nil && pp.IsKeyword(name, false):
		return "the macro stands in for a keyword"
	case about.macros != nil && switchMacro.MatchString(name) && !slices.ContainsFunc(about.macros, func(m *pp.Macro) bool { return m.IsGuard() || m.TakesArguments }):
		return "the compiler or the system's headers may read a macro of this name"
	}
	return ""
}

func hazardAt(d *decl, doubt provider.Doubt, format string, args ...any) []provider.Hazard {
	at := provider.Location{Path: d.origin.File.Path(), Span: provider.Span{Start: d.origin.Start, End: d.origin.Start + len(d.name)}}
	return []provider.Hazard{{Location: at, Doubt: doubt, Reason: fmt.Sprintf(format, args...)}}
}

func (q query) hazardsOf(d *decl) []provider.Hazard {
	if d.has(local) && !d.isLinked() && !d.isMember() {
		return nil
	}
	all := q.entity(d)
	isDefined := slices.ContainsFunc(all, func(e *decl) bool { return e.has(defines) || hasWord(e.node, "delete") })
	switch unknown := q.overridden(d).unknown; {
	case unknown != "" && !strings.Contains(d.holder.Text(), " override "):
		return hazardAt(d, provider.UnresolvedSuper, "it may override a method of %s", unknown)
	case !isDefined && (hasSymbol(d) && !d.isMember() && !d.template().Exists() && !d.has(internal) || d.has(tag) && isLibraryName(d.name)) && d.namespace == "":
		return hazardAt(d, provider.Unproven, "the repository declares it but does not define it, so a library may")
	case !d.holder.Exists() && d.namespace == "" && isLibraryName(d.name) && d.has(cLinkage) && q.standsInForLibrary(all):
		return hazardAt(d, provider.Unproven, "it may stand in for what the C library has under this name")
	case d.has(defines) && d.has(cLinkage) && !d.has(internal) && entryPattern.MatchString(d.name):
		return hazardAt(d, provider.ImplicitProtocol, "a loader may look for a function of this name")
	}
	if user := q.implicitUser(d); user != "" {
		return hazardAt(d, provider.ImplicitProtocol, "%s may use it without naming it", user)
	}
	return nil
}

// mixinsOf lists the methods that may override a virtual one through a base class that is not known:
//
//	template <class Base> struct Logged : Base { void run() override; };
func (q query) mixinsOf(d *decl) (hazards []provider.Hazard) {
	if d.kind != provider.Method || d.has(qualified|destructor) || !q.isVirtual(d) {
		return nil
	}
	for _, other := range q.everywhere(d.name) {
		if o := q.fork().overridden(other); o.isOpen && other != d && other.isSpelt() && !slices.Contains(o.decls, d) && q.mayMatch(other, d) {
			hazards = append(hazards, hazardAt(other, provider.UnresolvedSuper, "this may override it, by way of %s", o.unknown)...)
		}
	}
	return hazards
}

// mayMatch reports whether two functions may have one signature, whatever their template parameters stand for.
func (q query) mayMatch(a, b *decl) bool {
	first, second := parametersOf(a.function), parametersOf(b.function)
	isDependent := func(p syntax.Node) bool { return q.parameterType(p).isDependent() }
	return len(first) == len(second) && (slices.ContainsFunc(slices.Concat(first, second), isDependent) || q.compareSignatures(a, b, nil) != no)
}

func (query) standsInForLibrary(all []*decl) bool {
	return xslices.Every(all, func(d *decl) bool { return d.u.source.BranchAt(d.u.item(d.ident).Call.Start).IsConditional() }) || hasSymbol(all[0]) && !all[0].has(internal) && replaceable[all[0].name]
}

// implicitUser names the feature that finds a member or a function by its name alone.
func (q query) implicitUser(d *decl) string {
	for _, p := range protocols {
		switch {
		case !p.names[d.name] || p.isMember != d.isMember() || p.isType != d.isType() || !d.isType() && !d.isFunction() || d.isMember() && q.isPrivate(d):
		case p.signs == "" || slices.ContainsFunc(strings.Fields(p.signs), func(sign string) bool { return q.holding(sign) != nil }):
			return p.user
		}
	}
	if (d.name == "begin" || d.name == "end") && d.isFunction() {
		partner := map[string]string{"begin": "end", "end": "begin"}[d.name]
		if slices.ContainsFunc(q.everywhere(partner), func(e *decl) bool { return e.isFunction() && q.pathOf(e) == q.pathOf(d) }) && !d.u.IsC {
			return "a range-based for"
		}
	}
	return ""
}

// pastings lists the macro calls in which ## makes the name.
func (q query) pastings(name string, scope []provider.Location) (hazards []provider.Hazard) {
	var sources []*source
	for _, at := range scope {
		sources = union(sources, q.project().source(at.Path))
	}
	for _, m := range q.project().spelling()["##"] {
		if scope == nil && m.MayForm(name) {
			sources = union(sources, q.usersOf(m)...)
		}
	}
	for _, s := range sources {
		for _, output := range s.outputs() {
			for _, item := range output.Formed {
				at := provider.Location{Path: s.Path(), Span: item.Call}
				if item.Text == name && at.Start < at.End && (scope == nil || slices.ContainsFunc(scope, func(l provider.Location) bool { return l.Contains(at.Span) })) {
					hazards = append(hazards, provider.Hazard{Location: at, Doubt: provider.InMacro, Reason: "this macro pastes the name together from pieces"})
				}
			}
		}
	}
	return hazards
}

// macroHazards lists the signs that a macro is shared with the build or with a library.
func (q query) macroHazards(about subject) (hazards []provider.Hazard) {
	for _, m := range about.macros {
		var reason string
		name, fallback := m.Ident.Text, false
		for b := m.Branch; b != nil; b = b.Parent {
			fallback = fallback || b.Excludes(name) && !b.IsGuard()
		}
		switch {
		case fallback:
			reason = "it is defined here only if the build or a system header has not defined it"
		case isLibraryName(name) && (m.Branch.IsConditional() || len(about.decls) == 0 && slices.ContainsFunc(m.Body, func(t pp.Token) bool { return t.Text == name })):
			reason = "it may stand in for what the C library has under this name"
		case m.Branch.IsConditional() && about.decls == nil && !pp.IsMacroLike(name) && !m.File.Top.Always(xslices.Map(about.macros, func(m *pp.Macro) *pp.Branch { return m.Branch })) && q.isUsedBeyond(m):
			reason = "only some configurations define it, so the others may take the name from a system header"
		case !m.IsGuard() && q.configuresLibrary(m):
			reason = "nothing here uses it, and a header from outside is included after it"
		default:
			continue
		}
		hazards = append(hazards, provider.Hazard{Location: provider.Location{Path: m.File.Path(), Span: m.Ident.Span()}, Doubt: provider.Unproven, Reason: reason})
	}
	return hazards
}

// isUsedBeyond reports whether code that every configuration has uses a macro.
func (q query) isUsedBeyond(m *pp.Macro) bool {
	return slices.ContainsFunc(q.holding(m.Ident.Text), func(s *source) bool {
		return slices.ContainsFunc(s.wordsOf(provider.Query{Name: m.Ident.Text}), func(t pp.Token) bool {
			return s.DirectiveAt(t.Start) == nil && !s.BranchAt(t.Start).IsConditional()
		})
	})
}

func (q query) configuresLibrary(m *pp.Macro) bool {
	home := q.project().sources[m.File]
	isOutside := func(e includes.Edge) bool { return e.Targets == nil }
	return !m.TakesArguments && !slices.ContainsFunc(q.holding(m.Ident.Text), func(s *source) bool {
		return slices.ContainsFunc(s.wordsOf(provider.Query{Name: m.Ident.Text}), func(t pp.Token) bool {
			d := s.DirectiveAt(t.Start)
			return d == nil || d.Macro == nil || d.Macro.Ident != t
		})
	}) && slices.ContainsFunc(home.Edges, func(e includes.Edge) bool { return e.Start > m.Start && isOutside(e) })
}

var (
	// embedding formats hold C or C++; linking ones name what has a symbol; and calling languages can bind to C.
	embedding = pp.Set(".inc .def .y .yy .ypp .l .ll .lex .m .mm .cu .cuh .cl .ino .i .swg .pyx .pxd .re .rl .ixx .cppm .txx .tbl .x .xs .ui .rc .idl")
	linking   = pp.Set(".map .sym .syms .symbols .exp .exports .ver .version .ld .lds .s .S .asm")
	calling   = pp.Set(".py .go .rs .cs .java .kt .swift .zig .rb .lua .jl .hs .ml .pas .f90 .adb .ads .js .ts .dart")
)

// otherFormats lists the name in files that have no provider, or another, and may name a declaration of ours.
func (q query) otherFormats(name string, about subject, scope []provider.Location) (hazards []provider.Hazard) {
	isLinked := slices.ContainsFunc(about.decls, func(d *decl) bool { return hasSymbol(d) && !d.has(internal) && !d.isMember() })
	isC := isLinked && slices.ContainsFunc(about.decls, func(d *decl) bool { return d.has(cLinkage) })
	fragments, isPublic := q.fragmentsOf(about, scope)
	mayName := func(file string) bool {
		extension := path.Ext(file)
		if extension == ".in" || extension == ".cmakein" || extension == ".cmake" {
			if includes.IsCode(strings.TrimSuffix(file, extension)) {
				return isPublic
			}
		}
		return slices.Contains(fragments, file) || isPublic && embedding[extension] || isLinked && linking[extension] || isC && calling[extension] ||
			about.macros != nil && includes.IsBuildFile(file)
	}
	words := []string{name}
	if about.macros != nil {
		words = append(words, "D"+name)
	}
	if isC {
		words = append(words, "_"+name)
	}
	for _, word := range words {
		paths, _ := q.Search(q.Context(), word, mayName) // it fails only for a question that is cancelled
		for _, file := range paths {
			hazards = append(hazards, q.hitsIn(file, word)...)
		}
	}
	return hazards
}

// fragmentsOf returns the files that are included where the declarations are in force, and whether others may name them.
func (q query) fragmentsOf(about subject, scope []provider.Location) (fragments []string, isPublic bool) {
	for _, id := range about.ids {
		s := q.project().source(id.Path)
		isPublic = isPublic || scope == nil && s.isShared()
		for _, e := range s.Edges {
			inScope := slices.ContainsFunc(scope, func(at provider.Location) bool { return at.Path == id.Path && at.Contains(e.Span) })
			fragments = append(fragments, xslices.Filter(e.Targets, func(target string) bool { return inScope || scope == nil && !includes.IsCode(target) })...)
		}
	}
	return fragments, isPublic || slices.ContainsFunc(about.decls, func(d *decl) bool { return hasSymbol(d) && !d.has(internal) && !d.isMember() })
}

// bindsToC tells a file of another language that may call into C from one that merely has the same word.
var bindsToC = regexp.MustCompile(`ctypes|cffi|import "C"|extern "C"|DllImport|LibraryImport|\bnative\b|@cImport|\bffi\b|FFI|ccall|foreign import|\bexternal\b|(?i)bind\(c|pragma Import|cwrap`)

func (q query) hitsIn(name, word string) (hazards []provider.Hazard) {
	file, err := q.Read(name)
	if err != nil {
		return []provider.Hazard{{Location: provider.Location{Path: name}, Doubt: provider.Unreadable, Reason: err.Error()}}
	} else if calling[path.Ext(name)] && !bindsToC.Match(file.Bytes()) {
		return nil
	}
	for _, hit := range file.Find(word) {
		hazards = append(hazards, provider.Hazard{
			Location: provider.Location{Path: name, Span: hit}, Doubt: provider.EmbeddedSource, Reason: "this file is not read as C or C++, and may use the name",
		})
	}
	return hazards
}
