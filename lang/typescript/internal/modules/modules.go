// Package modules finds the files that an import specifier names, by the rules
// of Node.js and TypeScript: relative paths, tsconfig paths, workspace packages
// and installed ones. It reads configuration, and never source.
package modules

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// A Resolver answers for one snapshot. It is safe for concurrent use.
type Resolver struct {
	snapshot  *provider.Snapshot
	targets   cache[request, Target]
	configs   cache[string, *config]
	governing cache[string, []*config]
	manifests cache[string, *manifest]
	workspace func() map[string][]*manifest
}

type request struct{ dir, specifier string }

// A Target is what a specifier names. The zero value means that nothing is known.
type Target struct {
	// Paths has several files where they stand in for one another: a script and
	// its declaration file, or the conditions of a package's exports.
	Paths []string
	// External is set where no file was found, but the module is surely not
	// source of the repository.
	External bool
}

// New returns the resolver of a snapshot.
func New(snapshot *provider.Snapshot) *Resolver {
	r := &Resolver{snapshot: snapshot}
	r.workspace = sync.OnceValue(r.findWorkspace)
	return r
}

// Resolve returns what a specifier names in the file at from.
func (r *Resolver) Resolve(from, specifier string) Target {
	dir := path.Dir(from)
	return r.targets.get(request{dir, specifier}, func() Target { return r.resolve(dir, specifier) })
}

// IsRelative reports whether a specifier starts from the folder of its file.
func IsRelative(specifier string) bool {
	return specifier == "." || specifier == ".." || strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../")
}

func (r *Resolver) resolve(dir, specifier string) Target {
	specifier, _, _ = strings.Cut(specifier, "?")
	if IsRelative(specifier) {
		paths := r.relative(dir, specifier)
		return Target{Paths: paths, External: paths == nil && isAsset(specifier)}
	}
	if paths := r.mapped(dir, specifier); paths != nil {
		return Target{Paths: paths}
	}
	if isAsset(specifier) {
		return Target{External: true}
	}
	if strings.HasPrefix(specifier, "#") {
		return r.subpathImport(dir, specifier)
	}
	return r.inPackage(dir, specifier)
}

func (r *Resolver) relative(dir, specifier string) []string {
	name := path.Join(dir, specifier)
	if base := path.Base(specifier); base == "." || base == ".." || strings.HasSuffix(specifier, "/") {
		return r.folder(name)
	}
	if paths := r.fileOrFolder(name); r.anyListed(paths) {
		return paths
	}
	if paths := r.inOtherRoot(dir, name); paths != nil {
		return paths
	}
	return r.preferSource(r.nearestManifest(path.Dir(name)), name)
}

func isInstalled(name string) bool { return strings.Contains("/"+name+"/", "/node_modules/") }

func (r *Resolver) anyListed(paths []string) bool {
	return slices.ContainsFunc(paths, r.snapshot.Listed)
}

func (r *Resolver) fileOrFolder(name string) []string {
	if paths := r.file(name); paths != nil {
		return paths
	}
	return r.folder(name)
}

// file tries the extensions that may stand for the one that is written:
// "./a.js" names a.ts where there is one.
func (r *Resolver) file(name string) []string {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	switch extension {
	case ".js", ".jsx":
		return r.firstOf(stem, ".d.ts", ".ts", ".tsx", extension, ".jsx")
	case ".mjs":
		return r.firstOf(stem, ".d.mts", ".mts", ".mjs")
	case ".cjs":
		return r.firstOf(stem, ".d.cts", ".cts", ".cjs")
	case ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		if r.snapshot.IsFile(name) {
			return append([]string{name}, r.Twins(name)...)
		}
	}
	return r.firstOf(name, ".d.ts", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts")
}

// firstOf returns the first source that exists, with a script's declaration file.
func (r *Resolver) firstOf(stem, declaration string, sources ...string) (paths []string) {
	for _, extension := range sources {
		if r.snapshot.IsFile(stem + extension) {
			if paths = []string{stem + extension}; strings.Contains(extension, "ts") {
				return paths
			}
			break
		}
	}
	if !r.snapshot.IsFile(stem + declaration) {
		return paths
	}
	if !r.snapshot.Listed(stem+declaration) && !r.anyListed(paths) {
		paths = nil // a dependency's declarations say all that its script would
	}
	return append([]string{stem + declaration}, paths...)
}

// Twins returns the declaration file of a script, or the script of a declaration file.
func (r *Resolver) Twins(name string) (twins []string) {
	for _, pair := range [][2]string{{".d.ts", ".js"}, {".d.ts", ".jsx"}, {".d.mts", ".mjs"}, {".d.cts", ".cjs"}} {
		for side, extension := range pair {
			if stem, ok := strings.CutSuffix(name, extension); ok && r.snapshot.Listed(stem+pair[1-side]) {
				twins = append(twins, stem+pair[1-side])
			}
		}
	}
	return twins
}

func (r *Resolver) folder(dir string) []string {
	if !r.snapshot.IsDir(dir) {
		return nil
	}
	if m := r.manifest(dir); m != nil {
		return r.entryPoints(m)
	}
	return r.file(path.Join(dir, "index"))
}

func isAsset(specifier string) bool {
	switch path.Ext(specifier) {
	case ".json", ".css", ".scss", ".sass", ".less", ".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".wasm", ".node",
		".vue", ".svelte", ".astro", ".mdx", ".md", ".html", ".txt", ".yaml", ".yml", ".graphql":
		return true
	}
	return false
}

// upwards returns dir and the folders above it, as far as the root of its path.
func upwards(dir string) []string {
	dirs := []string{dir}
	for dir != "." && dir != "/" && path.Base(dir) != ".." {
		dir = path.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// matchStar returns what the * of a pattern stands for in text.
func matchStar(pattern, text string) (star string, ok bool) {
	prefix, suffix, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return "", pattern == text
	}
	if star, ok = strings.CutPrefix(text, prefix); !ok {
		return "", false
	}
	return strings.CutSuffix(star, suffix)
}

// bestMatch picks the exact key, or else the pattern with the longest prefix.
func bestMatch[V any](patterns map[string]V, text string) (value V, star string, found bool) {
	if exact, ok := patterns[text]; ok {
		return exact, "", true
	}
	best := ""
	for pattern, candidate := range patterns {
		matched, ok := matchStar(pattern, text)
		longer := strings.Index(pattern, "*") - strings.Index(best, "*")
		if ok && (longer > 0 || longer == 0 && pattern > best) {
			value, star, found, best = candidate, matched, true, pattern
		}
	}
	return value, star, found
}

type cache[K comparable, V any] struct{ values sync.Map }

func (c *cache[K, V]) get(key K, compute func() V) V {
	stored, ok := c.values.Load(key)
	if !ok {
		stored, _ = c.values.LoadOrStore(key, compute())
	}
	value, _ := stored.(V)
	return value
}
