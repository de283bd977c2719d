package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// loaders take the dotted name of a module, and patchers that of something in one.
var (
	loaders  = []string{"import_module", "importorskip", "run_module", "find_spec"}
	patchers = []string{"patch", "resolve_name", "import_string"}
)

// isDottedPath reports whether a string is proven to be read as an absolute dotted name.
func (q query) isDottedPath(text syntax.Node) bool {
	call := callOf(text)
	callee, name := call.Field("function"), lastName(call.Field("function"))
	if container, isKey := keyedBy(text); isKey {
		return q.origin(container) == "sys.modules"
	}
	if option, _ := stringValue(text.Previous()); option == "-m" && text.Parent().Is("list", "tuple") {
		return strings.Contains(text.Parent().Child(0).Text(), "executable") || strings.Contains(text.Parent().Child(0).Text(), "python")
	}
	if text != positional(call, 0) && text.Parent().Field("name").Text() != "target" {
		return false
	}
	origin := q.origin(callee)
	return origin != "" && (slices.Contains(loaders, lastWord(origin)) || slices.Contains(patchers, lastWord(origin)) || strings.Contains(origin, "mock.patch")) ||
		strings.HasPrefix(callee.Text(), "mocker.patch") || callee.Child(0).Text() == "monkeypatch" && (name == "setattr" || name == "delattr")
}

func lastWord(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

// A spelling is a dotted name in text that is not code, with the rest of its line.
type spelling struct {
	provider.Location
	before, after string
	// text is the string around it, in a Python file.
	text syntax.Node
}

// spellingsOf finds a dotted name in Python's strings, and in files of settings, prose and notebooks.
func (q query) spellingsOf(dotted string) (found []spelling) {
	paths, _ := q.Search(q.Context(), dotted, func(name string) bool { return modules.IsSource(name) || mayNameDeclarations(name) }) // it fails only when cancelled
	for _, name := range paths {
		file, err := q.Read(name)
		if err != nil || isData(file) {
			continue
		}
		for _, hit := range file.Find(dotted) {
			s := spelling{Location: provider.Location{Path: name, Span: hit}, before: lineBefore(file, hit.Start)}
			s.after, _, _ = strings.Cut(string(file.Bytes()[hit.End:min(hit.End+lineWindow, len(file.Bytes()))]), "\n")
			if modules.IsSource(name) {
				if s.text = q.Syntax(name).At(hit.Start).Parent(); !s.text.Is("string") || q.codeAt(s.text.Root(), hit.Start).Exists() {
					continue
				}
			}
			if !strings.HasSuffix(s.before, ".") && !strings.HasSuffix(s.before, "/") && !strings.HasSuffix(s.before, "-") && !strings.HasPrefix(s.after, "-") {
				found = append(found, s)
			}
		}
	}
	return found
}

// member returns the name after the next dot or colon.
func (s spelling) member() string {
	if !strings.HasPrefix(s.after, ".") && !strings.HasPrefix(s.after, ":") {
		return ""
	}
	return s.after[1 : len(s.after)-len(strings.TrimLeftFunc(s.after[1:], func(r rune) bool { return r >= 0x80 || isNameByte(byte(r)) }))]
}

func (s spelling) startsString() bool { return s.text.Exists() && stringBody(s.text).Start == s.Start }

// isCode reports whether it lies in an import in a doctest, a notebook or a string of code, or after python -m.
func (s spelling) isCode() bool {
	words := strings.Fields(strings.NewReplacer(`"`, " ", "'", " ", ",", " ", ";", " ").Replace(s.before))
	if len(words) == 0 {
		return false
	}
	last, isProse := words[len(words)-1], slices.Contains(proseFiles, path.Ext(s.Path)) || s.text.Parent().Is("expression_statement")
	imports := last == "import" || last == "from" && strings.Contains(s.after, " import ")
	return isProse && isDoctest(s.before) && (imports || s.member() != "") || !isProse && (imports || last == "-m")
}

// followStrings edits the strings that are proven to name a moved module, and lists those that may.
func (r *relocation) followStrings(moved []syntax.Node) {
	r.query = r.fork()
	place := r.request.From
	if !r.IsDir(place) {
		place = modules.Place(place)
	}
	if modules.Within(r.root, r.request.From) || isStub(moved[0]) && len(moved) == 1 {
		return
	}
	old := r.finder.Absolute(place, r.root)
	m := r.findModule(moved[0], old)
	name := r.after.Absolute(cmp.Or(r.newPlace(m), place), r.root)
	if name == old || !m.Exists() {
		return
	}
	for _, s := range r.spellingsOf(old) {
		hasMember := s.member() != "" && r.moduleMember(m, s.member()).found()
		isWhole := s.startsString() && (stringBody(s.text).End == s.End || s.member() != "")
		isSetting := slices.Contains(settingFiles, path.Ext(s.Path)) || !strings.Contains(path.Base(s.Path), ".") || !s.text.Exists() && strings.Contains(s.Path, "Dockerfile")
		switch {
		case s.startsString() && r.isDottedPath(s.text) && r.findModule(s.text, old).Place() == place,
			hasMember && s.after[0] == ':' && (isSetting || s.text.Exists() && !s.text.Parent().Is("expression_statement")):
			r.patch.Splices = append(r.patch.Splices, provider.Replace(s.Location, name))
		case s.isCode(), isAutodoc(s.before), (isWhole || isSetting) && (hasMember || strings.Contains(old, ".")), isWhole && r.mayBeLoaded(s.text):
			r.patch.Hazards = append(r.patch.Hazards, provider.Hazard{Location: s.Location, Doubt: provider.Reflection, Reason: "this may name the module " + old + ", which becomes " + name})
		}
	}
	r.listImportsFromParent(old, name)
	r.listComputedImports(place, old)
}

// listImportsFromParent lists from pkg import module, where that is not in a source file's own code.
func (r *relocation) listImportsFromParent(old, name string) {
	dot := strings.LastIndex(old, ".")
	if dot < 0 {
		return
	}
	for _, s := range r.spellingsOf(old[:dot]) {
		words := strings.FieldsFunc(s.after, func(r rune) bool { return r < 0x80 && !isNameByte(byte(r)) })
		if s.isCode() && strings.HasPrefix(s.after, " import ") && slices.Contains(words, old[dot+1:]) {
			r.patch.Hazards = append(r.patch.Hazards, provider.Hazard{Location: s.Location, Doubt: provider.EmbeddedSource, Reason: "this imports the module " + old + ", which becomes " + name})
		}
	}
}

// mayBeLoaded reports whether a string that is a module's bare name may reach an import.
func (q query) mayBeLoaded(text syntax.Node) bool {
	if lastName(callOf(text).Field("function")) == "__import__" || text.Root().Path() == "setup.py" || strings.Contains(text.Path(), "settings") {
		return true
	}
	return slices.ContainsFunc(q.dynamicImports(), func(call syntax.Node) bool {
		_, isLiteral := stringValue(positional(call, 0))
		return !isLiteral && (call.Root() == text.Root() || callOf(text).Exists() && lastName(callOf(text).Field("function")) == call.Enclosing("function_definition").Field("name").Text())
	})
}

// dynamicImports returns the calls that load a module by its name.
func (q query) dynamicImports() (calls []syntax.Node) {
	for _, word := range []string{"import_module", "__import__"} {
		for _, root := range q.holding(word, nil) {
			for _, name := range namesIn(root, word) {
				if isCallee(expressionOf(name)) {
					calls = append(calls, expressionOf(name).Parent())
				}
			}
		}
	}
	return calls
}

// listComputedImports lists import_module(f"app.{name}"), a walk over the package, and its __all__.
func (r *relocation) listComputedImports(place, old string) {
	list := func(n syntax.Node, reason string) {
		r.patch.Hazards = append(r.patch.Hazards, hazardAt(n, provider.ComputedAccess, "%s %s", reason, old))
	}
	for _, call := range r.dynamicImports() {
		_, isLiteral := stringValue(positional(call, 0))
		if slices.ContainsFunc(r.fork().shapesOf(positional(call, 0)), func(s shape) bool {
			isRelative := strings.HasPrefix(s.prefix, ".") || strings.Contains(call.Text(), "__name__") || strings.Contains(call.Text(), "__package__")
			if isRelative {
				moves := path.Dir(r.newPath(call.Path())) != path.Dir(call.Path()) && !r.IsDir(r.request.From)
				return moves || s.exact && strings.Contains(s.prefix+".", "."+lastWord(old)+".") || !s.exact && path.Dir(call.Path()) == path.Dir(place)
			}
			return !isLiteral && s != shape{} && (s.admits(old) || strings.HasPrefix(s.prefix, old+"."))
		}) {
			list(call, "the computed import may load")
		}
	}
	parent := r.Syntax(path.Join(path.Dir(place), "__init__.py"))
	for _, text := range leavesIn(parent, path.Base(place)) {
		if text.Is("string_content") && slices.Contains(r.exportsOf(parent).names, text.Text()) && len(scopeOf(parent).Named(text.Text(), lexical)) == 0 {
			list(text, "__all__ makes a star import load")
		}
	}
	for _, word := range []string{"iter_modules", "walk_packages"} {
		for _, root := range r.holding(word, nil) {
			for _, name := range namesIn(root, word) {
				if call := expressionOf(name).Parent(); isCallee(expressionOf(name)) && path.Dir(r.request.From) != path.Dir(r.request.To) &&
					(root == parent || strings.Contains(call.Text(), path.Base(path.Dir(place))+".__path__")) {
					list(call, "this walks the package that held")
				}
			}
		}
	}
}

// listPathsInStrings lists the strings by which code may open what moves, as in open("data/rates.json").
func (r *relocation) listPathsInStrings() {
	name, isDir := path.Base(r.request.From), r.IsDir(r.request.From)
	for _, root := range r.holding(name, func(before, _ string) bool { return strings.ContainsAny(before, `"'`) }) {
		for _, hit := range root.File().Find(name) {
			text := root.At(hit.Start).Parent()
			if !text.Is("string") || text.Parent().Is("expression_statement") {
				continue
			}
			s, body := sourceOf(root), stringBody(text)
			before, after := s.Text(provider.Span{Start: min(body.Start, hit.Start), End: hit.Start}), s.Text(provider.Span{Start: hit.End, End: max(body.End, hit.End)})
			isJoined := text.Parent().Field("operator").Text() == "/" || slices.Contains([]string{"join", "Path", "joinpath"}, lastName(callOf(text).Field("function")))
			isWhole := (before == "" || strings.HasSuffix(before, "/") && !strings.Contains(before, "://")) && (after == "" || isDir && after[0] == '/')
			isRoute := strings.HasPrefix(before, "/") && isDir
			if isWhole && !isRoute && (!isDir || isJoined || before+after != "") {
				r.patch.Hazards = append(r.patch.Hazards, provider.Hazard{Location: s.At(hit.Start, hit.End), Doubt: provider.Reflection, Reason: "this may name " + r.request.From + " by its old path"})
			}
		}
	}
}
