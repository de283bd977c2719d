package modules

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// pyproject is the part of pyproject.toml that says where packages are. A table
// whose shape varies is decoded on its own, so that it cannot spoil the others.
type pyproject struct {
	Tool struct {
		Setuptools struct {
			PackageDir map[string]string `toml:"package-dir"`
		}
		Poetry  struct{ Packages []struct{ From string } }
		Pyright pyrightConfig
	}
}

type pyrightConfig struct{ ExtraPaths []string }

// listOptions are the keys, in TOML and INI files alike, whose values are folders on the path.
var listOptions = []string{"where", "pythonpath", "mypy_path", "python-source", "package_dir"}

// configuredRoots returns the folders that the project's configuration puts on the path.
func (f *Finder) configuredRoots() (roots []string) {
	var project pyproject
	if toml.Unmarshal(f.text("pyproject.toml"), &project) == nil {
		roots = slices.Sorted(maps.Values(project.Tool.Setuptools.PackageDir))
		for _, entry := range project.Tool.Poetry.Packages {
			roots = append(roots, entry.From)
		}
		roots = append(roots, project.Tool.Pyright.ExtraPaths...)
	}
	var pyright pyrightConfig
	if text, err := hujson.Standardize(append(f.text("pyrightconfig.json"), '\n')); err == nil && json.Unmarshal(text, &pyright) == nil {
		roots = append(roots, pyright.ExtraPaths...)
	}
	for _, name := range []string{"pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini", "mypy.ini"} {
		roots = append(roots, optionValues(string(f.text(name)))...)
	}
	return slices.DeleteFunc(roots, func(root string) bool { return root == "" || !f.snapshot.IsDir(root) })
}

// optionValues returns the words that listOptions are set to, on their own line
// and the indented lines after it.
func optionValues(text string) (values []string) {
	inOption := false
	for line := range strings.Lines(text) {
		if line[0] != ' ' && line[0] != '\t' {
			var key string
			key, line, _ = strings.Cut(line, "=")
			inOption = slices.Contains(listOptions, strings.TrimSpace(key))
		}
		if inOption {
			values = append(values, strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'[],=:", r) })...)
		}
	}
	return values
}

// text returns a copy of a file without its byte-order mark, or nothing.
func (f *Finder) text(name string) []byte {
	file, err := f.snapshot.Read(name)
	if err != nil {
		return nil
	}
	return bytes.Clone(bytes.TrimPrefix(file.Bytes(), []byte("\uFEFF")))
}

// installedRoots returns the library folders of the project's virtual
// environment, and of the interpreter that a shell would start.
func (f *Finder) installedRoots() (roots []string) {
	prefixes := []string{".venv", "venv", "env", os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	if program, err := exec.LookPath("python3"); err == nil {
		target, _ := filepath.EvalSymlinks(program)
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(program)), filepath.Dir(filepath.Dir(target)))
	}
	for _, prefix := range append(prefixes, "/usr/local", "/usr") {
		if prefix == "" || prefix == "." {
			continue
		}
		lib := path.Join(filepath.ToSlash(prefix), "lib")
		for _, name := range slices.Backward(f.snapshot.ReadDir(lib)) {
			if strings.HasPrefix(name, "python3.") {
				roots = append(roots, path.Join(lib, name), path.Join(lib, name, "site-packages"))
			}
		}
		if slices.ContainsFunc(roots, func(root string) bool { return f.snapshot.IsFile(path.Join(root, "os.py")) }) {
			break
		}
	}
	return roots
}
