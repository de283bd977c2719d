package typescript

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	// embeddingFormats hold code that can reach the repository's names.
	embeddingFormats = []string{".astro", ".mdx", ".html"}
	pageFormats      = []string{".md", ".svx"}
	// deploymentFormats name the function that a platform calls.
	deploymentFormats = []string{".yml", ".yaml", ".json", ".toml", ".tf"}
)

// embeddedHazards lists the name in files that embed code. Such a file reaches an export only by an import.
func (r *resolver) embeddedHazards(members []*decl, isMember bool) []provider.Hazard {
	hazards := append(r.EmbeddedHazards(members[0].Name, embeddingFormats...), r.scriptHazards(members[0].Name)...)
	if isMember || slices.ContainsFunc(members, r.isGlobal) {
		return hazards
	}
	return slices.DeleteFunc(hazards, func(hazard provider.Hazard) bool {
		file, err := r.Read(hazard.Path)
		return err == nil && path.Ext(hazard.Path) == ".html" && len(file.Find("import"))+len(file.Find("require")) == 0
	})
}

// runsScripts keeps the programs with no extension, such as bin/cli, and the Markdown
// pages with a script block, which VitePress and mdsvex run.
var runsScripts = &provider.Filter{
	Match: func(name string) bool {
		return binder.MayBeScript(name) || slices.Contains(pageFormats, path.Ext(name))
	},
	Keep: func(file *provider.File, word string) bool { return scriptHits(file, word) != nil },
}

func scriptHits(file *provider.File, word string) (hits []provider.Span) {
	isProgram := binder.RunsWith(file, "node", "deno", "bun", "tsx", "zx")
	for _, hit := range file.Find(word) {
		if isProgram || path.Ext(file.Path()) != "" && isInPageScript(file, hit.Start) {
			hits = append(hits, hit)
		}
	}
	return hits
}

func (r *resolver) scriptHazards(name string) (hazards []provider.Hazard) {
	paths, _ := r.Select(r.Context(), name, runsScripts) // a cancelled question is thrown away
	for _, script := range paths {
		if file, err := r.Read(script); err == nil {
			for _, hit := range scriptHits(file, name) {
				hazards = append(hazards, hazardAt(provider.Location{Path: script, Span: hit}, provider.EmbeddedSource, "the script in this file is not analysed"))
			}
		}
	}
	return hazards
}

func isInPageScript(file *provider.File, offset int) bool {
	before := bytes.TrimPrefix(file.Bytes()[:offset], []byte("\uFEFF"))
	opened := bytes.LastIndex(before, []byte("<script"))
	return opened > bytes.LastIndex(before, []byte("</script")) && (opened == 0 || before[opened-1] == '\n') && bytes.Count(before, []byte("```"))%2 == 0
}

// handlerHazards lists the settings that name an export after its file, as in handler: src/users.create.
func (r *resolver) handlerHazards(members []*decl) (hazards []provider.Hazard) {
	if len(exportsOf(members[0].Node.Root()).byName[members[0].Name])+len(exportsOf(members[0].Node.Root()).wholes) == 0 {
		return nil
	}
	for _, hazard := range r.EmbeddedHazards(members[0].Name, deploymentFormats...) {
		if file, err := r.Read(hazard.Path); err == nil && namesHandler(file, hazard.Start, members[0].Node.Path()) {
			hazards = append(hazards, hazardAt(hazard.Location, provider.EmbeddedSource, "a platform may call the export by this name"))
		}
	}
	return hazards
}

// listHandlers lists the settings that name a function after a file that moves.
func (m *fileMove) listHandlers(from string) {
	for _, hazard := range m.EmbeddedHazards(strings.TrimSuffix(path.Base(from), path.Ext(from)), deploymentFormats...) {
		if file, err := m.Read(hazard.Path); err == nil && hazard.End < len(file.Bytes()) && namesHandler(file, hazard.End+1, from) {
			m.doubt(hazard.Location, "a platform may find a function by the old path of %s", from)
		}
	}
}

// namesHandler reports whether an offset follows a handler's key and the stem of a module.
func namesHandler(file *provider.File, offset int, module string) bool {
	_, column := file.Position(offset)
	before, stem := string(file.Bytes()[offset-min(column-1, 200):offset]), strings.TrimSuffix(path.Base(module), path.Ext(module))
	key, found := strings.CutSuffix(before, stem+".")
	return found && strings.Contains(strings.ToLower(key), "handler")
}

// mockHazards lists the keys that stand in for a declaration in a test's double.
func (r *resolver) mockHazards(members []*decl) (hazards []provider.Hazard) {
	name := members[0].Name
	for _, root := range r.Holding(name) {
		if !slices.ContainsFunc([]string{"mock", "Mock", "useValue"}, func(word string) bool { return strings.Contains(root.Text(), word) }) {
			continue
		}
		for key := range occurrences(root, name) {
			isKey := key.Parent().Is("object") || key.Parent().Parent().Is("object", "class_body") && key.FieldName() != "value"
			if own := declAt(key); !isKey || own != nil && own.In(members) {
				continue
			}
			if r.isInMockOf(key, members) {
				hazards = append(hazards, hazardAt(key.Location(), provider.Reflection, "the key stands in for the declaration in a mock of its module"))
			} else if isProvidedFor(key, members) {
				hazards = append(hazards, hazardAt(key.Location(), provider.Reflection, "the key may stand in for the member in a value that is provided for its class"))
			}
		}
	}
	return hazards
}

// isInMockOf reports whether a key is in jest.mock("m", () => ({...})), where m has one of the declarations.
func (r *resolver) isInMockOf(key node, members []*decl) bool {
	for call := range key.Ancestors() {
		specifier, quoted := stringValue(call.Field("arguments").Child(0))
		if !quoted || !slices.Contains([]string{"mock", "doMock", "mockModule", "unstable_mockModule"}, calleeName(call)) {
			continue
		}
		module := r.moduleNamed(call, specifier)
		return slices.ContainsFunc(members, func(d *decl) bool {
			holder := d
			if class := declAt(d.Node.Parent().Parent().Field("name")); has(d, property) && class != nil {
				holder = class
			}
			return holder.In(r.exportOf(module, holder.Name, valueSpace).decls)
		})
	}
	return false
}

// isProvidedFor reports whether a key's literal is the value in {provide: Class, useValue: value}, for a member's class.
func isProvidedFor(key node, members []*decl) bool {
	literal := key.Enclosing("object")
	for word := range occurrences(key.Root(), "useValue") {
		value := uncast(word.Parent().Field("value"))
		if variable := literal.Enclosing("variable_declarator", "assignment_expression"); value != literal && value.Text() != variable.Child(0).Text() {
			continue
		}
		for pair := range word.Parent().Parent().Children() {
			class := pair.Field("value").Text()
			if pair.Field("key").Text() == "provide" && slices.ContainsFunc(members, func(d *decl) bool { return has(d, property) && containerOf(d) == class }) {
				return true
			}
		}
	}
	return false
}

// mayBeLoadedUnseen reports whether a module may be the result of a call that gives it no
// type: import(`./plugins/${name}`), or jest.requireActual("m").
func (r *resolver) mayBeLoadedUnseen(module string, user node) bool {
	if slices.ContainsFunc(linksOf(user), func(l link) bool { return l.kind == computedLink && l.text == "" && isLoad(l) }) {
		return true
	}
	for _, root := range r.SyntaxOfAll(r.filesSaying("import(", "require(", "import.meta.glob", "require.context", "requireActual", "importActual")) {
		for _, l := range linksOf(root) {
			if isLoad(l) && (l.kind == computedLink && r.mayReach(root.Path(), l, module) || l.kind == mockLink && slices.Contains(r.targetsOf(root.Path(), l), module)) {
				return true
			}
		}
	}
	return false
}

func isLoad(l link) bool {
	return l.at.Is("call_expression") && slices.Contains([]string{"import", "require", "glob", "context", "requireActual", "importActual"}, path.Ext("." + callee(l.at).Text())[1:])
}
