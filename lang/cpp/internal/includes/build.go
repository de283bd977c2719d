package includes

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"
)

// A searchDir is an include directory, and the file that it is for, if the build says.
type searchDir struct{ dir, file string }

// search looks for a header in the include directories. A file's own are tried in order.
func (g *Graph) search(from, spelling string, namesakes []string) (found []string) {
	for _, d := range g.dirs() {
		name := path.Join(d.dir, spelling)
		switch {
		case !slices.Contains(namesakes, name):
		case d.file == from:
			return []string{name}
		case !slices.Contains(found, name):
			found = append(found, name)
		}
	}
	return nearest(from, found)
}

// IsSearched reports whether the build names a folder as an include directory.
func (g *Graph) IsSearched(dir string) bool {
	return slices.ContainsFunc(g.dirs(), func(d searchDir) bool { return d.dir == dir })
}

// IsBuildFile reports whether a path is one that describes a build.
func IsBuildFile(name string) bool { return buildFile.MatchString(name) }

var (
	buildFile = regexp.MustCompile(`(?i)(^|/)(CMakeLists\.txt|(GNU)?makefile[^/]*|meson\.build|BUILD|SConstruct|SConscript|configure(\.ac)?|Kbuild|` +
		`compile_commands\.json|compile_flags\.txt|premake\d\.lua|xmake\.lua|build\.(rs|zig|sh)|setup\.py)$|\.(cmake|mk|mak|am|bazel|bzl|gni?|gypi?|pr[oi]|vcx?proj|filters|ninja)$`)
	cmakeDirs = regexp.MustCompile(`(?i)include_directories\s*\(([^)]*)\)`)
	cmakeHere = strings.NewReplacer("${CMAKE_CURRENT_SOURCE_DIR}", ".", "${CMAKE_CURRENT_LIST_DIR}", ".", "${PROJECT_SOURCE_DIR}", "",
		"${CMAKE_SOURCE_DIR}", "", "$<BUILD_INTERFACE:", "", ">", "", `"`, "")
	includeFlag = regexp.MustCompile(`(?:^|[\s=])-I\s*([\w./-]+)`)
)

func (g *Graph) searchDirs() (dirs []searchDir) {
	for _, name := range []string{"compile_commands.json", "build/compile_commands.json"} {
		if file, err := g.snapshot.Read(name); err == nil {
			dirs = append(dirs, g.commandDirs(path.Dir(name), file.Bytes())...)
		}
	}
	for _, name := range g.snapshot.Files(IsBuildFile) {
		file, err := g.snapshot.Read(name)
		if err != nil || path.Ext(name) == ".json" {
			continue
		}
		for _, flag := range includeFlag.FindAllSubmatch(file.Bytes(), -1) {
			dirs = append(dirs, searchDir{dir: path.Join(path.Dir(name), string(flag[1]))})
		}
		for _, call := range cmakeDirs.FindAllSubmatch(file.Bytes(), -1) {
			for word := range strings.FieldsSeq(string(call[1])) {
				dir := cmakeHere.Replace(word)
				if dir != "" && dir[0] != '/' {
					dir = path.Join(path.Dir(name), dir)
				}
				dirs = append(dirs, searchDir{dir: path.Join(".", dir)})
			}
		}
	}
	return dirs
}

// commandDirs reads a compilation database. One that is not valid gives nothing.
func (g *Graph) commandDirs(home string, database []byte) (dirs []searchDir) {
	var commands []struct {
		Directory, File, Command string
		Arguments                []string
	}
	if json.Unmarshal([]byte(strings.TrimPrefix(string(database), "\uFEFF")), &commands) != nil {
		return nil
	}
	for _, c := range commands {
		locate := func(name string) string {
			for _, base := range []string{c.Directory, path.Join(g.snapshot.Root(), home)} {
				if !path.IsAbs(name) {
					name = path.Join(base, name)
				}
			}
			return path.Clean(strings.TrimPrefix(name+"/", g.snapshot.Root()+"/"))
		}
		words, _ := shlex.Split(c.Command)
		words = append(words, c.Arguments...)
		for i, word := range words {
			for _, flag := range []string{"-I", "-iquote", "-isystem"} {
				dir, isFlag := strings.CutPrefix(word, flag)
				if isFlag && dir == "" && i+1 < len(words) {
					dir = words[i+1]
				}
				if isFlag {
					dirs = append(dirs, searchDir{locate(dir), locate(c.File)})
				}
			}
		}
	}
	return dirs
}
