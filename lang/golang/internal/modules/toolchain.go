package modules

import (
	"cmp"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Toolchain is where the standard library and downloaded modules lie. Either
// may be empty.
type Toolchain struct{ Root, ModuleCache string }

// FindToolchain looks where the go command would, without running it.
func FindToolchain() Toolchain {
	cache := setting("GOMODCACHE")
	if paths := filepath.SplitList(cmp.Or(setting("GOPATH"), build.Default.GOPATH)); cache == "" && len(paths) > 0 {
		cache = filepath.Join(paths[0], "pkg", "mod")
	}
	return Toolchain{Root: filepath.ToSlash(findRoot()), ModuleCache: filepath.ToSlash(cache)}
}

func findRoot() string {
	if root := setting("GOROOT"); root != "" {
		return root
	}
	if program, err := exec.LookPath("go"); err == nil {
		if program, err = filepath.EvalSymlinks(program); err == nil {
			if root := filepath.Dir(filepath.Dir(program)); isDir(filepath.Join(root, "src", "runtime")) {
				return root
			}
		}
	}
	return build.Default.GOROOT
}

// setting reads a variable from the environment, or from the file of go env -w.
func setting(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	config, _ := os.UserConfigDir()
	content, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	for line := range strings.Lines(string(content)) {
		if value, ok := strings.CutPrefix(line, name+"="); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
