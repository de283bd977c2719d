package csharp

import (
	"html"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/provider"
)

var wildcards = regexp.MustCompile(`\$\([^)]*\)/?|\*\*/?|[*?]|[^$*?]+|\$`)

// listHolds reports whether a list of MSBuild paths may hold a file. A property may stand for any folder.
func listHolds(list, dir, name string) bool {
	return slices.ContainsFunc(strings.Split(slashed(list), ";"), func(item string) bool {
		if item = strings.TrimSpace(item); !strings.HasPrefix(item, "$(") {
			item = path.Join(dir, item)
		}
		pattern := wildcards.ReplaceAllStringFunc(item, func(part string) string {
			switch {
			case part == "*" || part == "?":
				return "[^/]" + strings.TrimSuffix(part, "?")
			case strings.HasPrefix(part, "**") || strings.HasPrefix(part, "$("):
				return ".*"
			}
			return regexp.QuoteMeta(part)
		})
		isHeld, _ := regexp.MatchString("(?i)^"+pattern+"$", name) // only invalid UTF-8 fails, and holds nothing
		return isHeld
	})
}

// compiles reports whether a project file takes in a source, with the element that decides it, if any.
func (q query) compiles(projectFile, name string) (isCompiled bool, decisive element) {
	settings, dir := q.settingsOf(projectFile), path.Dir(projectFile)
	for _, e := range settings {
		isCompiled = isCompiled || e.attributes["Sdk"] != "" || e.name == "Sdk"
	}
	isCompiled = isCompiled && (dir == "." || strings.HasPrefix(name, dir+"/")) && !slices.ContainsFunc(settings, func(e element) bool {
		return hasWord("EnableDefaultCompileItems EnableDefaultItems", e.name) && strings.EqualFold(e.text, "false")
	})
	for _, e := range settings {
		switch {
		case e.name != "Compile":
		case listHolds(e.attributes["Include"], dir, name) && !listHolds(e.attributes["Exclude"], dir, name):
			isCompiled, decisive = true, e
		case listHolds(e.attributes["Remove"], dir, name):
			isCompiled, decisive = false, e
		}
	}
	return isCompiled, decisive
}

// relist returns the path in an element that includes just one file, and that path's spelling for another file.
func (q query) relist(projectFile string, e element, to string) (old provider.Location, spelling string, ok bool) {
	listed := e.attributes["Include"]
	file, err := q.Read(projectFile)
	if err != nil || e.path != projectFile || listed == "" || strings.ContainsAny(listed+to, "$*?;%@") {
		return old, "", false
	}
	source := layout.Source{File: file}
	offset := strings.Index(source.Text(e.span), `Include="`+listed+`"`)
	relative, err := filepath.Rel(path.Dir(projectFile), to)
	if offset < 0 || err != nil {
		return old, "", false
	}
	if spelling = html.EscapeString(filepath.ToSlash(relative)); !strings.Contains(listed, "/") {
		spelling = strings.ReplaceAll(spelling, "/", `\`)
	}
	start := e.span.Start + offset + len(`Include="`)
	return source.At(start, start+len(listed)), spelling, true
}

// keepCompiled has each project treat a new path as it does an old one, which stays if isCopy is true.
func (q query) keepCompiled(patch *provider.Patch, move provider.Move, isCopy bool) {
	for _, projectFile := range q.Files(isProjectFile) {
		was, decisive := q.compiles(projectFile, move.From)
		now, _ := q.compiles(projectFile, move.To)
		old, spelling, isListed := q.relist(projectFile, decisive, move.To)
		switch file, _ := q.Read(projectFile); {
		case isListed && !isCopy && !now:
			patch.Splices = append(patch.Splices, provider.Replace(old, spelling))
		case was == now:
		case isListed && !q.IsFile(move.To) && decisive.attributes["Condition"] == "" && (layout.Source{File: file}).StartsLine(decisive.span.Start):
			source := layout.Source{File: file}
			patch.Splices = append(patch.Splices, source.Insert(source.LineStart(decisive.span.Start), source.Indent(decisive.span.Start)+`<Compile Include="`+spelling+"\" />\n"))
		default:
			patch.Hazards = append(patch.Hazards, fileHazard(projectFile, "this project compiles only one of "+move.From+" and "+move.To))
		}
	}
}
