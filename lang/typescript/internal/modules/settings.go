package modules

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tenon-refactor/tenon/provider"
)

// A Setting is a string of a package.json or a tsconfig.json that holds a path.
type Setting struct {
	// Location has no quotes.
	provider.Location
	Text string
	// Base is the folder that it starts from.
	Base string
	// Sources are the files that it leads to, perhaps through build output.
	Sources []string
}

func isSettingsFile(name string) bool {
	base := path.Base(name)
	return !isInstalled(name) && path.Ext(base) == ".json" && (base == "package.json" || strings.HasPrefix(base, "tsconfig") || strings.HasPrefix(base, "jsconfig"))
}

// Settings returns the paths in all of the repository's configuration.
func (r *Resolver) Settings() (settings []Setting) {
	for _, name := range r.snapshot.Files(isSettingsFile) {
		file, err := r.snapshot.Read(name)
		if err != nil {
			continue
		}
		// Spaces take the place of a byte-order mark, so that offsets hold.
		document, err := hujson.Parse(append(bytes.Replace(file.Bytes(), []byte("\uFEFF"), []byte("   "), 1), '\n'))
		if err != nil {
			continue
		}
		pointers := []string{"/files", "/include", "/exclude", "/extends", "/references", "/compilerOptions/paths", "/compilerOptions/baseUrl", "/compilerOptions/rootDir", "/compilerOptions/rootDirs", "/compilerOptions/typeRoots"}
		if path.Base(name) == "package.json" {
			pointers = []string{"/main", "/module", "/types", "/typings", "/source", "/browser", "/bin", "/exports", "/imports", "/files", "/workspaces"}
		}
		for _, pointer := range pointers {
			settings = append(settings, r.settingsIn(name, pointer, document.Find(pointer))...)
		}
	}
	return settings
}

func (r *Resolver) settingsIn(name, pointer string, value *hujson.Value) (settings []Setting) {
	if value == nil {
		return nil
	}
	switch v := value.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			settings = append(settings, r.settingsIn(name, pointer, &v.Members[i].Value)...)
		}
	case *hujson.Array:
		for i := range v.Elements {
			settings = append(settings, r.settingsIn(name, pointer, &v.Elements[i])...)
		}
	case hujson.Literal:
		s := Setting{Text: v.String(), Base: path.Dir(name)}
		if v.Kind() != '"' || s.Text == "" || strings.ContainsAny(s.Text[:1], "$!/") || slices.Contains([]string{"/extends", "/imports"}, pointer) && !IsRelative(s.Text) {
			return nil
		}
		if c := r.config(name); c != nil && pointer == "/compilerOptions/paths" {
			s.Base = cmp.Or(c.baseURL, s.Base)
		}
		s.Location = provider.Location{Path: name, Span: provider.Span{Start: value.StartOffset + 1, End: value.EndOffset - 1}}
		if target := path.Join(s.Base, s.Text); path.Base(name) == "package.json" && pointer != "/files" && pointer != "/workspaces" || pointer == "/compilerOptions/paths" {
			s.Sources = r.preferSource(r.nearestManifest(path.Dir(target)), target)
		}
		return []Setting{s}
	}
	return settings
}
