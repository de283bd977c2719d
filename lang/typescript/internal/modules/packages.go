package modules

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// A manifest is a package.json.
type manifest struct {
	dir string

	Name, Type                           string
	Source, Types, Typings, Module, Main string
	Exports                              exportMap
	Imports                              map[string]exportMap

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string
}

// An exportMap is a path, a list of fallbacks, or a table of subpaths or conditions.
type exportMap struct {
	path      string
	fallbacks []exportMap
	table     map[string]exportMap
}

func (e *exportMap) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, &e.path)
	case '[':
		return json.Unmarshal(data, &e.fallbacks)
	case '{':
		return json.Unmarshal(data, &e.table)
	}
	return nil
}

// paths returns the targets under every condition.
func (e exportMap) paths(star string) (paths []string) {
	if e.path != "" {
		return []string{strings.ReplaceAll(e.path, "*", star)}
	}
	for _, fallback := range e.fallbacks {
		paths = append(paths, fallback.paths(star)...)
	}
	for _, condition := range slices.Sorted(maps.Keys(e.table)) {
		if targets := e.table[condition].paths(star); condition == "types" {
			paths = append(targets, paths...)
		} else if !strings.HasPrefix(condition, "types@") && !strings.HasPrefix(condition, ".") {
			paths = append(paths, targets...)
		}
	}
	return paths
}

func (e exportMap) subpath(subpath string) []string {
	if target, star, ok := bestMatch(e.table, subpath); ok {
		return target.paths(star)
	}
	if subpath == "." {
		return e.paths("")
	}
	return nil
}

func (m *manifest) dependency(name string) (version string, ok bool) {
	for _, list := range []map[string]string{m.Dependencies, m.DevDependencies, m.PeerDependencies, m.OptionalDependencies} {
		if version, ok = list[name]; ok {
			break
		}
	}
	return version, ok
}

func (r *Resolver) manifest(dir string) *manifest {
	return r.manifests.get(dir, func() *manifest {
		m := &manifest{dir: dir}
		if !r.readJSON(path.Join(dir, "package.json"), m) {
			return nil
		}
		return m
	})
}

func (r *Resolver) nearestManifest(dir string) *manifest {
	for _, above := range upwards(dir) {
		if m := r.manifest(above); m != nil {
			return m
		}
	}
	return &manifest{dir: "."}
}

// IsESM reports whether a file's package makes modules of all its scripts.
func (r *Resolver) IsESM(name string) bool { return r.nearestManifest(path.Dir(name)).Type == "module" }

func (r *Resolver) findWorkspace() map[string][]*manifest {
	byName := map[string][]*manifest{}
	for _, name := range r.snapshot.Files(func(p string) bool { return path.Base(p) == "package.json" && !isInstalled(p) }) {
		if m := r.manifest(path.Dir(name)); m != nil && m.Name != "" {
			byName[m.Name] = append(byName[m.Name], m)
		}
	}
	return byName
}

func splitPackage(specifier string) (name, subpath string) {
	parts := strings.Split(specifier, "/")
	count := 1
	if strings.HasPrefix(specifier, "@") && len(parts) > 1 {
		count = 2
	}
	return strings.Join(parts[:count], "/"), strings.Join(append([]string{"."}, parts[count:]...), "/")
}

// installed finds a package in node_modules. A link leads to the package itself.
func (r *Resolver) installed(dir, name string) *manifest {
	dirs := upwards(dir)
	if !path.IsAbs(dir) {
		dirs = append(dirs, upwards(path.Dir(r.snapshot.Root()))...)
	}
	for _, above := range dirs {
		folder := path.Join(above, "node_modules", name)
		if !r.snapshot.IsDir(folder) {
			continue
		}
		if file, err := r.snapshot.Read(path.Join(folder, "package.json")); err == nil {
			return r.manifest(path.Dir(file.Path()))
		}
		return &manifest{dir: folder}
	}
	return nil
}

func (r *Resolver) inPackage(dir, specifier string) Target {
	name, subpath := splitPackage(specifier)
	if isBuiltIn(name) {
		return Target{External: true}
	}
	m := r.installed(dir, name)
	if m != nil && (isInstalled(m.dir) || path.IsAbs(m.dir)) {
		return Target{Paths: r.declarationsOf(dir, m, name, subpath), External: true}
	}
	if m != nil {
		return Target{Paths: r.inManifest(m, subpath)}
	}
	if own := r.ownPackages(dir, name); len(own) > 0 {
		if len(own) > 1 {
			return Target{}
		}
		return Target{Paths: r.inManifest(own[0], subpath)}
	}
	if paths := r.declarationsOf(dir, nil, name, subpath); paths != nil {
		return Target{Paths: paths, External: true}
	}
	return Target{External: !r.mayBeAlias(dir, name)}
}

// ownPackages returns the repository's packages that a name may mean in a folder.
func (r *Resolver) ownPackages(dir, name string) []*manifest {
	if isInstalled(dir) || path.IsAbs(dir) {
		return nil
	}
	nearest := r.nearestManifest(dir)
	version, _ := nearest.dependency(name)
	if kind, folder, _ := strings.Cut(version, ":"); kind == "file" || kind == "link" {
		if m := r.manifest(path.Join(nearest.dir, folder)); m != nil {
			return []*manifest{m}
		}
	}
	if nearest.Name == name {
		return []*manifest{nearest}
	}
	return r.workspace()[name]
}

// declarationsOf returns the declaration file of an installed package, or of its @types.
func (r *Resolver) declarationsOf(dir string, m *manifest, name, subpath string) []string {
	typesName := "@types/" + strings.Replace(strings.TrimPrefix(name, "@"), "/", "__", 1)
	for _, candidate := range []*manifest{m, r.installed(dir, typesName)} {
		if candidate == nil {
			continue
		}
		for _, file := range r.inManifest(candidate, subpath) {
			if strings.HasSuffix(file, "ts") {
				return []string{file}
			}
		}
	}
	return nil
}

// mayBeAlias reports whether a bundler's own configuration could lead a bare name into the repository.
func (r *Resolver) mayBeAlias(dir, name string) bool {
	if strings.Contains(name, ":") {
		return false
	}
	if name == "" || strings.HasPrefix(name, "@/") || name == "@" || strings.ContainsAny(name[:1], "~$") {
		return true
	}
	for _, above := range upwards(dir) {
		if m := r.manifest(above); m != nil {
			if version, ok := m.dependency(name); ok {
				return strings.HasPrefix(version, "workspace:")
			}
		}
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(name, "@"), "/")
	base := r.nearestManifest(dir).dir
	return slices.ContainsFunc([]string{base, path.Join(base, "src")}, func(folder string) bool {
		return r.snapshot.IsDir(path.Join(folder, first)) || r.file(path.Join(folder, first)) != nil
	})
}

func (r *Resolver) subpathImport(dir, specifier string) Target {
	m := r.nearestManifest(dir)
	entry, star, _ := bestMatch(m.Imports, specifier)
	targets := entry.paths(star)
	if len(targets) > 0 && !slices.ContainsFunc(targets, IsRelative) {
		return r.inPackage(dir, targets[0])
	}
	return Target{Paths: r.sources(m, targets)}
}

func (r *Resolver) inManifest(m *manifest, subpath string) []string {
	if paths := r.sources(m, m.Exports.subpath(subpath)); paths != nil {
		return paths
	}
	if subpath == "." {
		return r.entryPoints(m)
	}
	return r.sources(m, []string{subpath, path.Join("src", subpath)})
}

func (r *Resolver) entryPoints(m *manifest) []string {
	named := slices.DeleteFunc([]string{m.Source, m.Types, m.Typings, m.Module, m.Main}, func(entry string) bool {
		return path.Clean(entry) == "." || strings.HasPrefix(entry, "..")
	})
	paths := r.sources(m, named)
	if paths == nil {
		paths = r.file(path.Join(m.dir, "index"))
	}
	if !r.anyListed(paths) && !isInstalled(m.dir) {
		if source := r.file(path.Join(m.dir, "src/index")); r.anyListed(source) {
			return source
		}
	}
	return paths
}

// sources returns the files for a package's targets: the repository's own, if any are.
func (r *Resolver) sources(m *manifest, targets []string) (paths []string) {
	for _, target := range targets {
		for _, name := range r.preferSource(m, path.Join(m.dir, target)) {
			if !slices.Contains(paths, name) {
				paths = append(paths, name)
			}
		}
	}
	if r.anyListed(paths) {
		return slices.DeleteFunc(paths, func(name string) bool { return !r.snapshot.Listed(name) })
	}
	return paths
}

// preferSource resolves a path, but goes back from build output, which may not
// exist yet, to the source that it is made from.
func (r *Resolver) preferSource(m *manifest, name string) []string {
	built := r.file(name)
	if built == nil && name != m.dir {
		built = r.folder(name)
	} else if built == nil {
		built = r.file(path.Join(name, "index"))
	}
	if r.anyListed(built) || isInstalled(name) {
		return built
	}
	for _, pair := range [][2]string{{".d.ts", ".js"}, {".d.mts", ".mjs"}, {".d.cts", ".cjs"}} {
		if stem, ok := strings.CutSuffix(name, pair[0]); ok {
			name = stem + pair[1]
		}
	}
	for _, candidate := range r.sourceCandidates(m, name) {
		stem := strings.TrimSuffix(candidate, path.Ext(candidate))
		for _, paths := range [][]string{r.file(candidate), r.file(stem), r.file(path.Join(candidate, "index"))} {
			if r.anyListed(paths) {
				return paths
			}
		}
	}
	return built
}

func (r *Resolver) sourceCandidates(m *manifest, name string) (candidates []string) {
	for _, c := range r.configsOf(path.Dir(name)) {
		if rest, ok := strings.CutPrefix(name+"/", c.outDir+"/"); ok && c.outDir != "" {
			if c.rootDir != "" {
				candidates = append(candidates, path.Join(c.rootDir, rest))
			}
			candidates = append(candidates, path.Join(c.dir, "src", rest), path.Join(c.dir, rest))
		}
	}
	rest := strings.TrimPrefix(name, m.dir+"/")
	for {
		folder, below, _ := strings.Cut(rest, "/")
		if !slices.Contains([]string{"dist", "build", "lib", "out", "esm", "cjs", "es", "types"}, folder) {
			return candidates
		}
		rest = below
		candidates = append(candidates, path.Join(m.dir, "src", rest))
	}
}

func isBuiltIn(name string) bool {
	const names = " assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns" +
		" domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline" +
		" repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib "
	return strings.HasPrefix(name, "node:") || strings.Contains(names, " "+name+" ")
}
