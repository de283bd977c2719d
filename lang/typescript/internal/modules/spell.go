package modules

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Locate is like Resolve, but finds files that are not source too, such as data and styles.
func (r *Resolver) Locate(from, specifier string) []string {
	if paths := r.Resolve(from, specifier).Paths; paths != nil {
		return paths
	}
	specifier, _, _ = strings.Cut(specifier, "?")
	names := []string{path.Join(path.Dir(from), specifier)}
	if !IsRelative(specifier) {
		names = nil
		for _, c := range r.configsOf(path.Dir(from)) {
			targets, star, _ := bestMatch(c.paths, specifier)
			for _, target := range targets {
				names = append(names, c.locate(cmp.Or(c.baseURL, c.pathsDir), strings.Replace(target, "*", star, 1)))
			}
			if c.baseURL != "" {
				names = append(names, path.Join(c.baseURL, specifier))
			}
		}
	}
	for _, name := range names {
		for _, file := range []string{name, name + ".json", name + ".vue", path.Join(name, "index.json")} {
			if r.snapshot.IsFile(file) {
				return []string{file}
			}
		}
	}
	return nil
}

// entries returns the files that a manifest names without a wildcard.
func (r *Resolver) entries(m *manifest) []string {
	targets := []string{m.Source, m.Types, m.Typings, m.Module, m.Main}
	targets = append(targets, m.Exports.paths("")...)
	for _, subpath := range slices.Sorted(maps.Keys(m.Exports.table)) {
		targets = append(targets, m.Exports.table[subpath].paths("")...)
	}
	return r.sources(m, slices.DeleteFunc(targets, func(target string) bool { return target == "" }))
}

// IsEntryPoint reports whether a file is one by which its package is used from outside.
func (r *Resolver) IsEntryPoint(name string) bool {
	return slices.Contains(r.entries(r.nearestManifest(path.Dir(name))), name)
}

// Nicknames returns the specifiers that lead to a file without spelling its name.
func (r *Resolver) Nicknames(name string) (names []string) {
	m := r.nearestManifest(path.Dir(name))
	if m.Name != "" && (r.IsEntryPoint(name) || slices.Contains(r.entryPoints(m), name)) {
		names = append(names, m.Name)
	}
	keys := slices.Collect(maps.Keys(m.Imports))
	for _, c := range r.configsOf(path.Dir(name)) {
		keys = slices.AppendSeq(keys, maps.Keys(c.paths))
	}
	return append(names, slices.DeleteFunc(keys, func(key string) bool { return !slices.Contains(r.Locate(name, key), name) })...)
}

// SamePackage reports whether two files have the same nearest package.json.
func (r *Resolver) SamePackage(a, b string) bool {
	return r.nearestManifest(path.Dir(a)).dir == r.nearestManifest(path.Dir(b)).dir
}

// RootDir returns the folder that the compiler wants all of a file's project to be in, if any.
func (r *Resolver) RootDir(name string) string {
	if configs := r.configsOf(path.Dir(name)); len(configs) > 0 {
		return configs[0].rootDir
	}
	return ""
}

// A Model is a specifier to imitate, and the file that it named.
type Model struct{ Specifier, Target string }

// Spell returns a specifier by which the file at from names target, in the manner of
// a model. It reports false if there is none, or only a path into another package.
func (r *Resolver) Spell(from, target string, model Model) (string, bool) {
	written, query, hasQuery := strings.Cut(model.Specifier, "?")
	forms := formsOf(target, written, model.Target)
	var candidates []string
	if !IsRelative(written) {
		candidates = r.aliases(from, forms, written, model.Target)
	}
	if IsRelative(written) || r.SamePackage(from, target) {
		for _, form := range forms {
			// Few write "." or "..", so they come only from a model.
			if relative := Relative(path.Dir(from), form); strings.Trim(relative, "./") != "" || strings.Trim(written, "./") == "" {
				candidates = append(candidates, relative)
			}
		}
	}
	for _, candidate := range candidates {
		if slices.Contains(r.Locate(from, candidate), target) && r.isOffered(from, candidate) {
			if hasQuery {
				candidate += "?" + query
			}
			return candidate, true
		}
	}
	return "", false
}

// Relative returns the relative specifier for a path.
func Relative(dir, name string) string {
	relative, err := filepath.Rel(dir, name)
	if relative = filepath.ToSlash(relative); err != nil || IsRelative(relative) {
		return cmp.Or(relative, name)
	}
	return "./" + relative
}

// splitSource splits the name of a source file at its extension, which may be .d.ts.
func splitSource(name string) (stem, extension string) {
	if extension = path.Ext(name); !slices.Contains([]string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}, extension) {
		return name, ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(name, extension), ".d"), extension
}

// formsOf returns the ways to end the path of a target, that of the written specifier first.
func formsOf(target, written, modelTarget string) []string {
	stem, extension := splitSource(target)
	if extension == "" {
		if path.Ext(written) != path.Ext(target) && path.Ext(modelTarget) == path.Ext(target) {
			return []string{strings.TrimSuffix(target, path.Ext(target)), target}
		}
		return []string{target}
	}
	emitted := stem + strings.NewReplacer("tsx", "js", "ts", "js").Replace(extension)
	writtenStem, writtenExtension := splitSource(written)
	switch {
	case strings.Contains(writtenExtension, "ts"):
		return []string{target}
	case writtenExtension == ".jsx" && extension == ".tsx":
		return []string{stem + ".jsx"}
	case writtenExtension != "" || strings.ContainsAny(extension, "mc"):
		return []string{emitted, target}
	case path.Base(stem) == "index" && path.Base(writtenStem) != "index":
		return []string{path.Dir(stem), stem, emitted}
	}
	return []string{stem, emitted}
}

// aliases returns specifiers that are not relative and may name one of the forms. From
// "@/a/b" for src/a/b it learns that "@/" stands for src/.
func (r *Resolver) aliases(from string, forms []string, written, modelTarget string) (candidates []string) {
	prefixes := [][2]string{}
	if modelTarget != "" {
		alias, folder := written, formsOf(modelTarget, written, modelTarget)[0]
		for alias != "" && folder != "" && alias[len(alias)-1] == folder[len(folder)-1] {
			alias, folder = alias[:len(alias)-1], folder[:len(folder)-1]
		}
		prefixes = append(prefixes, [2]string{alias, folder})
	}
	for _, c := range r.configsOf(path.Dir(from)) {
		for _, key := range slices.Sorted(maps.Keys(c.paths)) {
			for _, target := range c.paths[key] {
				folder := c.locate(cmp.Or(c.baseURL, c.pathsDir), target)
				prefixes = append(prefixes, [2]string{strings.TrimSuffix(key, "*"), strings.TrimSuffix(folder, "*")})
			}
		}
	}
	for _, form := range forms {
		for _, prefix := range prefixes {
			if rest, under := strings.CutPrefix(form, prefix[1]); under && prefix[0]+rest != "" {
				candidates = append(candidates, prefix[0]+rest)
			}
		}
	}
	return candidates
}

// isOffered is false for a path into a package whose exports do not list it.
func (r *Resolver) isOffered(from, specifier string) bool {
	if IsRelative(specifier) || r.mapped(path.Dir(from), specifier) != nil {
		return true
	}
	name, subpath := splitPackage(specifier)
	return !slices.ContainsFunc(r.ownPackages(path.Dir(from), name), func(m *manifest) bool {
		return (m.Exports.path != "" || m.Exports.table != nil) && m.Exports.subpath(subpath) == nil
	})
}
