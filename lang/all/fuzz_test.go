package all

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/tenon-refactor/tenon/provider"
)

func FuzzTypeScript(f *testing.F) { fuzzProvider(f, "typescript", "main.ts", "main.tsx", "main.js") }
func FuzzComponent(f *testing.F)  { fuzzProvider(f, "typescript", "App.vue", "App.svelte") }
func FuzzPython(f *testing.F)     { fuzzProvider(f, "python", "main.py") }
func FuzzJava(f *testing.F)       { fuzzProvider(f, "java", "Main.java") }
func FuzzCSharp(f *testing.F)     { fuzzProvider(f, "csharp", "Main.cs") }
func FuzzKotlin(f *testing.F)     { fuzzProvider(f, "kotlin", "Main.kt") }
func FuzzRust(f *testing.F)       { fuzzProvider(f, "rust", "src/main.rs") }
func FuzzCpp(f *testing.F)        { fuzzProvider(f, "cpp", "main.cpp", "main.c") }
func FuzzGo(f *testing.F)         { fuzzProvider(f, "golang", "main.go") }

// fuzzProvider checks that any text gets answers that lie in the file, and that
// account for every occurrence of its names. The provider's cases are the seeds.
func fuzzProvider(f *testing.F, folder string, paths ...string) {
	addSeeds(f, os.DirFS(filepath.Join("..", folder, "testdata")), paths)
	providers := provider.Registered()
	p := providers[slices.IndexFunc(providers, func(p provider.Provider) bool { return p.Owns(paths[0]) })]
	empty := provider.NewStore(f.TempDir())
	f.Fuzz(func(t *testing.T, source []byte, which uint8) {
		file := provider.NewFile(paths[int(which)%len(paths)], source[:min(len(source), 4096)])
		snapshot, err := empty.Unlisted().Overlay(provider.Change{Writes: []*provider.File{
			file,
			provider.NewFile("Cargo.toml", []byte("[package]\nname = \"app\"\nedition = \"2021\"\n")),
			provider.NewFile("go.mod", []byte("module example.test/app\n")),
		}})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := snapshot.Read(file.Path()); err != nil {
			t.Skip(err) // no provider is given such a file
		}
		analysis := p.Analyze(snapshot)
		symbols, err := analysis.Symbols(t.Context(), provider.Query{Path: file.Path()})
		if err != nil {
			t.Fatal(err)
		}
		for _, symbol := range symbols[:min(len(symbols), 20)] {
			checkSymbol(t, analysis, file, symbol)
		}
	})
}

func checkSymbol(t *testing.T, analysis provider.Analysis, file *provider.File, symbol provider.Symbol) {
	query := provider.Query{Path: file.Path(), Name: symbol.Name, About: []provider.SymbolID{symbol.ID}}
	references, err := analysis.References(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range references {
		if r.Start < 0 || r.Start > r.End || r.End > len(file.Bytes()) {
			t.Fatalf("%+v lies outside the file", r)
		}
	}
	for _, hit := range file.Find(symbol.Name) {
		if !slices.ContainsFunc(references, func(r provider.Reference) bool { return r.Contains(hit) }) {
			t.Fatalf("nothing accounts for %s at byte %d", symbol.Name, hit.Start)
		}
	}
	if _, err := analysis.Problems(t.Context(), query); err != nil {
		t.Fatal(err)
	}
	if _, err := analysis.Family(t.Context(), query.About); err != nil {
		t.Fatal(err)
	}
}

func addSeeds(f *testing.F, cases fs.FS, paths []string) {
	unmark := strings.NewReplacer("«^", "", "«", "", "»", "", "‹", "", "›", "")
	err := fs.WalkDir(cases, ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) != ".txtar" {
			return err
		}
		data, err := fs.ReadFile(cases, name)
		for _, file := range txtar.Parse(data).Files {
			which := slices.IndexFunc(paths, func(p string) bool { return path.Ext(p) == path.Ext(file.Name) })
			if which >= 0 && strings.Contains(string(file.Data), "«^") {
				f.Add([]byte(unmark.Replace(string(file.Data))), uint8(which))
			}
		}
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
}
