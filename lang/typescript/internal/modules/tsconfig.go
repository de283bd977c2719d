package modules

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxExtends bounds a chain of configurations, which may be a cycle.
const maxExtends = 16

// A config is a tsconfig.json with what it extends. Its folders are from the root.
type config struct {
	dir                      string
	baseURL, outDir, rootDir string
	paths                    map[string][]string
	pathsDir                 string
	rootDirs, references     []string
	jsxFactories             []string
	jsx, module              string
	keepsImports             bool
}

type configFile struct {
	Extends         stringList
	References      []struct{ Path string }
	CompilerOptions struct {
		BaseURL, OutDir, RootDir       string
		JSXFactory, JSXFragmentFactory string
		Paths                          map[string][]string
		RootDirs                       []string
		JSX, Module                    string

		VerbatimModuleSyntax, PreserveValueImports bool
	}
}

// stringList is a JSON list of strings, or one alone.
type stringList []string

func (s *stringList) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(s))
}

// readJSON decodes a file that may have comments, and passes over fields of the wrong type.
func (r *Resolver) readJSON(name string, into any) bool {
	if !r.snapshot.IsFile(name) {
		return false
	}
	file, err := r.snapshot.Read(name)
	if err != nil {
		return false
	}
	data, err := hujson.Standardize(slices.Concat(bytes.TrimPrefix(file.Bytes(), []byte("\uFEFF")), []byte("\n")))
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	var wrongType *json.UnmarshalTypeError
	return err == nil || errors.As(err, &wrongType)
}

func (r *Resolver) config(name string) *config {
	return r.configs.get(name, func() *config {
		c := &config{dir: path.Dir(name)}
		if !r.apply(c, name, 0) {
			return nil
		}
		return c
	})
}

// apply lays the file at name, after those that it extends, over c.
func (r *Resolver) apply(c *config, name string, depth int) bool {
	var file configFile
	if depth > maxExtends || !r.readJSON(name, &file) {
		return false
	}
	dir := path.Dir(name)
	for _, base := range file.Extends {
		r.apply(c, r.extended(dir, base), depth+1)
	}
	locate := func(folder string) string {
		if folder == "" {
			return ""
		}
		return c.locate(dir, folder)
	}
	options := file.CompilerOptions
	c.baseURL = cmp.Or(locate(options.BaseURL), c.baseURL)
	c.outDir = cmp.Or(locate(options.OutDir), c.outDir)
	c.rootDir = cmp.Or(locate(options.RootDir), c.rootDir)
	c.jsxFactories = append(c.jsxFactories, options.JSXFactory, options.JSXFragmentFactory)
	c.jsx, c.module = cmp.Or(options.JSX, c.jsx), cmp.Or(options.Module, c.module)
	c.keepsImports = c.keepsImports || options.VerbatimModuleSyntax || options.PreserveValueImports
	if options.Paths != nil {
		c.paths, c.pathsDir = options.Paths, dir
	}
	for _, folder := range options.RootDirs {
		c.rootDirs = append(c.rootDirs, locate(folder))
	}
	for _, reference := range file.References {
		c.references = append(c.references, locate(reference.Path))
	}
	return true
}

func (c *config) locate(dir, name string) string {
	if rest, ok := strings.CutPrefix(name, "${configDir}"); ok {
		return path.Join(c.dir, rest)
	}
	return path.Join(dir, name)
}

func (r *Resolver) extended(dir, specifier string) string {
	bases := []string{path.Join(dir, specifier)}
	if !IsRelative(specifier) {
		name, subpath := splitPackage(specifier)
		bases = nil
		for _, m := range append(slices.Clip(r.workspace()[name]), r.installed(dir, name)) {
			if m != nil {
				bases = append(bases, path.Join(m.dir, subpath))
			}
		}
	}
	for _, base := range bases {
		for _, name := range []string{base, base + ".json", path.Join(base, "tsconfig.json")} {
			if r.snapshot.IsFile(name) {
				return name
			}
		}
	}
	return ""
}

// configsOf returns the configurations that may govern a folder, nearest first.
func (r *Resolver) configsOf(dir string) []*config {
	return r.governing.get(dir, func() (configs []*config) {
		if isInstalled(dir) || path.IsAbs(dir) {
			return nil
		}
		add := func(name string) {
			if c := r.config(name); c != nil && !slices.Contains(configs, c) {
				configs = append(configs, c)
			}
		}
		add(path.Join(dir, "tsconfig.json"))
		add(path.Join(dir, "jsconfig.json"))
		for _, c := range slices.Clip(configs) {
			for _, reference := range c.references {
				if path.Dir(reference) == dir && path.Ext(reference) == ".json" {
					add(reference)
				}
			}
		}
		for _, variant := range []string{"base", "app", "build", "lib"} {
			add(path.Join(dir, "tsconfig."+variant+".json"))
		}
		if above := upwards(dir); len(above) > 1 {
			configs = append(configs, r.configsOf(above[1])...)
		}
		return configs
	})
}

// Project returns the folder of the configuration that is nearest to a file.
func (r *Resolver) Project(name string) string {
	if configs := r.configsOf(path.Dir(name)); len(configs) > 0 {
		return configs[0].dir
	}
	return "."
}

// JSXFactories returns the expressions that a file's JSX is configured to call.
func (r *Resolver) JSXFactories(name string) (factories []string) {
	for _, c := range r.configsOf(path.Dir(name)) {
		factories = append(factories, c.jsxFactories...)
	}
	return slices.DeleteFunc(factories, func(factory string) bool { return factory == "" })
}

// ImportsJSXRuntime reports whether a file's JSX needs no factory in scope.
func (r *Resolver) ImportsJSXRuntime(name string) bool {
	for _, c := range r.configsOf(path.Dir(name)) {
		if c.jsx != "" {
			return strings.HasPrefix(c.jsx, "react-jsx")
		}
	}
	return false
}

// KeepsImports reports whether the compiler leaves a file's imports as they are written.
func (r *Resolver) KeepsImports(name string) bool {
	return slices.ContainsFunc(r.configsOf(path.Dir(name)), func(c *config) bool { return c.keepsImports })
}

// NeedsExtensions reports whether a file is an ES module that Node.js resolves by its own rules.
func (r *Resolver) NeedsExtensions(name string) bool {
	extension := path.Ext(name)
	if extension == ".cjs" || extension == ".cts" || !r.IsESM(name) && extension != ".mjs" && extension != ".mts" {
		return false
	}
	configs := r.configsOf(path.Dir(name))
	return len(configs) == 0 || !strings.Contains(extension, "ts") || strings.HasPrefix(strings.ToLower(configs[0].module), "node")
}

// mapped applies paths and baseUrl.
func (r *Resolver) mapped(dir, specifier string) []string {
	for _, c := range r.configsOf(dir) {
		targets, star, _ := bestMatch(c.paths, specifier)
		for _, target := range targets {
			name := c.locate(cmp.Or(c.baseURL, c.pathsDir), strings.Replace(target, "*", star, 1))
			if paths := r.preferSource(r.nearestManifest(path.Dir(name)), name); paths != nil {
				return paths
			}
		}
		if c.baseURL != "" {
			if paths := r.fileOrFolder(path.Join(c.baseURL, specifier)); paths != nil {
				return paths
			}
		}
	}
	return nil
}

// inOtherRoot applies rootDirs, which lays several folders over one another.
func (r *Resolver) inOtherRoot(dir, name string) []string {
	for _, c := range r.configsOf(dir) {
		for _, from := range c.rootDirs {
			rest, inside := strings.CutPrefix(name, from+"/")
			for i := 0; inside && i < len(c.rootDirs); i++ {
				if paths := r.fileOrFolder(path.Join(c.rootDirs[i], rest)); paths != nil {
					return paths
				}
			}
		}
	}
	return nil
}
